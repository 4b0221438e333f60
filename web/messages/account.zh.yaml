signin.title: 登录
signin.forgotten: 忘记密码，或手机与恢复码均已遗失？请联系系统管理员获取重置链接。
signin.signed_out: 已退出登录。
signin.choose_password: 设置密码
signin.accept: 保存并登录
signin.welcome: "{{.Name}}，欢迎使用。密码已设置。"
account.title: 我的账号
account.username: 用户名
account.name: 显示名称
account.password: 密码
account.current_password: 当前密码
account.new_password: 新密码
account.repeat_password: 再次输入新密码
account.password_rule: 至少 10 位，含大写字母、小写字母、数字、其他字符中的三类；满 16 位则不限类别。
account.password_hint: 修改密码后，所有已登录的会话都会退出；令牌不受影响。
account.change_password: 修改密码
account.password_changed: 密码已修改，请使用新密码登录。
account.tokens: API 令牌
account.new_token: 新建令牌
account.create_token: 创建
account.token_label: 用途
account.token_days: 有效天数
account.token_used: 最近使用
account.token_expires: 到期时间
account.created: 创建时间
account.token_made: 请立即复制令牌，之后不再显示。使用命令行时，将其设为 CATALOGCHAIN_TOKEN，并将 CATALOGCHAIN_URL 设为 {{.URL}}。
account.no_tokens: 还没有令牌。新建令牌后，即可以本人角色使用命令行和 API。
account.revoke: 吊销
account.revoke_confirm: 吊销后，使用该令牌的程序将立即无法访问。
account.token_revoked: 令牌已吊销。
account.events: 账号动态
account.event: 事件
account.actor: 操作人
account.detail: 详情
account.event.created: 创建账号
account.event.changed: 修改资料
account.event.disabled: 停用
account.event.enabled: 启用
account.event.reset: 重置密码
account.event.recovered: 离线恢复
account.event.password_set: 设置密码
account.event.signed_in: 登录
account.event.sign_in_failed: 登录失败
account.event.token_created: 创建令牌
account.event.token_revoked: 吊销令牌
signin.first.sysadmin: 创建系统管理员
signin.first.secadmin: 创建安全管理员
signin.first_hint.sysadmin: 该账号负责设立部门并邀请其他用户。
signin.first_hint.secadmin: 该账号负责审批系统管理员邀请的每个账号，须由另一人持有。
signin.expires_soon: 您的密码将在 {{.Count}} 天内到期，请在“我的账号”中修改。
account.password_least: 按安全策略，密码至少 {{.Count}} 位。
account.password_expires: 当前密码于 {{.Time}} 到期。
account.password_at: 密码设置时间
account.seen: 最近使用
account.token_scopes: 权限范围
account.scopes_hint: 均以您的角色为限。“查看”不含数据内容，获取数据行和文件须选“数据”。
account.scope.read: 查看
account.scope.write: 修改
account.scope.data: 数据
account.scope.account: 账号与密钥
account.scope.metrics: 监控指标
account.event.code_failed: 密码正确但动态口令错误
account.event.approved: 审批通过
account.event.unused: 因长期闲置而停用（天）
account.event.factor_set: 绑定身份验证器
account.event.factor_removed: 解绑身份验证器
account.event.recovery_used: 使用恢复码
account.event.recovery_renewed: 更换恢复码
account.event.sso_connected: 关联统一身份认证
account.event.sso_disconnected: 解除统一身份认证
factor.title: 双因素认证
factor.authenticator: 身份验证器
factor.about: 在手机上绑定身份验证器后，仅凭密码将无法登录。
factor.code: 动态口令
factor.code_hint: 已绑定身份验证器的，请输入其显示的 6 位数字，也可输入恢复码。
factor.key_code: 验证器现在显示的动态口令
factor.qr: 密钥二维码
factor.scan: 请用身份验证器（TOTP）扫码，或手动输入密钥：
factor.on: 已绑定
factor.set: 绑定
factor.replace: 更换手机
factor.remove: 解绑
factor.removed: 身份验证器已解绑。
factor.renew: 更换恢复码
factor.left: 剩余 {{.Count}} 个恢复码。
factor.recovery_codes: 您的恢复码
factor.recovery_about: 恢复码只显示这一次，请与手机分开保管。每个恢复码可代替动态口令使用一次，账号被锁定时同样有效。
factor.kept_them: 我已妥善保存
approval.title: 待审批账号
approval.about: 账号在使用链接、变更角色或部门、重新启用之后须经审批。请直接联系持有人（不要经由系统管理员），比对其看到的核对码；如不一致，请停用该账号。
approval.waits: 账号须经安全管理员审批后方可登录。请向其告知以下核对码：
approval.check: 核对码
approval.approve: 批准
approval.confirm: 是否已与每位持有人比对核对码，并确认其应当具有该角色？
approval.done: 已批准 {{.Count}} 个账号。
approval.none: 没有待审批的账号。
sso.title: 统一身份认证
sso.sign_in: 使用统一身份认证登录
sso.connect: 您在统一身份认证中的身份是 {{.Name}}。首次使用，请登录本系统账号以完成关联。
sso.known: 正在以 {{.Name}} 登录。
sso.connected: 已关联
sso.how: 如需关联，请退出后在登录页选择“使用统一身份认证登录”。
sso.disconnect: 解除关联
sso.disconnect_confirm: 解除后须使用密码登录。
sso.disconnected: 已解除关联。
