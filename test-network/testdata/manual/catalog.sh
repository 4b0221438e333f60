# Needs: PostgreSQL
# An agency without drafts of its own, since --all takes every one.
echo "$json" > entry.json
as environment.clerk; run 'catalog create'
code=$(grep -oE -m 1 '[0-9]+/[0-9]+' "$out")
means 310001003/000001 "$code"
run 'catalog submit'
as environment.head; run 'catalog sign'
as reviewer; run 'catalog publish'
as environment.clerk; run 'catalog draft'
edited=$(jq '.content.tags = ["法人"] | .content.cycle = "monthly"' next.json)
echo "$edited" > next.json
run 'catalog update'

run 'catalog edit --all --tag'
said '1 updated'
run 'catalog submit --all --tag'
said '1 updated'

workbook 目录.xlsx 信息资源名称,数据项 排污单位,编号、名称 监测站点,站点、地址
sql -c "CREATE TABLE emitters (id integer PRIMARY KEY, name varchar(100)); COMMENT ON TABLE emitters IS '排污单位';
	COMMENT ON COLUMN emitters.id IS '编号'; COMMENT ON COLUMN emitters.name IS '名称'"
means SOURCE "$(database environment.clerk)"
run 'catalog import'
run 'probe draft'
run 'catalog edit --all --only-empty'
run 'catalog submit --all'
said '2 updated'
