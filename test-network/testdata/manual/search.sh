publish 养老机构 '{"name": "名称", "type": "string"}'
run 'catalog search 养老'
said "$code"
publish 浦东新区法人登记 '{"name": "名称", "type": "string"}'
run 'catalog search frdj'
said "$code"
