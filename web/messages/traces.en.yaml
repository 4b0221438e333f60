trace.title: Watermark tracing
trace.submit: Trace a file
trace.about: Finds the grant under which a file's data was delivered, also after it was saved in another format, sorted or cut down. The file is not kept.
trace.file_hint: CSV, TXT, XLSX, XLS, JSON or Parquet. For a table, any export of it.
trace.found: "“{{.Name}}” has data that was delivered under a grant. A mark shows whose copy it came from, not who passed it on."
trace.none: "“{{.Name}}” has no watermark of a grant that you may see. That does not show that its data was never delivered."
trace.others: "Marks of grants that you may not see: {{.Number}}. An auditor can name them."
trace.false: "Values that look like a mark, and that no delivery had: {{.Number}}."
trace.cut: The file has too many different marks for all to be checked. Trace it in parts.
trace.unread: "The file could not be read to its end as a table, so a hidden mark may have been missed: {{.Why}}"
trace.marks.column: Watermark column
trace.marks.hidden: Hidden mark
trace.count: Times in the file
trace.deliveries: Deliveries with this mark
trace.first: First delivery
trace.column: Column of the file
trace.agree: Values that have the mark
trace.odds: Odds of that by chance
trace.rows: Lines read
trace.tried: Hidden marks tried
watermark.title: Watermark
watermark.column: Column _watermark
watermark.none: None
watermark.hidden_in: Hidden in {{.Items}}
watermark.unmarked: Leave the watermark column out of files and tables
watermark.unmarked_hint: By default every row gets a last column, _watermark, by which a copy is traced to this grant. Only the provider can waive it.
watermark.unmarked_wish: The applicant asks to go without it.
watermark.hidden: Hide a mark in the values of
watermark.hidden_hint: "This changes about half of the values: a number by one in its last place, a time by a second, a text by an invisible last character. Choose unmasked items with many different values, which nobody joins or settles accounts on."
