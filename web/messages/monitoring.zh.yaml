alert.title: 告警
alert.one: 告警内容
alert.open_ones: 未办结告警
alert.tab.open: 未办结
alert.tab.mine: 由我承办
alert.kind: 类型
alert.severity: 级别
alert.trouble: 故障状态
alert.firing: 未解除
alert.passed: 已解除
alert.handling: 处置状态
alert.changed: 最近变化
alert.raised: 首次告警
alert.times: 发生次数
alert.assignee: 承办人
alert.id: 编号
alert.causes: 告警明细
alert.history: 处置记录
alert.remark: 说明
alert.done: 处置情况
alert.look: 查看相关页面
alert.by_node: 节点自动
alert.closed_itself: 告警解除已满一天，自动办结。
alert.still_firing: 故障尚未解除。办结后，只有在故障解除并再次发生时才会重新告警。
alert.recorded: 已记录。
alert.none: 没有符合条件的告警。新告警也会发送到消息通知和你的 Webhook。
monitor.title: 运行监测
monitor.check: 立即检测
monitor.checked: 检测完成，告警已更新。
monitor.parts: 节点组件
monitor.since: 起始时间
monitor.up: 正常
monitor.down: 故障
monitor.calls: 最近一小时调用量（每五分钟）
monitor.total: 共 {{.Calls}} 次
monitor.no_calls: 最近一小时没有应用按授权调用。
monitor.outcome.answered: 成功
monitor.outcome.invalid: 请求有误或超限
monitor.outcome.timed_out: 超时
monitor.outcome.failed: 错误
monitor.outcome.refused: 非授权
monitor.disk: 磁盘剩余空间
monitor.until: 有效期至 {{.Date}}
monitor.firing: 未解除的告警
monitor.calm: 当前没有未解除的告警。
monitor.thresholds: 告警阈值
monitor.thresholds_hint: 由安全管理员设置
monitor.saved: 告警阈值已保存。
compliance.title: 合规检查
compliance.report: 报告
compliance.one: 合规报告 {{.ID}}
compliance.monthly: 月度合规报告 {{.ID}}
compliance.make: 立即检查
compliance.made: 合规报告已生成。
compliance.made_at: 生成时间
compliance.made_by: 生成人
compliance.none: 尚无合规报告。节点在每月初自动生成，主管部门或安全管理员也可随时生成。
compliance.period: 检查期间
compliance.node: 节点
compliance.grants: 共享授权
compliance.grant: 授权
compliance.no_grants: 没有符合条件的授权，请减少筛选条件。
compliance.counts: 检查 {{.Grants}} 项，不通过 {{.Failed}} 项，待改进 {{.Warned}} 项
compliance.checks: 检查结果
compliance.result: 结果
compliance.platform: 节点检查
compliance.raised: 本期新增
compliance.risk: 风险等级
compliance.risks: 高风险 {{.High}} 项，中风险 {{.Medium}} 项
compliance.impact: 影响程度 {{.N}}
compliance.likelihood: 可能性 {{.N}}
compliance.incidents: 安全告警 {{.N}} 次
compliance.digest: 摘要
compliance.in_block: 与链上记录一致：区块 {{.Block}}，{{.Time}}
compliance.unanchored: 尚未上链，节点每小时重试。
compliance.original: 原件
compliance.receipt: 存证凭证
compliance.assessment: 风险评估
compliance.assess: 填写风险评估
compliance.assessed: 风险评估已记录。
compliance.assessor: 评估人
compliance.has_assessment: 已评估
compliance.awaits: 待评估
compliance.unassessed: 节点已对下列授权逐项评级，评估结论尚待主管部门或安全管理员填写。
compliance.superseded: 已被替代
compliance.conclusion: 评估结论
compliance.measures: 处置措施
compliance.measures_hint: 写明措施、责任人和期限。风险等级为低且全部通过时可不填。
