publish 登记 '{"name": "统一社会信用代码", "type": "string", "key": true}, {"name": "所在区", "type": "string"}, {"name": "登记状态", "type": "string"}'
collect 统一社会信用代码,所在区,登记状态 {10..19},南山区,存续
means 310001003/000001 "$code"
publish 缴款 '{"name": "纳税人识别号", "type": "string", "key": true}, {"name": "金额", "type": "integer"}'
collect 纳税人识别号,金额 {10..19},500
means 310002003/000004 "$code"
filled "$json" > definition.json
run 'thematic sources'
run 'thematic preview'
said 5000
run 'thematic save'
means CODE "$(grep -oE -m 1 '[0-9]+/[0-9]+' "$out")"
run 'thematic show'
