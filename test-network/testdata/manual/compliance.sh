as reviewer; run 'compliance make'
means 310-57 "$(get 'items[0].id' reviewer compliance list)"
run 'compliance assess'
run 'compliance export'
run 'compliance original'
digest=$(awk 'END { print $1 }' "$out")
run 'compliance receipt'
catalogchain receipt trust -o trust.json
run 'receipt verify'
said "$digest"
