as security; run 'policy tighten'
run 'policy sign-in'
run 'norm withdraw'
means clerk market.clerk
as market.clerk; run 'token create'
as admin; run 'token list'
means ID "$(awk '/报表/ { print $1 }' "$out")"
run 'token revoke'
