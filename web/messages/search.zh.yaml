search.title: 目录检索
search.placeholder: 输入名称、摘要、信息项、提供方或代码，支持拼音和首字母
search.go: 搜索
search.export: 导出
search.filters: 筛选条件
search.remove_filter: 取消该条件
search.clear_filters: 清除全部
search.more: 展开其余 {{.Count}} 项
search.found: 找到 {{.Total}} 条目录
search.matched_items: 命中的信息项和标签
search.nothing: 没有符合条件的目录。请减少关键词或取消部分筛选条件。
search.empty: 还没有已发布的目录。目录审核通过后将显示在这里。
search.empty_for_drafter: 目录还是空的。可以新建目录，或从表格批量导入。
facet.state: 状态
facet.agency: 提供方
facet.category: 分类
facet.sharing: 共享类型
facet.opening: 开放类型
facet.grade: 数据级别
facet.tag: 标签
past.title: 历史目录
past.date: 截至日期
past.placeholder: 名称包含
past.explanation: 截至北京时间 {{.Date}} 日终已发布的目录。点击名称查看当时生效的版本。
past.empty: 该日期没有符合条件的已发布目录。请选择更晚的日期或取消筛选条件。
