# Needs: PostgreSQL
firms
collect "${firm_rows[@]}"
granted --mode sandbox
means 310-7 "$grant"
echo "$db_ca" > ca.pem
means '--host 10.30.0.5' "--host 127.0.0.1 --port $db_port"
as reviewer; run 'sandbox register' <<< "$keeper_password"
as labour.clerk; run 'sandbox open'
run 'sandbox password'
means host=10.30.0.5 "host=127.0.0.1 port=$db_port"
means sandbox_310_7_9f86d0 "$(field database)"
PGPASSWORD=$(field password)
export PGPASSWORD
run 'psql'
run 'result submit'
means 310-1 "$(field id)"
as market.head; run 'result download'
run 'result release'
rm totals.csv
as labour.clerk; run 'result download'
grep 310104,1 totals.csv
catalogchain sandbox delete "$grant"
by reviewer sandbox forget production
