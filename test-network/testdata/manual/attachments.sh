firms
mkdir -p scans/licences
echo 营业执照 > scans/licences/1.pdf
printf '%s\n' "${firm_rows[0]},jhpt_file_path" "${firm_rows[1]},/licences/1.pdf" > rows.csv
by market.clerk task upload "$(get id market.clerk task start "$code" --mode merge)" rows.csv --attachments scans
means '--batch 7' '--batch 1'
run 'lake files'
said /licences/1.pdf
run 'lake files 310001003/000012 --batch'
said rows.csv
run 'lake get'
cmp 1.pdf scans/licences/1.pdf
