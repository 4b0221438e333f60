delivery.formats.txt: TXT
delivery.formats.postgresql: PostgreSQL 库表
delivery.formats.mysql: MySQL 库表
delivery.state.sent: 已送达
delivery.content: 内容
delivery.whole: 全量
delivery.changes: 增量
delivery.set_aside: 问题行
delivery.set_aside_about: 来源批次中有 {{.Rows}} 行未通过质量检查，不在共享范围内。
delivery.withdrawn: 第 {{.Number}} 批数据此后已被撤回，请勿继续使用其中的数据。
delivery.note: 第 {{.Row}} 行，{{.Item}}：PostgreSQL 无法存储 U+0000，已存为 U+2400。
delivery.encrypted: 因含有未脱敏的敏感数据项，已用本部门公钥 {{.Key}} 加密，请使用 catalogchain decrypt 命令解密。
delivery.received: 已确认收到
delivery.with_attachments: 连同附件一起打包为 ZIP
delivery.attachments: 附件数
delivery.to_server: 推送到文件服务器
delivery.to_database: 交付到数据库
delivery.table_about: 平台在本部门数据库中建表并写入数据，可持续同步新增、修改和删除，每次交付都有对账记录。
delivery.table: 表名
delivery.table_hint: 由平台新建；留空则按授权编号命名。
delivery.how_often: 交付频次
delivery.when.once: 一次性
delivery.when.continuing: 持续交付
delivery.when_hint: 持续交付先发送全量数据，此后每有新批次即发送增量。
delivery.start: 开始交付
delivery.no_destination: 本部门尚未登记此类接收端。
delivery.since: 增量起点
delivery.replay: 重放
delivery.replays: 重放自
delivery.replay_confirm: 确定向原处重新交付这些数据？库表将被全量重写。
delivery.deleted: 其中删除
delivery.held: 表内行数
delivery.plain: 解密后摘要
delivery.holding: 全表摘要
delivery.check: 核对所持数据
delivery.check_table: 平台将读回该表，逐行与链上记录核对。
delivery.held_file: 所持文件
delivery.check_file: 仅计算摘要，不保存文件。
delivery.confirm: 核对并确认收到
delivery.checked: 数据与链上记录一致，已上链确认收到。
delivery.downloads: 下载记录
delivery.address: IP 地址
subscription.title: 持续交付
subscription.started: 持续交付已开始。
subscription.last: 最近送达
subscription.state.running: 进行中
subscription.state.paused: 已暂停
subscription.state.ended: 已结束
subscription.pause: 暂停
subscription.resume: 恢复
subscription.retry: 立即重试
subscription.end: 结束
subscription.end_confirm: 确定结束该持续交付？已交付的数据不受影响。
consumption.title: 使用情况
consumption.days: 最近天数
consumption.deliveries: 交付次数
consumption.downloads: 下载次数
consumption.calls: 调用次数
consumption.last: 最近使用
consumption.none: 尚无对外授权。其他部门可在目录页申请使用。
destination.title: 接收端
destination.about: 接收端是本部门用于接收共享数据的数据库或文件目录，须在主机白名单内，并使用 TLS、SFTP 或 FTPS 加密传输。
destination.add: 登记接收端
destination.save: 测试并登记
destination.added: 写入测试通过，接收端已登记。
destination.kind: 类型
destination.place: 位置
destination.tested: 最近测试
destination.test: 测试
destination.passed: 通过
destination.failed: 未通过
destination.works: 写入测试通过。
destination.remove_confirm: 确定删除该接收端？已交付的数据不受影响。
destination.removed: 接收端已删除。
destination.none: 尚未登记接收端。登记本部门的数据库或文件服务器后，数据可直接交付到其中。
destination.server: 服务器
destination.server_hint: 数据库用户须有在所选模式中建表、增删改和删表的权限。
destination.new_database: 添加数据库
destination.new_files: 添加文件服务器
destination.folder: 目录
destination.folder_hint: 相对于服务器根目录，不存在时自动创建。
