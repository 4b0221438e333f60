# Needs: SFTP
firms
offer /registry/firms
means 10.20.0.5 "127.0.0.1 --port $sftp_port"
means '--user front' "--user $sftp_user"
means SHA256:… "$sftp_host_key"
run 'file-server add'
means SERVER "$(field id)"
run 'folder start'
means 310-1 "$(field id)"
run 'folder example'
run 'task collect'
by market.clerk lake rows "$code" | grep 远帆食品
