as reviewer
means 2030-01-01 "$today"
means 2030-03-31 "$today"
run 'assessment show'
means ID city
run 'assessment export'
firms
granted
means GRANT "$grant"
means 2030-03 "${today%-*}"
as labour.clerk; run 'benefit report'
run 'benefit list'
said 1200
