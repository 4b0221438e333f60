means /var/lib/catalogchain data
means '--listen :8443' '--listen 127.0.0.1:0'
means 127.0.0.1:8080 127.0.0.1:0
means catalog.example 127.0.0.1
start 'serve --data'
stop

exempt 'sha256sum' 'installs a release, as root; TestReleaseRunsTheMainJob checks the sum'
exempt 'tar -xzf' 'installs a release, as root; TestReleaseRunsTheMainJob unpacks it'
exempt 'install catalogchain' 'needs root'
exempt 'systemd-sysusers' 'needs root'
exempt 'install -D' 'needs root'
exempt 'install -m' 'needs root'
exempt 'systemctl' 'needs root'
exempt 'journalctl' 'needs root'

start 'serve --http'
stop
exempt 'scripts/release' 'compiles for three machines; TestReleaseIsReproducible runs it on the program as built'
