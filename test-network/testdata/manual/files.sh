printf '%s\n' 数据库：分省年度数据 地区,2024年 北京市,49670.2 天津市,17931.3 数据来源：国家统计局 > gdp.csv
run 'file read'
said '{"地区":"天津市","2024年":"17931.3"}'
said 'line 5: set aside, a note below the table'
