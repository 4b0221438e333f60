as labour.clerk; run 'demand file'
means 310-1 "$(field id)"
as labour.head; run 'demand sign'
means 民政局 市场监督管理局
as reviewer; run 'demand assign'
as market.head; run 'demand accept'
publish 殡葬火化信息 '{"name": "公民身份号码", "type": "string", "grade": "general-4", "personal": "sensitive"}, {"name": "火化日期", "type": "date"},
	{"name": "病史", "type": "string", "grade": "general-4", "personal": "sensitive"}' general-4
means 310002003/000007 "$code"
run 'demand meet'

as market.clerk; run 'negative propose'
as market.head; run 'negative sign'
as reviewer; run 'negative confirm'
