means DIR "$demo"
run 'verify --data'
# The district's profile names the city's ledger as its peer.
means fabric.yaml "$demo/district/member/profile.yaml"
run 'verify --fabric'
get ticket auditor audit ask --purpose 年度审计 --chain | catalogchain audit collect -o evidence.zip
run 'verify --bundle'
