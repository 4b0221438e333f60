push.from: 接收推送
push.guide: 接入说明
push.pushes: 推送记录
push.declarations: 数量申报
push.started: 任务已发起，请将本页交给应用的开发人员。
push.no_applications: 请先登记将要推送数据的应用，并为其签发凭据。
push.application: 推送应用
push.application_hint: 应用使用不绑定共享授权的凭据。
push.source_hint: 消息队列为任务生成一个消息主题（topic）；服务接口提供 addObjects、updateObjects、deleteObjects 和 addEventInfos。
push.backlog: 积压上限（MB）
push.backlog_hint: 超过后推送将被要求稍后重试，默认 1024。
push.address: 推送地址
push.topic: 消息主题
push.operation: 操作
push.example: 调用示例
push.example_push: 请将应用凭据存入环境变量 CREDENTIAL。此调用只做检查，去掉 dry_run 即正式推送。任一行有问题则整批拒绝；使用相同幂等键重发不会重复入湖。
push.example_times: 时间使用以微秒为单位的 16 位时间戳。
push.example_ask: 按幂等键查询推送结果：
push.example_declare: 每个周期结束后申报行数，无数据也应申报 0：
push.example_xml: XML 格式的报文
push.schema: 数据行的结构（JSON Schema）
push.limits: 单次推送（含解压后）不超过 32 MB、100,000 行。收到 429 或 503 时请使用相同幂等键重发。
push.id: 幂等键
push.rows: 行数
push.outcome: 去向
push.none: 暂无推送记录。任务对应的应用推送数据后会在此列出。
push.stranded: 任务结束时尚有推送未入湖。请下载这些数据并上传到其他任务。
push.state.queued: 排队中
push.state.collected: 已入湖
push.state.withdrawn: 已撤回
push.state.refused: 已拒绝
push.state.stranded: 未入湖
push.state.lost: 已丢失
push.declare: 申报数量
push.declare_hint: 再次申报同一周期即为更正。
push.declared_done: 已申报周期 {{.Period}} 的数量，即将对账。
push.period_hint: 推送时填写的周期名称，如 2024-01-05。
push.start: 接收时间起
push.start_hint: 用于未填写周期的推送，如 2024-01-05 00:00:00。
push.end: 接收时间止（不含）
push.accepted: 已接收
push.no_declarations: 尚未申报任何周期。应用申报各周期的数据量后，在此对账。
push.result.pending: 待对账
push.result.matched: 对账一致
push.result.mismatched: 对账不一致
run.trigger.pushed: 推送入湖
push.as_they_come: 随推送实时入湖
