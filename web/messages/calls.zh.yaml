calls.title: 接口调用
calls.calls: 调用记录
calls.usage: 用量统计
calls.call: 调用
calls.none: 没有调用记录。应用凭授权调用后会在此列出；也可减少筛选条件再查。
calls.grant: 共享授权
calls.revision: 第 {{.Number}} 次修订
calls.from: 起始日期
calls.to: 截止日期
calls.only_refused: 仅看被拒绝的调用
calls.application: 应用
calls.credential: 凭据
calls.address: 来源地址
calls.operation: 操作
calls.operations.row: 按主键查询
calls.operations.rows: 分页读取
calls.operations.changes: 增量读取
calls.operations.proxy: 代理调用
calls.rows: 行数
calls.result: 结果
calls.answered: 已应答
calls.day: 日期
calls.consumer: 使用部门
calls.count: 调用次数
calls.refused: 被拒绝
calls.batches: 来源批次
calls.took: 处理耗时
calls.row_id: 所查主键的标识
calls.answer: 应答摘要
calls.unlogged: 此前仅计数的无效凭据调用
calls.anchor: 链上锚定
calls.block: 区块
calls.transaction: 交易
calls.root: 默克尔根
calls.check: 离线验证
calls.proof: 下载调用证明
calls.interface: 服务接口：{{.Name}}
calls.base: 接口地址
calls.items: 返回的信息项
calls.type: 类型
calls.description: 说明
calls.key: 主键
calls.masked: 已脱敏
calls.values_about: 每个值均为 JSON 字符串或 null。应答中的 batch 为数据所截至的批次，set_aside 为未通过校验而未提供的行数。
calls.row_about: 依次为以下每一项提供一个 key：{{.Key}}。授权范围内没有该行时，row 为 null。
calls.row_by_id: 该目录没有主键，或授权未以明文提供主键。可凭分页读取时返回的 id 再次查询某一行。
calls.rows_about: 将 next 作为 cursor 传入以读取下一页，直至应答返回 checkpoint。各页均为读取第一页时的数据。
calls.changes_about: 将上次的 checkpoint 或批次号作为 since 传入。每条变更为 put 或 delete；离开授权范围的行按 delete 返回。
calls.proxy_about: 节点代为调用提供方登记的服务接口，并按授权的信息项、行范围和脱敏规则处理其返回。
calls.order: 排序
calls.orders.day: 日期最近
calls.orders.calls: 调用次数最多
calls.orders.rows: 行数最多
calls.orders.refused: 被拒绝最多
