probe.title: 探针编目
probe.none: 尚未添加数据源。添加数据库后，可将其中的表生成目录草稿。
probe.add: 添加数据源
probe.edit: 编辑数据源
probe.add_about: 主机须在系统管理员维护的白名单中。用户名和密码加密保存，此后不再显示。
probe.source: 数据源
probe.address: 地址
probe.kind_label: 数据库类型
probe.kind.postgresql: PostgreSQL
probe.kind.mysql: MySQL / MariaDB
probe.host: 主机
probe.port: 端口
probe.port_hint: 留空则为 5432 或 3306
probe.database: 数据库名
probe.schema: 模式
probe.schema_hint: 留空则为 public
probe.user: 数据库用户名
probe.user_hint: 只读账号即可
probe.password: 数据库密码
probe.credentials_kept: 用户名和密码均留空则沿用原有凭据；更改服务器或加密方式时须重新填写
probe.tls_label: 传输加密
probe.tls.verify: TLS 并校验证书
probe.tls.encrypt: TLS 但不校验证书
probe.tls.none: 不加密
probe.ca: CA 证书
probe.ca_hint: PEM 格式；留空则使用系统信任的证书
probe.schedule: 定时检查
probe.connect: 连接并保存
probe.saved: 数据源已保存。
probe.deleted: 数据源及其凭据已删除。
probe.delete_confirm: 确定删除该数据源及其凭据？已生成的目录保留，但不再与之比对。
probe.tables: 表数
probe.linked: 已编目
probe.read_at: 最近读取
probe.sound: 正常
probe.drifted: "{{.Tables}} 张表结构有变"
probe.unread: 无法读取
probe.failure: 最近一次读取失败：{{.Reason}}。下方为此前读取的结果。
probe.check: 立即检查
probe.checked: 已读取 {{.Tables}} 张表，其中 {{.Drifted}} 张与目录不一致。
probe.table: 表
probe.view: 视图
probe.columns: 字段数
probe.differences: 与目录的差异
probe.no_tables: 没有符合条件的表。请减少筛选条件，或重新探查数据库。
probe.link: 关联已有目录
probe.link_about: 关联后，该表将与手工编制或导入的目录比对，目录内容不会改变。
probe.unlink: 取消关联
probe.unlink_confirm: 确定不再将该表与目录比对？
probe.link_saved: 关联已更新。
probe.draft: 生成草稿
probe.draft_all: 全部表生成目录
probe.draft_selected: 所选表生成目录
probe.draft_about: 未编目的表生成目录草稿，结构有变的表生成修订草稿；人工填写的内容保持不变。
probe.system: 所属系统目录
probe.grade: 其余信息项的级别
probe.grade_hint: 用于未发现个人信息的信息项；未定级的信息项按敏感数据处理
probe.preview: 预览
probe.preview_about: 以下为预览，尚未写入。
probe.report: 生成结果
probe.report_about: 级别仅为建议，请核对并补全草稿后提交。
probe.counts: 新建 {{.Created}} 条，修订 {{.Updated}} 条，无变化 {{.Unchanged}} 条，未能生成 {{.Rejected}} 条
probe.to_drafts: 前往草稿
probe.from: 表或文件
probe.outcome.created: 新建
probe.outcome.updated: 修订
probe.outcome.unchanged: 无变化
probe.outcome.rejected: 未能生成
probe.suggestions: 发现的个人信息及问题
probe.evidence.name: 依据字段名
probe.evidence.comment: 依据注释
probe.evidence.values: 依据抽样值
probe.unsampled: 未能抽样，仅依据字段名和注释判断。
probe.from_sample: 从样例文件生成
probe.sample_about: 支持不超过 {{.Size}} MB 的 CSV、XLSX 或 XLS 文件。表头生成信息项，类型和级别依据取值推断。文件不会被保存。
probe.name_hint: 留空则使用文件名
probe.code_hint: 仅在修订已有目录时填写
probe.sheet: 工作表
probe.sheet_hint: 工作簿有多个工作表时填写
probe.kind.opengauss: openGauss
probe.kind.kingbase: KingbaseES
probe.kind.tidb: TiDB
probe.kind.oceanbase: OceanBase（MySQL 模式）
