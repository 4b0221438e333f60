apps.title: 应用与密钥
apps.applications: 应用
apps.keys: 加密公钥
apps.new: 登记应用
apps.none: 尚未登记应用。程序按授权读取数据或推送数据前，须先登记应用。
apps.id: 编号
apps.purpose: 用途
apps.created_at: 登记时间
apps.created: 应用已登记。
apps.saved: 应用已保存。
apps.disabled.false: 已启用
apps.disabled.true: 已停用
apps.disable: 停用
apps.disable_confirm: 停用后，该应用的全部凭据立即失效。确定停用吗？
apps.was_disabled: 应用已停用。
apps.enable: 启用
apps.was_enabled: 应用已启用。
apps.credentials: 凭据
apps.no_credentials: 尚未签发凭据。签发后，应用即可凭它调用接口或推送数据。
apps.issue: 签发凭据
apps.issued: 以下是凭据 {{.ID}} 的密钥，请立即复制保存，此后不再显示。
apps.issued_by: 签发人
apps.use: 凭据用途
apps.use_hint: 一个凭据只能用于一项授权的读取，或用于推送数据。共享申请中选定本应用后，该授权才会列出。
apps.pushes: 推送数据
apps.reads: 共享授权 {{.Grant}}
apps.state.working: 有效
apps.state.overlapping: 已轮换，并行期内
apps.state.expired: 已过期
apps.state.revoked: 已吊销
apps.rotate: 轮换
apps.rotate_title: 轮换凭据 {{.ID}}
apps.overlap: 并行小时数
apps.overlap_hint: 在此期间旧凭据仍然有效，以便替换为新凭据。
apps.revoke_confirm: 吊销后该凭据立即失效。确定吊销吗？
apps.was_revoked: 凭据已吊销。
apps.keys_about: 未脱敏的敏感数据项以文件或库表方式交付时，使用本部门在用的公钥加密。私钥由部门自行保管。
apps.no_keys: 尚未登记公钥。部门负责人登记后，即可接收加密交付的文件。
apps.lodge: 登记公钥
apps.lodged: 公钥已登记，即刻启用。
apps.lodged_at: 登记时间
apps.fingerprint: 指纹
apps.public_key: 公钥
apps.public_key_hint: 以 age1 开头。可用 catalogchain key new -o FILE 或 age-keygen 生成密钥对，并妥善保管私钥文件。
apps.in_use: 在用
apps.retired: "{{.Time}} 停用"
apps.retire: 停用
apps.retire_confirm: 停用后，需要加密的交付将暂停，直至登记新的公钥。确定停用吗？
apps.was_retired: 公钥已停用。
