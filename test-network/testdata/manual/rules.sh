publish 企业存续 '{"name": "统一社会信用代码", "type": "string", "key": true}, {"name": "成立日期", "type": "date"}, {"name": "注销日期", "type": "date"}'
means 310001003/000012 "$code"
run 'quality set-check'
run 'quality set-rule'
