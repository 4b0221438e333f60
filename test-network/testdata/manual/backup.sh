run 'key new'
means age1... "$(grep -o 'age1[a-z0-9]*' "$out")"
means /var/lib/catalogchain "$demo"
means /srv/restored restored
run 'backup --data'
run 'restore node.backup'
exempt 'restore city.backup' 'needs a Fabric network: TestBackupRestore, with CATALOGCHAIN_HOST=fabric'
exempt 'network up' 'needs a Fabric network: TestBackupRestore, with CATALOGCHAIN_HOST=fabric'
