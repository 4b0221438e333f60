# Needs: an interface
firms
echo "$interface_ca" > ca.pem
echo 按页查询 > usage.md
means https://10.20.0.8 "$interface_url"
run 'interface register' <<< 'a secret'
run 'interface try'
said 'Rows: 1.'
run 'interface start'
by market.clerk task close "$(field id)"
