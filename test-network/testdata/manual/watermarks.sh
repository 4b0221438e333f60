firms
collect "${firm_rows[@]}"
granted
by labour.clerk grant download "$grant" -o found.xlsx
as market.head; run 'trace'
said "Grant $grant:"
