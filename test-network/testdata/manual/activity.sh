as auditor
means 2030-03-01 "$today"
run 'audit log'
run 'audit export'
means 310-52.7 "$(get 'items[0].id' auditor audit log)"
run 'audit prove'
test -s line.json
