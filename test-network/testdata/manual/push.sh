publish 登记信息 '{"name": "编号", "field": "id", "type": "integer", "key": true}, {"name": "名称", "field": "name", "type": "string"},
	{"name": "核准时间", "field": "approved_at", "type": "datetime"}'
means 310001003/000012 "$code"
run 'app create'
run 'app credential'
CREDENTIAL=$(field secret)
URL=$CATALOGCHAIN_URL
run 'push start'
means 310-1 "$(field id)"
run 'push guide'
run 'curl'
means 1200 1
run 'push declare 310-1 --period'
run 'push declare 310-1 --start'
