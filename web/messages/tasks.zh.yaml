task.tasks: 归集任务
task.task: 任务编号
task.title: "{{.Name}}（任务 {{.ID}}）"
task.new: 新建任务
task.start: 发起任务
task.started: 任务已发起，请上传数据文件。
task.none: 暂无归集任务。经办人可为已发布的数据目录发起任务。
task.entry_hint: 本部门已发布的数据目录，可输入名称查找。
task.source: 归集方式
task.mode: 更新方式
task.mode_hint: 全量替换：每个文件取代全部数据；按主键合并：更新已有行并加入新行；追加：只加入新行。
task.effect.replace: 每个文件取代该目录的全部数据。
task.effect.merge: 主键相同的行被整行更新，其余行加入。
task.effect.append: 只加入新行；主键已存在的文件将被退回。
task.state.open: 进行中
task.state.suspended: 目录已下线
task.state.outdated: 结构已变更
task.state.closed: 已关闭
task.why.suspended: 目录已下线，重新发布后本任务方可继续归集。
task.why.outdated: 本任务发起后目录结构已变更，请关闭后重新发起任务。
task.last_batch: 最新批次
task.changed: 最近更新
task.template: 下载模板
task.close: 关闭任务
task.close_confirm: 任务关闭后不再接收数据，且不能重新开启；已归集的数据保留。
task.closed: 任务已关闭。
task.runs: 归集记录
task.batches: 链上批次
task.batch: 批次
task.columns: 数据结构
task.no_runs: 该任务在本节点尚无归集记录。
task.no_batches: 该任务尚无上链批次。
task.upload: 上传数据
task.file_hint: 支持 CSV、TXT、XLSX、XLS、JSON，或含表格及附件的 ZIP，表头为信息项名称或字段名。任何一行有问题，整个文件都不入库。
task.options: 读取选项（通常无需设置）
task.sheet: 工作表
task.sheet_hint: 多个工作表有内容时填写
task.encoding: 字符编码
task.encoding_hint: 如 gbk
task.separator: 分隔符
task.separator_hint: 单个字符，或 tab
task.header_line: 表头所在行
task.no_header: 没有表头，各列按信息项顺序排列
task.ignore_extra: 忽略多余的列
task.allow_empty: 允许空文件（将清空数据）
run.state.queued: 排队中
run.state.reading: 校验中
run.state.recording: 上链中
run.state.succeeded: 已归集
run.state.failed: 失败
run.step.upload: 上传文件
run.step.check: 校验入湖
run.step.record: 上链存证
run.progress: "{{.State}}，已读取 {{.Rows}} 行。离开本页不影响处理。"
run.recorded: 第 {{.Batch}} 批次已上链，共接收 {{.Rows}} 行。
run.repeated: 其中 {{.Rows}} 行与前面的行主键相同，以靠后的行为准。
run.mend: 目录数据未作任何改动，可返回任务重新上传。
run.back: 返回任务
run.problems: 问题清单
run.first_problems: 仅列出前 {{.Limit}} 条
run.cell: 位置
run.problem: 问题
run.notes: 读取说明
run.started: 开始时间
run.by: 发起人
run.size: 文件大小
run.rows: 读取行数
run.received: 接收行数
run.file_digest: 文件摘要
run.version: 目录版本
run.encrypted: 加密存储
run.row_root: 数据行根
run.manifest: 清单摘要
run.block: 区块
run.transaction: 交易
task.state.paused: 已暂停
task.why.paused: 任务已暂停。如系节点自动暂停，原因见告警。
task.pause: 暂停
task.resume: 恢复
task.paused: 任务已暂停。
task.resumed: 任务已恢复。
task.from_file: 文件上传
task.from_table: 库表归集
task.table_started: 任务已发起。
task.database: 前置库
task.no_sources: 请先将前置库添加为数据源。
task.table: 表名
task.method: 更新方式
task.method_hint: 前两种按提供方填报的对账表逐期对账；日志方式为实时归集。
task.methods.shanghai: 时间窗对账（上海）
task.methods.shandong: 批次对账（山东）
task.methods.timestamp: 时间戳增量
task.methods.full: 全量更新
task.methods.log: 日志实时
task.time_column: 时间戳字段
task.time_column_hint: 默认为 jhpt_update_time
task.report_table: 对账表
task.report_table_hint: 默认为 jhpt_reconciliation 或 data_reconciliation
task.report_columns: 对账表字段名
task.report_columns_hint: 仅在与默认不同时填写，如 start_time=tjkssj
task.schedule: 归集周期
task.schedule_hint: 可选择，或填写 cron 表达式（北京时间）；留空为不定时归集
task.silence: 未报送告警时限（分钟）
task.silence_hint: 默认略长于目录的更新周期
task.every.realtime: 实时
task.every.minute: 每分钟
task.every.hour: 每小时
task.every.day: 每天
task.every.month: 每月
task.every.year: 每年
task.on_request: 不定时
task.next_run: 下次归集
task.next_retry: 下次重试
task.reschedule: 调整周期
task.rescheduled: 归集周期已保存。
task.check_table: 检查前置表
task.write_ddl: 生成建表语句
task.ddl: 前置库建表语句
task.ddl_hint: 请在前置库执行后再发起任务
task.table_faults: 前置表存在以下问题：
task.table_fits: 前置表符合规范，且与目录一致。
task.run_now: 立即归集
task.repair: 开始修复
task.repair_hint: 将重新归集所有对账不一致的周期。
task.period: 周期或批次号
task.period_hint: 选填：另需重新归集的周期，与对账页所列一致
task.deep: 同时按数据源修正深度比对发现的所有差异
task.reconciliations: 对账
task.no_periods: 尚无对账记录。
task.declared: 申报行数
task.held: 入湖行数
task.result: 对账结果
task.on_chain: 上链记录
task.anchor: 锚定
task.unanchored: 一小时内上链
task.alerts: 告警
task.no_alerts: 该任务没有告警。
task.open_alerts: 有 {{.Alerts}} 项告警未解除
task.data: 数据
task.as_of: 截至批次
task.export: 导出
task.export_hint: 数据导出为 Parquet 文件；导出人和文件摘要将记录上链。
task.withdraw: 撤回批次
task.withdraw_hint: 撤回后该批次不再计入目录数据，且不可恢复；如系全量批次，将回到此前的数据。
task.withdraw_confirm: 确认撤回
task.batch_withdrawn: 第 {{.Batch}} 批已撤回。
task.withdrawn: 已撤回
task.compacts: 合并自第 {{.Batch}} 批
task.mends: 修复第 {{.Batch}} 批
task.difference.missing: 湖中缺失
task.difference.changed: 内容不同
task.difference.extra: 仅在湖中
run.trigger.scheduled: 定时归集
run.trigger.manual: 不定时归集
run.trigger.repair: 修复归集
run.trigger.check: 深度比对
run.trigger.compact: 合并批次
run.what: 内容
run.rate: 每秒行数
run.set_aside: 问题数据
run.late: 迟到数据
run.differences: 差异行
run.mismatched: 有 {{.Periods}} 个周期对账不一致
