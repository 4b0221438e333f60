question.title: "{{.Mode}}：{{.Name}}"
question.account: 账号
question.yes: 一致：提供方存在各项取值均相同的记录。
question.no: 不一致：授权范围内没有各项取值均相同的记录。
question.as_of: 依据第 {{.Batch}} 批数据。
question.set_aside: 另有 {{.Rows}} 行问题数据未参与比对。
question.logged: 调用记录 {{.ID}}
question.ask: 核验一条记录
question.submit: 核验
question.ask_hint: 请填写全部信息项；留空的项仅与空值一致。
question.how: 比对内容
question.check_about: 提交各信息项的取值，仅返回是否一致，不返回任何数据，也不指明哪一项不一致。每次核验计为一行每日配额，并记入日志（不含取值）。
question.intersection_about: 按以下全部信息项，找出贵方文件中提供方同样持有的记录。贵方得知哪些记录相同以及提供方的记录总数；提供方仅得知查询条数，每条计为一行每日配额。
question.items: 比对的信息项
question.command: 命令行方式
question.local: 请在存放文件的计算机上运行此命令。取值在本机盲化（RFC 9497），任何节点都无法看到，因此本页不提供上传。
calls.operations.check: 核验
calls.operations.intersection: 开始求交
calls.operations.set: 获取提供方标签
calls.operations.evaluate: 盲化值计算
