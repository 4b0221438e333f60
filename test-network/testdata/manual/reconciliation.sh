# Needs: duckdb
firms
collect "${firm_rows[@]}"
printf '%s\n' "${firm_rows[@]/远帆/测试}" > rows.csv
by market.clerk task upload "$task" rows.csv
means '310-1 7' "$task 2"
run 'task withdraw'
means '--batch 7' '--batch 1'
run 'lake rows'
said 远帆食品
run 'lake export'
run 'duckdb'
said ' 1 '
