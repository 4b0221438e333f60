people
collect "${people_rows[@]}"
as civil.clerk; run 'grant sample'
means 10.20.0.0/16 127.0.0.1
run 'grant apply'
means 310-1 "$(field id)"
as civil.head; run 'grant sign'
as market.head; run 'grant approve'
as civil.clerk; run 'key lodge'
run 'grant download'
run 'decrypt'
catalogchain file read list.xlsx > "$out"
said 张三
