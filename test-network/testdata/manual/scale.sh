# Needs: PostgreSQL, S3
start "catalogchain demo --data own --listen 127.0.0.1:0"
cat > node.yaml <<YAML
data: own
database: $db_url
lake: $s3_url
lake-access-key: $s3_access_key
lake-secret-key: $s3_secret_key
lake-ca: $s3_ca
YAML
chmod 600 node.yaml
run 'move lake --ahead'
stop
run 'move database'
run 'move lake'
run 'verify'
start 'serve'
stop
exempt 'go test' 'runs the tests themselves'
exempt 'go test' 'runs the tests themselves'
