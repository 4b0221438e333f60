signin.title: 登录
signin.forgotten: 忘记密码？请联系系统管理员获取重置链接。
signin.signed_out: 已退出登录。
signin.choose_password: 设置密码
signin.first_administrator: 创建系统管理员
signin.first_administrator_hint: 该账号负责设立部门并邀请其他用户。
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
