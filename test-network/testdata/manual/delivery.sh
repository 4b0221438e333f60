# Needs: PostgreSQL
firms
collect "${firm_rows[@]}"
granted --mode file
means 310-1 "$grant"
granted --mode table
means 310-2 "$grant"
means ID "$(database labour.clerk)"
as labour.clerk; run 'grant download'
run 'destination add'
run 'delivery send'
loaded() { sql -c 'TABLE residents' 2>&1 | grep 远帆食品; }
await loaded
run 'delivery check'
