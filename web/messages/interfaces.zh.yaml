pulled.title: 服务接口
pulled.from: 拉取接口
pulled.interface: 服务接口
pulled.register: 登记服务接口
pulled.edit: 修改服务接口
pulled.none: 尚未登记服务接口。经办人可为已发布的数据目录登记接口。
pulled.about: 平台通过 HTTPS 以 POST 方式发送 JSON 报文调用该接口，其主机须在白名单中。保存时将试取第一页。
pulled.task_about: 平台将分页拉取本部门已登记的服务接口。
pulled.schedule_hint: 可选择周期或填写 cron 表达式；留空则只在手动触发时归集。
pulled.started: 任务已发起。
pulled.saved: 服务接口已登记。
pulled.deleted: 服务接口已删除。
pulled.delete_confirm: 确定删除该服务接口？使用它的任务和授权将无法调用。
pulled.save: 试调用并保存
pulled.url: 接口地址
pulled.url_hint: 如 https://10.20.0.8/api/firms
pulled.secret: 密钥
pulled.secret_hint: 作为 Authorization 请求头发送；留空则沿用已保存的密钥。
pulled.secret_parameter: 密钥参数名
pulled.secret_parameter_hint: 仅当接口在报文消息体中接收密钥时填写。
pulled.secret_kept: 已保存
pulled.no_secret: 删除已保存的密钥
pulled.document: 接口文档
pulled.document_hint: 接口使用说明：参数、返回内容及错误码。
pulled.answer: 返回内容
pulled.format: 返回格式
pulled.time_unit: 时间戳单位
pulled.unit.microseconds: 微秒
pulled.unit.milliseconds: 毫秒
pulled.unit.seconds: 秒
pulled.rows_path: 数据列表路径
pulled.rows_path_hint: 如 result.list，默认 data。
pulled.total_path: 总行数路径
pulled.total_path_hint: 返回中含总行数时填写，用于对账。
pulled.success: 成功标志
pulled.success_hint: 如 code=0。
pulled.ignore_extra: 忽略不是信息项的字段
pulled.paging_label: 分页方式
pulled.paging.page: 页码（从 1 起）
pulled.paging.zero_page: 页码（从 0 起）
pulled.paging.offset: 偏移量
pulled.paging.cursor: 游标
pulled.paging.none: 不分页
pulled.page_parameter: 分页参数名
pulled.page_parameter_hint: 默认 page、offset 或 cursor。
pulled.size_parameter: 每页行数参数名
pulled.size_parameter_hint: 默认 size。
pulled.page_size: 每页行数
pulled.page_size_hint: 默认 500。
pulled.cursor_path: 下一页游标路径
pulled.cursor_path_hint: 默认 next。
pulled.since_parameter: 增量起始时间参数名
pulled.since_parameter_hint: 填写后按增量合并；不填则每次全量替换。
pulled.until_parameter: 增量截止时间参数名
pulled.parameters: 其他参数
pulled.parameters_hint: 有固定值的参数每次都会发送，其余可由使用方传入。
pulled.no_parameters: 该接口没有其他参数。
pulled.description: 说明
pulled.value: 固定值
pulled.value_now: 取值
pulled.item: 对应的信息项
pulled.required: 必填
pulled.try: 试调用
pulled.tried: 本次返回 {{.Rows}} 行。
pulled.tried_total: 接口报告共 {{.Total}} 行。
pulled.handed_over: 原部门设定的固定参数不随目录移交。请填写本部门的参数并重新保存，此前该接口不会被调用。
