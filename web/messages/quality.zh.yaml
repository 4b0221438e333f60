quality.title: 数据质量
quality.tab: 质量
quality.none: 尚无目录归集数据。发起归集任务后，每个批次都会评分。
quality.latest: 最新批次
quality.batch: 第 {{.Batch}} 批
quality.overall: 平均分
quality.trend: 各批次得分
quality.item: 信息项
quality.rule: 规则
quality.dimension: 质量维度
quality.dimensions: 六个质量维度（GB/T 36344）
quality.effect: 不通过时
quality.warns: 仅提示
quality.sets_aside: 列为问题数据
quality.skipped_because: 未执行：{{.Why}}
quality.skipped: 有 {{.Count}} 条规则未能执行。
quality.draft_rules: 查看修订稿的规则
quality.rules_hint: 规则由目录的信息项、内置校验和表达式生成，随目录版本发布。如需调整，请修订目录。
quality.editor_note: 跨字段、跨目录的条件。必填、类型、长度、主键和代码集无需编写规则。
quality.rule_name: 规则名称
quality.expression: 条件表达式
quality.default_dimension: 默认为一致性
quality.expression_hint: 例如 注销日期 >= 成立日期；状态 != "02" or 注销日期 != nil；exists("310001003/000012", "统一社会信用代码", 信用代码)。涉及空值的条件视为通过。清空名称和表达式即删除该规则；保存后可继续添加。
quality.report_title: 第 {{.Batch}} 批质量报告
quality.trial_title: 自检报告：{{.Source}}
quality.late: 逾期更新
quality.workbook: 下载报告
quality.return: 下载问题数据
quality.return_hint: 文件按目录表头保留问题数据原值。更正后可上传至按主键合并的任务，或在源系统中更正后重新归集。本次下载会记录上链。
quality.format: 文件格式
quality.accepted: 入库行数
quality.warned: 入库但有提示
quality.failed_of: 检查 {{.Checked}}，不通过 {{.Failed}}
quality.not_checked: 未涉及
quality.by_rule: 规则明细
quality.passing: 全部通过的规则：{{.Count}} 条
quality.row: 行号
quality.checked: 检查数
quality.failed: 不通过
quality.score: 得分
quality.digest: 链上报告摘要
quality.consulted: 比对目录
quality.check: 归集前自检
quality.check_again: 重新自检
quality.check_hint: 按归集时的规则检查数据，但不归集、不上链。自检报告保留一天。
quality.check_file: 检查文件
quality.check_table: 检查库表
quality.use_draft: 使用目录修订稿的规则
quality.trial_passed: 没有问题数据，可以归集。本次自检未归集任何数据。
quality.trial_failed: 有 {{.Rows}} 行将被列为问题数据。本次自检未归集任何数据。
quality.see_report: 质量报告
quality.set_aside_option: 存在问题行时不退回整个文件：归集其余各行，问题行列为问题数据
quality.run_set_aside: 其中 {{.Rows}} 行列为问题数据。
field.rules: 质量规则
item.check: 内置校验
item.check_by_name: 按名称识别
event.kind.objection: 异议
quality.scored: 计入得分
quality.whole_row: 整行或整批
quality.file_hint: 支持 CSV、TXT、XLSX、XLS、JSON，表头为信息项名称或字段名。
