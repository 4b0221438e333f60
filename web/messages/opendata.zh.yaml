opendata.title: 开放目录接口
opendata.about: 其他目录系统可按以下格式获取已发布的数据目录。其中只有目录描述，不含数据，访问须使用账号令牌。对接公众开放平台时，请按开放属性筛选。
opendata.count: 符合条件的已发布数据目录共 {{.Total}} 条
opendata.address: 接口地址
opendata.format.dcat: DCAT 3（JSON-LD）
opendata.format.gbt: GB/T 21063.3 核心元数据（XML）
opendata.ckan: CKAN 客户端可通过以下站点地址调用 package_search 和 package_show。API 密钥填写 Bearer、一个空格和令牌。
opendata.token: 创建令牌
