# The city and the district each have a folder, and send each other the two files.
mkdir city district
ln -s ../district/request.json city/
ln -s ../city/invitation.json district/
for address in 10.0.0.1:7051 10.0.0.1:7443 10.0.4.1:7443; do means $address 127.0.0.1:0; done
cd city
start 'serve --ledger-listen'
export CATALOGCHAIN_URL=$url CATALOGCHAIN_CA=$PWD/catalogchain-data/tls/ca.pem CATALOGCHAIN_TOKEN=
ends 0 "catalogchain account accept $(first_link) --username admin --name admin" < <(enrolling)
CATALOGCHAIN_TOKEN=$({ echo $password; next_code; } | catalogchain login admin)
cd ../district
run 'node init'
means 1a2b… "'$(field fingerprint)'"
cd ../city
run 'node admit'
run 'node invitation'
cd ../district
run 'node join'
start 'serve --node-listen'
district() { catalogchain node list | grep '^xuhui .*'"$1"; }
await district 127.0.0.1:
means '10.0.4.1 --port 7443' "127.0.0.1 --port $(district 127.0.0.1: | sed 's/.*127.0.0.1:\([0-9]*\).*/\1/')"
run 'source allow'
await district ' up '
stop

unset CATALOGCHAIN_CA
at "$demo"
grant=$(get 'items[0].grant' civil.clerk flow list)
by civil.clerk flow stop "$grant"
means 310-7 "$grant"
as civil.clerk; run 'flow start'
firms
means 310001/000012 "$code"
as market.head; run 'flow return'
as civil.clerk; run 'flow list'
said "$grant"
