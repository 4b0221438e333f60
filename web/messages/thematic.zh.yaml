field.derivation: 主题定义
event.kind.benefit: 应用成效
thematic.title: 主题目录
thematic.tab: 派生关系
thematic.new: 新建主题目录
thematic.edit: 修改定义
thematic.none: 尚无由其他目录派生的主题目录。经办人可基于本部门或已获授权的目录新建。
thematic.unrelated: 该目录不是主题目录，也没有主题目录以它为来源。
thematic.standing: 数据状态
thematic.data.current: 最新
thematic.data.behind: 待刷新
thematic.data.empty: 尚无数据
thematic.data.outdated: 暂缓共享
thematic.data.stopped: 已停止
thematic.data.unpublished: 未发布
thematic.about.current: 数据与来源一致。
thematic.about.behind: 来源已有更新；下次刷新前仍共享现有数据。
thematic.about.empty: 各来源均有数据后即开始首次刷新。
thematic.about.outdated: 定义、授权条款或来源批次已变更，刷新完成前不予共享。
thematic.about.stopped: 有来源已不可用，该目录停止刷新和共享。
thematic.about.unpublished: 目录发布后才会刷新。
thematic.last: 第 {{.Number}} 批于 {{.Time}} 生成，共 {{.Rows}} 行。
thematic.proposed: 以下为尚未发布的版本 {{.Version}}。
thematic.rows: 行数
thematic.refreshed: 刷新时间
thematic.refresh: 立即刷新
thematic.runs: 刷新记录与数据
thematic.upstream: 上游来源
thematic.downstream: 下游主题目录
thematic.batches.from: 各批次的来源批次
thematic.batches.into: 由其派生的批次
thematic.batch: 派生批次
thematic.source_batch: 来源批次
thematic.read: 读取自
thematic.span: 第 {{.First}} 至 {{.Last}} 批
thematic.withdrawn: 已撤回
thematic.no_batches: 尚无派生批次。
thematic.version: 版本 {{.Version}}
thematic.grant: 共享授权
thematic.grant_hint: 留空则使用最新的有效授权；本部门目录无需授权。
thematic.own: 本部门目录
thematic.conditions: 筛选与关联
thematic.mask: 脱敏
thematic.all_rows: 全部数据行
thematic.source: 来源 {{.Letter}}
thematic.entry_hint: 本部门的目录，或已获授权的目录。
thematic.load: 载入信息项
thematic.take: 选用全部信息项
thematic.remove: 移除
thematic.add_source: 关联其他来源
thematic.join: 关联方式
thematic.match_item: 本来源的信息项
thematic.match_equals: 等于前序来源的信息项
thematic.where: 筛选条件
thematic.where_hint: 每行一条，须同时满足。依次写信息项、比较方式（=、!=、<、<=、>、>=、starts、empty、filled）和取值，如：区划代码 starts 310104,310105
thematic.items: 信息项
thematic.items_hint: 使用汇总函数时，其余信息项即为分组依据。
thematic.more_items: 增加空行
thematic.from: 来源信息项
thematic.function: 汇总函数
thematic.as_is: 不汇总
thematic.name: 信息项名称
thematic.same_name: 同来源
thematic.having: 结果筛选条件
thematic.having_hint: 写法同上，使用此处的信息项名称，如：企业数 >= 10
thematic.description: 基本信息
thematic.description_hint: 其余内容沿用来源目录，保存后可照常编辑。
thematic.preview: 预览
thematic.preview_about: 预览中的敏感信息项一律脱敏，每次预览均记入日志。
thematic.partial: 仅读取了来源 A 的前 {{.Rows}} 行，汇总值偏小，结果行也可能不全。
thematic.no_rows: 该定义没有产生数据行。
thematic.more_rows: 还有更多数据行。
thematic.save: 保存草稿
thematic.follows: 随来源变化刷新
