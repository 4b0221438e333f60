as reviewer; run 'norm tag'
run 'norm rule'
as security; run 'norm mask'
run 'policy set'
run 'norm withdraw'
catalogchain norm withdraw policy general-4

firms
collect "${firm_rows[@]}"
calling
as reviewer; run 'norm service'
CREDENTIAL=$secret
means https://ANY-NODE "$CATALOGCHAIN_URL"
run 'curl'
said 远帆食品
