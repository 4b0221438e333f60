# Needs: PostgreSQL
sql -c "CREATE ROLE probe LOGIN PASSWORD 'secret'" -c 'CREATE DATABASE front OWNER probe' -c '\c front' -c 'SET ROLE probe' \
	-c "CREATE TABLE licences (id integer PRIMARY KEY, name varchar(100)); COMMENT ON TABLE licences IS '许可证'"
echo "$db_ca" > ca.pem
means '10.20.0.5 --port 5432' "127.0.0.1 --port $db_port"
means 10.20.0.5 "127.0.0.1 --port $db_port"
as admin; run 'source allow'
as market.clerk; run 'source add' <<< secret
means SOURCE "$(field id)"
run '--dry-run'
run 'probe draft'
said 许可证
workbook 补贴名单.xlsx "${people_rows[@]}"
run 'probe file'
