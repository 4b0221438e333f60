start "catalogchain serve --data node"
means https://localhost:8443 "$url"
means DIR node
means LINK "$(first_link)"
unset CATALOGCHAIN_TOKEN
run 'export CATALOGCHAIN_URL'
run 'account accept' < <(enrolling)
run 'login admin' < <(echo $password; next_code)
catalogchain whoami
run 'account recover admin'
said /link/
run 'account recover --role'
said /link/
stop
