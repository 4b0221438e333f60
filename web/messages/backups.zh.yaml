backup.title: 备份
backup.start: 立即备份
backup.started: 备份已开始，期间节点照常运行。
backup.last: 最近一次备份于 {{.Time}}，数据量 {{.Size}}。
backup.never: 本节点尚无备份。磁盘一旦损坏，密钥、账号和数据将无法恢复。
backup.no_plan: 本服务器未配置自动备份。如需每日备份，请运维人员在配置文件中设置 backup-dir 和 backup-key。
backup.about: 备份文件含节点的全部数据，任何账号均不能下载；恢复由运维人员持私钥在服务器上运行 catalogchain restore 完成。
backup.none: 备份记录将在此列出，含命令 catalogchain backup 生成的备份。
backup.schedule: 备份计划
backup.daily: 每日 {{.Hour}}:00
backup.kept: 保留期限
backup.days: "{{.Count}} 天"
backup.for_ever: 永久
backup.holds: 备份范围
backup.whole: 整个节点
backup.without_lake: 不含数据湖
backup.folder: 存放目录
backup.keys: 加密公钥
backup.size: 数据量
backup.file: 文件
backup.digest: SHA-256
backup.piped: 标准输出
backup.state.running: 进行中
backup.state.done: 已完成
backup.state.failed: 失败
backup.origin.schedule: 定时任务
backup.origin.request: 管理员
backup.origin.command: 命令行
