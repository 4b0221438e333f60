means /srv/catalogchain locked
means /etc/catalogchain/master.key master.key
start 'serve --data'
stop
test -s master.key

as security; run 'keys rotate'
run 'keys destroy'
run 'keys status'

start 'serve --cipher'
run 'keys rotate --cipher'
said sm4-gcm
stop
catalogchain keys rotate --cipher aes-256-gcm --digest sha256
