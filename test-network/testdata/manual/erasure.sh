# Needs: SFTP
publish 低保名单 '{"name": "公民身份号码", "type": "string", "key": true, "grade": "general-4", "personal": "sensitive"}' general-4
collect 公民身份号码 11010519491231002X 110105194912310038
echo 11010519491231002X > ids.txt
means 307004001/000012 "$code"
run 'erasure request'
erasure=$(field id)
means 310-1 "$erasure"
counted() { get matches market.clerk erasure show "$erasure" | grep -qx 1; }
await counted
run 'erasure show'
as market.head; run 'erasure approve'

firms
offer /firms
server=$(get id market.clerk file-server add "$page" --kind sftp --host 127.0.0.1 --port "$sftp_port" --host-key "$sftp_host_key" --user "$sftp_user" --private-key front.key)
task=$(get id market.clerk folder start "$code" --server "$server" --folder /firms --convention shanghai)
by market.clerk task collect "$task"
means 310-4 "$task"
run 'task retention'
as market.clerk; run 'task clean'
