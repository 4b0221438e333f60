firms
granted
means 310-4 "$grant"
run 'receipt get'
run '--record'
run 'receipt trust'
run 'receipt verify'
