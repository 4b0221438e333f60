task.tasks: Collection tasks
task.task: Task
task.title: "{{.Name}} (task {{.ID}})"
task.new: New task
task.start: Start the task
task.started: The task has started. Upload its first file.
task.none: No tasks here. A cataloger starts one on a published data entry.
task.entry_hint: One of your agency's published data entries. Type part of its name to find it.
task.source: Source
task.mode: Update
task.mode_hint: Replace puts each file in place of all the data. Merge updates rows by key and adds new ones. Append only adds rows.
task.effect.replace: Each file takes the place of all the entry's data.
task.effect.merge: A row replaces the one with its key; other rows are added.
task.effect.append: Rows are added. A file with a key that exists is refused.
task.state.open: Open
task.state.suspended: Entry offline
task.state.outdated: Structure changed
task.state.closed: Closed
task.why.suspended: The entry is offline. The task takes data again once it is republished.
task.why.outdated: The entry's structure has changed since this task began. Close it and start a new one.
task.last_batch: Last batch
task.changed: Last change
task.template: Template
task.close: Close the task
task.close_confirm: A closed task takes no more data and cannot be reopened. Its data stays.
task.closed: The task is closed.
task.runs: Runs
task.batches: Batches on the chain
task.batch: Batch
task.columns: Expected columns
task.no_runs: This task has not run on this node yet.
task.no_batches: This task has recorded no batch yet.
task.upload: Upload data
task.file_hint: CSV, TXT, XLSX, XLS or JSON, or a ZIP of one and its attachments, with the items' names or fields as its header. If any row has a problem, none is collected.
task.options: Reading options (rarely needed)
task.sheet: Sheet
task.sheet_hint: If several are filled
task.encoding: Encoding
task.encoding_hint: Such as gbk
task.separator: Separator
task.separator_hint: One character, or tab
task.header_line: Header line
task.no_header: There is no header; the columns are in the order of the items
task.ignore_extra: Ignore extra columns
task.allow_empty: Allow an empty file, which empties the data
run.state.queued: Queued
run.state.reading: Checking
run.state.recording: Recording
run.state.succeeded: Collected
run.state.failed: Failed
run.step.upload: Upload
run.step.check: Check and store
run.step.record: Record on the chain
run.progress: "{{.State}}. Rows read: {{.Rows}}. You can leave this page."
run.recorded: "Batch {{.Batch}} is on the chain. Rows received: {{.Rows}}."
run.repeated: "Rows that repeat an earlier row's key: {{.Rows}}. The later row wins."
run.mend: The entry's data is unchanged. You can upload again from the task's page.
run.back: Back to the task
run.problems: Problems
run.first_problems: The first {{.Limit}} are listed
run.cell: Place
run.problem: Problem
run.notes: Notes on the file
run.started: Started
run.by: Started by
run.size: Size
run.rows: Rows read
run.received: Rows received
run.file_digest: File digest
run.version: Entry version
run.encrypted: Stored encrypted
run.row_root: Row root
run.manifest: Manifest digest
run.block: Block
run.transaction: Transaction
task.state.paused: Paused
task.why.paused: The task is paused. If the node paused it, its alerts say why.
task.pause: Pause
task.resume: Resume
task.paused: The task is paused.
task.resumed: The task goes on.
task.from_file: Upload files
task.from_table: Collect a table
task.table_started: The task has started.
task.database: Front database
task.no_sources: Add your front database as a data source first.
task.table: Table
task.method: Way of updating
task.method_hint: The first two reconcile each period with the provider's own report. A log is followed in real time.
task.methods.shanghai: Time windows (Shanghai)
task.methods.shandong: Batches (Shandong)
task.methods.timestamp: Timestamp
task.methods.full: Whole table
task.methods.log: Database log
task.time_column: Time column
task.time_column_hint: jhpt_update_time by default
task.report_table: Reconciliation table
task.report_table_hint: jhpt_reconciliation or data_reconciliation by default
task.report_columns: Its own column names
task.report_columns_hint: Only if they differ, such as start_time=tjkssj
task.schedule: Schedule
task.schedule_hint: Choose one, or give a cron line in Beijing time. Empty means on request.
task.silence: Minutes without a report before an alert
task.silence_hint: A little over the entry's update cycle by default
task.every.realtime: Real time
task.every.minute: Each minute
task.every.hour: Each hour
task.every.day: Each day
task.every.month: Each month
task.every.year: Each year
task.on_request: On request
task.next_run: Next run
task.next_retry: Next try
task.reschedule: Change the schedule
task.rescheduled: The schedule is saved.
task.check_table: Check the tables
task.write_ddl: Write the SQL
task.ddl: SQL for the front database
task.ddl_hint: Have it run there, then start the task
task.table_faults: "The tables cannot be collected as they are:"
task.table_fits: The tables fit the standard and the entry.
task.run_now: Collect now
task.repair: Start the repair
task.repair_hint: Every period that does not reconcile is collected again.
task.period: Period
task.period_hint: "Optional: one more to collect again, as the reconciliations name it"
task.deep: Also take over every row that a deep check would list
task.reconciliations: Reconciliation
task.no_periods: No period has been collected yet.
task.declared: Declared
task.held: In the lake
task.result: Result
task.on_chain: On the chain
task.anchor: Anchor
task.unanchored: Within the hour
task.alerts: Alerts
task.no_alerts: This task has had no alerts.
task.open_alerts: "Alerts that are firing: {{.Alerts}}"
task.data: Data
task.as_of: As of batch
task.export: Export
task.export_hint: The entry's data is saved as Parquet. The chain records who exported it, and the file's digest.
task.withdraw: Withdraw a batch
task.withdraw_hint: Its rows leave the entry's data for good. If it had replaced the data, the earlier data comes back.
task.withdraw_confirm: Withdraw it
task.batch_withdrawn: Batch {{.Batch}} is withdrawn.
task.withdrawn: Withdrawn
task.compacts: Compacts from batch {{.Batch}}
task.mends: Mends batch {{.Batch}}
task.difference.missing: Not in the lake
task.difference.changed: Other values
task.difference.extra: Only in the lake
run.trigger.scheduled: Scheduled run
run.trigger.manual: One-off run
run.trigger.repair: Repair
run.trigger.check: Deep check
run.trigger.compact: Compact the batches
run.what: Run
run.rate: Rows a second
run.set_aside: Set aside
run.late: Late rows
run.differences: Rows that differ
run.mismatched: "Periods that do not reconcile: {{.Periods}}"
