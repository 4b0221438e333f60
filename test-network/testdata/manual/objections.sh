firms
collect "${firm_rows[@]}"
granted
by labour.clerk grant download "$grant" -o received.csv
as labour.clerk; run 'objection raise'
means 310-7 "$(field id)"
means 310-1 "$task"
workbook corrected.xlsx "${firm_rows[@]/50号/52号}"
as market.clerk; run 'task upload'
run 'objection correct'
as labour.clerk; run 'objection confirm'
