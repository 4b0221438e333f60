firms
means 310-1 "$(get id market.clerk task start "$code" --mode merge)"
workbook rows.xlsx "${firm_rows[@]}" 91310000MA1FL00001,石桥食品,长桥街349号,区划代码太长了吧
fails 'quality check'
run 'task upload'
run 'quality report'
run 'quality set-aside'
test -s fix.xlsx
