# Needs: PostgreSQL
firms
means SOURCE "$(database market.clerk)"
run 'table='
run 'table ddl'
sql -f "$out"
sql -c "INSERT INTO enterprises (统一社会信用代码, 企业名称, jhpt_update_time, jhpt_delete) VALUES ('91310000MA1FL00000', '远帆食品', '2024-01-05 09:30:00', 0);
	INSERT INTO jhpt_reconciliation (id, table_name, start_time, end_time, data_count) VALUES ('1', 'enterprises', '2024-01-05', '2024-01-06', 1)"
run 'table check'
run 'table start'
means 310-1 "$(field id)"
run 'task collect'
by market.clerk lake rows "$code" | grep 远帆食品
