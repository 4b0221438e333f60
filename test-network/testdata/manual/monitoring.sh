as reviewer; run 'alert list'
alert=$(get 'items[0].id' reviewer alert list --state open --kind unauthorised)
said "$alert"
means alr-k3v7q2m4xa "$alert"
means wang reviewer2
run 'alert assign'
run 'alert close'
