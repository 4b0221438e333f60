task.tasks: 归集任务
task.task: 任务编号
task.title: "{{.Name}}（任务 {{.ID}}）"
task.new: 新建任务
task.start: 发起任务
task.started: 任务已发起，请上传数据文件。
task.none: 暂无归集任务。经办人可为已发布的数据目录发起任务。
task.entry_hint: 本部门已发布的数据目录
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
task.close_confirm: 关闭后不能再上传，也不能重新开启；已归集的数据保留。
task.closed: 任务已关闭。
task.runs: 上传记录
task.batches: 链上批次
task.batch: 批次
task.columns: 数据结构
task.no_runs: 本节点尚无该任务的上传记录。
task.no_batches: 该任务尚无上链批次。
task.upload: 上传数据
task.file_hint: 支持 CSV、XLSX、XLS，表头为信息项名称或字段名。任何一行有问题，整个文件都不入库。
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
run.cell: 单元格
run.problem: 问题
run.notes: 读取说明
run.started: 上传时间
run.by: 上传人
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
