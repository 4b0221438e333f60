admin.saved: 已保存。
admin.disable: 停用
admin.enable: 启用
admin.disabled: 已停用“{{.Name}}”。
admin.enabled: 已启用“{{.Name}}”。
admin.import: 批量导入
admin.import_now: 导入
admin.imported: 导入完成：新增 {{.Created}} 个，更新 {{.Updated}} 个，未变 {{.Unchanged}} 个。
admin.node: 所属节点
admin.keeper: 维护节点
admin.code: 代码
admin.name_placeholder: 名称包含
admin.name_fixed: 目录按名称引用，保存后不能改名。
admin.retired.true: 已停用
admin.retired.false: 使用中
accounts.title: 账号管理
accounts.role: 角色
accounts.role_hint: 每个账号只有一个角色，避免自己审批自己经办的事项。
accounts.id: 链上标识
accounts.placeholder: 用户名或名称
accounts.invite: 邀请用户
accounts.create: 生成邀请链接
accounts.invite_again: 重新邀请
accounts.reset: 重置密码
accounts.unlock: 解锁
accounts.reset_confirm: "{{.Name}} 的密码、身份验证器、会话、令牌和此前的链接将立即失效，并生成新的链接供您转交。"
accounts.disable_confirm: "“{{.Name}}”将立即退出登录，其令牌和链接全部失效；已办理的事项保留。"
accounts.links: 设置密码的链接
accounts.links_about: 请立即将链接发给本人，之后不再显示。链接只能使用一次，{{.Time}} 前有效。
accounts.copy_all: 全部复制
accounts.import_hint: CSV 或 Excel 文件，包含“用户名”“姓名”“角色”“部门”四列。任一行有误则全部不导入。
accounts.state.active: 正常
accounts.state.invited: 待激活
accounts.state.locked: 已锁定
accounts.state.disabled: 已停用
agencies.title: 部门管理
agencies.new: 新建部门
agencies.id: 部门代码
agencies.name: 部门名称
agencies.credit_code: 统一社会信用代码
agencies.entries: 目录数
agencies.see_accounts: 查看本部门账号
agencies.placeholder: 部门名称或代码
agencies.empty: 还没有部门。请新建或批量导入部门，再为各部门邀请经办人和负责人。
agencies.created: "“{{.Name}}”已登记上链，部门代码为 {{.ID}}。"
agencies.import_hint: CSV 或 Excel 文件，包含“部门名称”列，可另含“统一社会信用代码”列。任一行有误则全部不导入。
agencies.disable_confirm: 停用后，“{{.Name}}”的账号无法办理业务，其共享授权停止交付；已发布的目录仍可查看。
agencies.merge: 并入其他部门
agencies.merge_now: 确认合并
agencies.into: 并入部门
agencies.merge_about: 合并不可撤销。“{{.Name}}”的全部目录、归集任务和共享授权将一并转移，代码不变。其账号须由系统管理员调整所属部门后才能继续使用。
agencies.merged: "“{{.Name}}”已并入“{{.Into}}”。"
agencies.state.active: 正常
agencies.state.disabled: 已停用
agencies.state.merged: 已合并
categories.title: 目录分类
categories.new: 新建分类
categories.entries: 查看目录
categories.add_below: 添加下级
categories.name_hint: 各级之间用“/”分隔。目录按名称引用，保存后不能改名。
categories.retire: 停用：不能再在该分类下发布目录
codelists.title: 代码集
codelists.new: 新建代码集
codelists.size: 代码数
codelists.values: 代码值
codelists.label: 含义
codelists.placeholder: 代码或含义
codelists.empty: 还没有代码集。可新建行政区划等代码集，供信息项引用。
codelists.retire: 停用：不能再发布引用该代码集的目录
codelists.lines_hint: 每行一个：代码、空格、含义。也可从 Excel 复制两列直接粘贴。
codelists.file: 或从文件读取代码值
codelists.file_hint: CSV 或 Excel 文件，包含“代码”和“名称”两列，将替换上面的代码值。
accounts.state.pending: 待审批
