ledger.title: 账本浏览
ledger.search: 区块号、交易 ID、记录键、编号或目录代码
ledger.search_own: 交易 ID、记录键、编号或目录代码
ledger.start: 请输入交易 ID、目录代码，或授权、任务、交付的编号；也可从目录的溯源页进入每笔交易。
ledger.nothing: 没有找到您有权查看的内容。请输入完整的 ID 或记录键，例如 grant/310-4。
ledger.hash: 区块哈希
ledger.previous_hash: 前块哈希
ledger.data_hash: 数据哈希
ledger.transactions: 交易
ledger.size: 大小
ledger.config: 配置区块
ledger.invalid_count: "{{.Number}} 笔无效"
ledger.valid: 有效
ledger.invalid: 无效
ledger.before: 上一区块
ledger.after: 下一区块
ledger.id: 交易 ID
ledger.sender: 发起节点
ledger.endorsers: 背书节点
ledger.written: 写入的记录
ledger.only_yours: 仅列出您有权查看的记录
ledger.none_yours: 您无权查看该交易写入的记录；审计员可查看全部记录。
ledger.provenance: 目录溯源
ledger.revision: 第 {{.Number}} 次写入
ledger.content: 链上内容
ledger.kind.entry: 目录
ledger.kind.version: 版本
ledger.kind.verification: 校验
ledger.kind.task: 归集任务
ledger.kind.resource: 挂接资源
ledger.kind.batch: 批次
ledger.kind.erasure: 数据删除
ledger.kind.objection: 异议
ledger.kind.grant: 共享授权
ledger.kind.demand: 需求
ledger.kind.negative: 负面清单
ledger.kind.delivery: 交付
ledger.kind.acknowledgement: 收到确认
ledger.kind.sandbox_result: 专库结果
ledger.kind.endpoint: 节点地址
ledger.kind.backflow: 数据回流
ledger.kind.transfer: 跨节点传输
ledger.kind.network: 网络
ledger.kind.node: 节点
ledger.kind.agency: 部门
ledger.kind.category: 目录分类
ledger.kind.code_list: 代码集
ledger.kind.norms: 统一规范
ledger.kind.migration: 链迁移
ledger.kind.export: 导出
ledger.kind.anchor: 存证锚点
ledger.kind.finding: 审计发现
ledger.kind.inquiry: 调证请求
ledger.kind.benefit: 应用成效
