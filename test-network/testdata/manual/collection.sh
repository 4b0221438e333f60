firms
run 'task start'
means 310-1 "$(field id)"
run 'task template'
workbook rows.xlsx "${firm_rows[@]}"
run 'task upload'
