consumer=health
firms
as health.clerk; run 'app create'
granted --mode interface --app 医保结算系统
means 310-7 "$grant"
run 'app credential 医保结算系统 --grant'
said cca_
means CREDENTIAL "$(field id)"
run 'app credential'
run 'key lodge'
run 'app rotate'
