firms
collect "${firm_rows[@]}"
by labour.clerk app create 参保核验系统
granted --mode queue --app 参保核验系统
means 310-5 "$grant"
as labour.clerk; run 'app credential'
run 'topic publish'
run 'topic show'
said "grant-$grant"
