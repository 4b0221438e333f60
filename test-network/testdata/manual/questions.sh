publish 户籍人口 '{"name": "身份证号", "type": "string", "key": true, "grade": "general-4", "personal": "sensitive"},
	{"name": "姓名", "type": "string", "grade": "general-2", "personal": "personal"}' general-4
collect 身份证号,姓名 11010519491231002X,张三
means 310001003/000012 "$code"
as labour.clerk; run 'grant apply'
means 310-9 "$(field id)"
as labour.head; run 'grant sign'
as market.head; run 'grant approve'
as labour.clerk; run 'data check'
said yes

grant=$(get id labour.clerk grant apply "$code" --mode intersection --items 身份证号 --basis 社会保险法 --scenario 比对)
by labour.head grant sign "$grant"
by market.head grant approve "$grant" --mask 身份证号=none
means 310-10 "$grant"
workbook applicants.xlsx 证件号码,申请人 11010519491231002X,张三 110105194912310038,李四
run 'data intersect'
catalogchain file read both.xlsx | grep 张三
