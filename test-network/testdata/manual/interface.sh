people
collect "${people_rows[@]}"
by labour.clerk app create 医保结算系统
granted --mode interface --app 医保结算系统
means 310-7 "$grant"
as labour.clerk; run 'app credential'
means cca_... "$(field secret)"
# The demo speaks plain HTTP, for which curl reads no authority.
means https://localhost:8443 "$CATALOGCHAIN_URL"
run 'api='
run 'curl'
said '110***********002X'
