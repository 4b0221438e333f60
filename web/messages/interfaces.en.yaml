pulled.title: Service interfaces
pulled.from: Pull an interface
pulled.interface: Interface
pulled.register: Register an interface
pulled.edit: Change the interface
pulled.none: No interface is registered. A cataloger registers one on a published data entry.
pulled.about: The node sends the interface a JSON object by POST, over HTTPS. Its host must be on the allow-list. Saving fetches the first page.
pulled.task_about: The node pages through an interface that your agency has registered.
pulled.schedule_hint: Pick one, or write a cron line. Leave it empty to run only when asked.
pulled.started: The task has started.
pulled.saved: The interface is registered.
pulled.deleted: The interface is deleted.
pulled.delete_confirm: Delete this interface? Tasks and grants that use it will fail.
pulled.save: Try and save
pulled.url: Address
pulled.url_hint: Such as https://10.20.0.8/api/firms
pulled.secret: Secret
pulled.secret_hint: Sent as the Authorization header. Left empty, a stored one is kept.
pulled.secret_parameter: Secret's parameter
pulled.secret_parameter_hint: Only if the interface takes its secret in the body.
pulled.secret_kept: Stored
pulled.no_secret: Forget the stored secret
pulled.document: Document
pulled.document_hint: "How the interface is used: its parameters, its answer and its errors."
pulled.answer: Its answer
pulled.format: Format
pulled.time_unit: Unit of timestamps
pulled.unit.microseconds: Microseconds
pulled.unit.milliseconds: Milliseconds
pulled.unit.seconds: Seconds
pulled.rows_path: Path of the rows
pulled.rows_path_hint: Such as result.list; data by default.
pulled.total_path: Path of the total
pulled.total_path_hint: If the answer counts all rows, that count is reconciled.
pulled.success: Sign of success
pulled.success_hint: Such as code=0.
pulled.ignore_extra: Skip keys that are not items
pulled.paging_label: Paging
pulled.paging.page: Page number, from 1
pulled.paging.zero_page: Page number, from 0
pulled.paging.offset: Offset
pulled.paging.cursor: Cursor
pulled.paging.none: None
pulled.page_parameter: Paging parameter
pulled.page_parameter_hint: page, offset or cursor by default.
pulled.size_parameter: Size parameter
pulled.size_parameter_hint: size by default.
pulled.page_size: Rows in a page
pulled.page_size_hint: 500 by default.
pulled.cursor_path: Path of the next cursor
pulled.cursor_path_hint: next by default.
pulled.since_parameter: "“Changed since” parameter"
pulled.since_parameter_hint: With it, runs merge the changes. Without it, each run replaces all rows.
pulled.until_parameter: "“Changed before” parameter"
pulled.parameters: Other parameters
pulled.parameters_hint: One with a fixed value is always sent. Consumers may set the others.
pulled.no_parameters: The interface has no other parameters.
pulled.description: Description
pulled.value: Fixed value
pulled.value_now: Value
pulled.item: Selects by the item
pulled.required: Required
pulled.try: Try a call
pulled.tried: "Rows in the answer: {{.Rows}}."
pulled.tried_total: The interface counts {{.Total}} in all.
pulled.handed_over: The entry's earlier agency had fixed some parameters, and those stay with it. The interface is not called until you save it with your own.
