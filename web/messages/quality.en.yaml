quality.title: Data quality
quality.tab: Quality
quality.none: No entry has data yet. Start a collection task, and each batch is scored.
quality.latest: Latest batch
quality.batch: Batch {{.Batch}}
quality.overall: Mean
quality.trend: Scores by batch
quality.item: Item
quality.rule: Rule
quality.dimension: Dimension
quality.dimensions: The six dimensions of GB/T 36344
quality.effect: If it fails
quality.warns: Only warn
quality.sets_aside: Set aside
quality.skipped_because: "Not run: {{.Why}}"
quality.skipped: "Rules that could not be run: {{.Count}}."
quality.draft_rules: Those of the draft
quality.rules_hint: Rules follow from the entry's items, their checks and its expressions. To change them, revise the entry.
quality.editor_note: Conditions across items or entries. Required, type, length, key and code list need no rule.
quality.rule_name: Name of the rule
quality.expression: Condition
quality.default_dimension: Consistency, by default
quality.expression_hint: For example 注销日期 >= 成立日期, or 状态 != "02" or 注销日期 != nil, or exists("310001003/000012", "统一社会信用代码", 信用代码). A condition on an empty value passes. Empty a rule to remove it; saving gives more empty rows.
quality.report_title: Quality report of batch {{.Batch}}
quality.trial_title: Check of {{.Source}}
quality.late: Late
quality.workbook: Report as XLSX
quality.return: Problem rows
quality.return_hint: The rows as they came, under the entry's header. Correct them and upload the file to a task that merges, or mend them in your own system. The ledger records this download.
quality.format: Format
quality.accepted: Accepted
quality.warned: Accepted with warnings
quality.failed_of: "{{.Failed}} of {{.Checked}} failed"
quality.not_checked: Nothing to check
quality.by_rule: By item and rule
quality.passing: "Rules without a failure: {{.Count}}"
quality.row: Row
quality.checked: Checked
quality.failed: Failed
quality.score: Score
quality.digest: Report's digest on the ledger
quality.consulted: Checked against
quality.check: Check before sending
quality.check_again: Check again
quality.check_hint: Rows are checked as collection would check them, and nothing is collected. The report is kept for a day.
quality.check_file: Check a file
quality.check_table: Check a table
quality.use_draft: Use the rules of the entry's draft
quality.trial_passed: No row would be set aside. Nothing was collected.
quality.trial_failed: "Rows that would be set aside: {{.Rows}}. Nothing was collected."
quality.see_report: Quality report
quality.set_aside_option: Collect the good rows and set problem rows aside, instead of refusing the file
quality.run_set_aside: "Rows set aside: {{.Rows}}."
field.rules: Quality rules
item.check: Built-in check
item.check_by_name: By its name
event.kind.objection: Objection
quality.scored: Lowers the score
quality.whole_row: Row or batch
quality.file_hint: CSV, TXT, XLSX, XLS or JSON, with the items' names or fields as its header.
