sandbox.title: 专库
sandbox.sandboxes: 数据专库
sandbox.of: "“{{.Name}}”专库"
sandbox.about: 专库是平台为每项授权单独开设的数据库。使用方在其中查询授权数据、建立自己的表；结果经提供方审核后方可导出。
sandbox.none: 暂无专库。以“专库”方式申请共享，获批后可在授权页面开通。
sandbox.grant: 共享授权
sandbox.environment: 使用环境
sandbox.state.none: 未开通
sandbox.state.loading: 正在装载数据
sandbox.state.open: 可使用
sandbox.state.locked: 已锁定
sandbox.state.dropping: 正在销毁
sandbox.open: 开通专库
sandbox.retry: 重新装载
sandbox.first_password: 领取密码
sandbox.new_password: 重置密码
sandbox.password_confirm: 现有密码将失效，其会话也将中断。
sandbox.password_once: 请立即复制密码，此后不再显示。
sandbox.drop: 销毁专库
sandbox.drop_confirm: 专库中的所有表将被永久删除，授权本身不受影响。
sandbox.holds: 授权数据
sandbox.rows: "{{.Rows}} 行"
sandbox.connect: 连接方式
sandbox.server: 服务器
sandbox.database: 数据库及用户名
sandbox.holder: 密码领取人
sandbox.how: 请通过 TLS 连接。授权数据在 granted.data 表中，只读并持续更新；自建表放在 work 模式下，授权终止、收窄或数据被依法删除时将被清除。
sandbox.sessions: 连接记录
sandbox.no_sessions: 暂无连接记录。
sandbox.started: 开始时间
sandbox.ended: 结束时间
sandbox.connected: 连接中
sandbox.address: 来源地址
sandbox.process: 服务器进程号
sandbox.cut: 被中断的原因
sandbox.servers: 专库服务器
sandbox.servers_about: 生产环境与开发测试环境须各用一台 PostgreSQL 15 及以上版本的服务器，并列入主机白名单。只有网络隔离才能防止数据经客户端外流，请仅允许平台内的受控桌面访问。
sandbox.no_servers: 尚未登记服务器，暂不能开通专库。请由系统管理员在此登记 PostgreSQL 服务器。
sandbox.register: 登记服务器
sandbox.port_hint: 留空为 5432
sandbox.user_hint: 须具有 CREATEDB 和 CREATEROLE 权限
sandbox.database_hint: 该用户能连接的任一数据库，留空为 postgres
sandbox.server_save: 检查并登记
sandbox.server_saved: 服务器已登记。
sandbox.server_removed: 服务器已删除。
sandbox.remove_confirm: 确定删除该服务器及其账号信息？
result.results: 导出结果
result.result: 结果编号
result.title: 专库结果 {{.ID}}
result.none: 尚未申请导出结果。使用部门提交后，经提供方审核方可导出。
result.submit: 申请导出结果
result.about: 系统将按该表的当前内容生成文件，交提供方审核；获准导出的只有这份文件。
result.table: 表名
result.table_hint: work 模式下的表或视图，不超过 10 万行
result.purpose: 内容及用途
result.submitted: 已提交提供方审核。
result.decided: 办理结果已上链。
result.look: 查看内容
result.content: 文件内容
result.receipt: 存证凭证
result.last_step: 最近办理
result.gone: 文件已删除：已过保存期，或授权已收窄、已终止。
result.decide_about: 请确认结果符合授权用途，且不含可识别个人或过小群体等不得导出的内容。驳回须填写理由。
