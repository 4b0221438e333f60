task.tasks: Collection tasks
task.task: Task
task.title: "{{.Name}} (task {{.ID}})"
task.new: New task
task.start: Start the task
task.started: The task has started. Upload its first file.
task.none: No tasks here. A cataloger starts one on a published data entry.
task.entry_hint: One of your agency's published data entries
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
task.close_confirm: A closed task takes no more files and cannot be reopened. Its data stays.
task.closed: The task is closed.
task.runs: Uploads
task.batches: Batches on the chain
task.batch: Batch
task.columns: Expected columns
task.no_runs: Nothing has been uploaded to this task on this node.
task.no_batches: This task has recorded no batch yet.
task.upload: Upload data
task.file_hint: CSV, XLSX or XLS, with the items' names or fields as its header. If any row has a problem, none is collected.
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
run.cell: Cell
run.problem: Problem
run.notes: Notes on the file
run.started: Uploaded
run.by: Uploaded by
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
