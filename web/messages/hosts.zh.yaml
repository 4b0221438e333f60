hosts.title: 主机白名单
hosts.about: 本节点只连接位于这些地址的数据库。每次连接时，按主机名解析所得的地址进行核对。
hosts.none: 白名单为空，当前无法连接任何数据库。请由系统管理员添加允许连接的主机。
hosts.add: 添加主机
hosts.network: 地址或网段
hosts.network_hint: 例如 10.20.0.5 或 10.20.0.0/16
hosts.port_hint: 留空表示任意端口
hosts.note: 备注
hosts.added_by: 添加人
hosts.added: 已加入白名单。
hosts.removed: 已移出白名单。
hosts.remove_confirm: 移除后将无法读取位于该地址的数据源，确定移除？
