trace.title: 水印溯源
trace.submit: 溯源文件
trace.about: 根据水印查明文件中的数据经由哪项授权交付；另存为其他格式、重新排序或删去部分行后仍可识别。文件不会被留存。
trace.file_hint: 支持 CSV、TXT、XLSX、XLS、JSON 和 Parquet；库表请上传其导出文件。
trace.found: "“{{.Name}}”含有经授权交付的数据。水印表明数据出自哪一份副本，不表明由谁外传。"
trace.none: "“{{.Name}}”中未发现您可查看的授权的水印。这并不表示其中的数据从未交付过。"
trace.others: 另有 {{.Number}} 个水印属于您无权查看的授权，可由审计员查明。
trace.false: 有 {{.Number}} 个取值形似水印，但不属于任何交付。
trace.cut: 文件中不同的水印过多，未能全部核对，请分段溯源。
trace.unread: 文件未能完整地按表格读取，可能遗漏隐式水印：{{.Why}}
trace.marks.column: 水印列
trace.marks.hidden: 隐式水印
trace.count: 文件中出现次数
trace.deliveries: 带此水印的交付
trace.first: 首次交付
trace.column: 所在列
trace.agree: 带水印的取值
trace.odds: 偶然吻合的概率
trace.rows: 已读行数
trace.tried: 已比对隐式水印
watermark.title: 水印
watermark.column: 水印列 _watermark
watermark.none: 无
watermark.hidden_in: 隐式水印：{{.Items}}
watermark.unmarked: 文件和库表不附加水印列
watermark.unmarked_hint: 默认在每行末尾附加 _watermark 列，用于将副本追溯到本授权。仅提供方可以免除。
watermark.unmarked_wish: 申请方希望不附加水印列。
watermark.hidden: 在以下信息项的取值中嵌入隐式水印
watermark.hidden_hint: 约半数取值会被改动：数值末位相差 1，时间相差 1 秒，文本末尾增加一个不可见字符。请选择不脱敏、取值多样且不用于关联或结算的信息项。
