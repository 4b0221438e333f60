start "catalogchain serve --data node"
CATALOGCHAIN_URL=$url CATALOGCHAIN_CA=node/tls/ca.pem CATALOGCHAIN_TOKEN= \
	ends 0 "catalogchain account accept $(first_link) --username admin --name admin" < <(enrolling)
means https://localhost:8443 "$url"
means DIR node
means '"..."' "\"$password\""
means 123456 "$(next_code)"
run 'api='
run '/login'
means cct_... "$(jq -er .token "$out")"
run '/me'
said '"sysadmin"'
stop
