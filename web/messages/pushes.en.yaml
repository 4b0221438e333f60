push.from: Receive pushes
push.guide: How to push
push.pushes: Pushes
push.declarations: Declared counts
push.started: The task has started. Give this page to the application's programmer.
push.no_applications: Register the application that will push, and issue it a credential.
push.application: Pushing application
push.application_hint: It signs in with a credential that is not tied to a grant.
push.source_hint: A message queue gives the task one topic. A service interface gives it addObjects, updateObjects, deleteObjects and addEventInfos.
push.backlog: Most that may wait (MB)
push.backlog_hint: Beyond this, pushes are told to try again later. 1024 by default.
push.address: Address
push.topic: Topic
push.operation: Operation
push.example: Working example
push.example_push: Put the application's credential in $CREDENTIAL. This call only checks the row; drop dry_run to collect it. One bad row refuses the whole push, and a repeat with the same key adds nothing.
push.example_times: Times are 16-digit timestamps in microseconds.
push.example_ask: "Ask what became of a push, by its key:"
push.example_declare: "After each period, declare how many rows it had, even if none:"
push.example_xml: The same body in XML
push.schema: Schema of one row (JSON Schema)
push.limits: A push may have 32 MB, also once decompressed, and 100,000 rows. After a 429 or a 503, send it again with the same key.
push.id: Idempotency key
push.rows: Rows
push.outcome: Outcome
push.none: No pushes. They are listed once the task's application sends some.
push.stranded: The task ended before some pushes were collected. Download their rows, and upload them to another task.
push.state.queued: Queued
push.state.collected: Collected
push.state.withdrawn: Withdrawn
push.state.refused: Refused
push.state.stranded: Not collected
push.state.lost: Lost
push.declare: Declare a count
push.declare_hint: Declaring a period again corrects it.
push.declared_done: The count of {{.Period}} is declared, and will be reconciled in a moment.
push.period_hint: As the pushes named it, such as 2024-01-05.
push.start: Received from
push.start_hint: For pushes that named no period, such as 2024-01-05 00:00:00.
push.end: Received before
push.accepted: Accepted
push.no_declarations: No period has been declared. The application declares each period's count, and it is reconciled here.
push.result.pending: Pending
push.result.matched: Matched
push.result.mismatched: Mismatched
run.trigger.pushed: Pushed rows
push.as_they_come: As pushes arrive
