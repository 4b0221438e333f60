firms
collect "${firm_rows[@]}"
calling
curl -H "Authorization: Bearer $secret" -D headers -o answer.json "$CATALOGCHAIN_URL/api/v1/data/$grant/rows"
means 310-7 "$grant"
means 310-52.17 "$(sed -n 's/^Call-Id: \([0-9.-]*\).*/\1/p' headers)"
run 'call list'
run 'call usage'
run 'call prove'
said 'The file is its answer'
catalogchain receipt trust -o trust.json
run 'call verify'
