gateways.title: 网关
gateways.shared: 以下网关正在运行。任一网关停止后，其作业由其余网关接管。
gateways.alone: 本节点只有一个网关。如需多网关运行，请将数据库迁至 PostgreSQL，将数据湖迁至对象存储。
gateways.name: 名称
gateways.duty: 职责
gateways.started: 启动时间
gateways.id: 运行编号
gateways.self: 当前网关
gateways.works: 响应请求，执行作业与定时任务
gateways.answers: 仅响应请求
