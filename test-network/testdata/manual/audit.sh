# The city's auditor asks. The district's profile is that of another member of the chain.
as auditor; run 'receipt trust'
means 2030-01-01 "$today"
means ID,ID "$(get id market.clerk whoami),$(get id market.head whoami)"
run 'audit ask'
field ticket > ticket.txt
means https://city.example "$CATALOGCHAIN_URL"
run 'audit collect'
means fabric.yaml "$demo/district/member/profile.yaml"
run 'verify --fabric'

firms
collect "${firm_rows[@]}"
mv "$demo/lake/batches/${code/\//-}" lost
run 'finding file'
said "batch/$code/"
means 310-9 "$(awk '{ print $1; exit }' "$out")"
as admin; run 'finding answer'
as auditor; run 'finding close'
mv lost "$demo/lake/batches/${code/\//-}"
