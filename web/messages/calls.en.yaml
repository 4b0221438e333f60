calls.title: Interface calls
calls.calls: Calls
calls.usage: Usage
calls.call: Call
calls.none: No calls. They are listed once an application calls under a grant; if you expected some, remove a filter.
calls.grant: Grant
calls.revision: revision {{.Number}}
calls.from: From
calls.to: To
calls.only_refused: Only refused calls
calls.application: Application
calls.credential: Credential
calls.address: Address
calls.operation: Operation
calls.operations.row: Lookup
calls.operations.rows: All rows
calls.operations.changes: Changes
calls.operations.proxy: The provider's interface
calls.rows: Rows
calls.result: Result
calls.answered: Answered
calls.day: Day
calls.consumer: Consumer
calls.count: Calls
calls.refused: Refused
calls.batches: Source batches
calls.took: Time to answer
calls.row_id: ID of the key asked for
calls.answer: Digest of the answer
calls.unlogged: Calls without a working credential that were only counted
calls.anchor: Anchor on the ledger
calls.block: Block
calls.transaction: Transaction
calls.root: Merkle root
calls.check: Check it offline
calls.proof: Download the proof
calls.interface: "Service interface: {{.Name}}"
calls.base: Address
calls.items: Items of a row
calls.type: Type
calls.description: Description
calls.key: Key
calls.masked: Masked
calls.values_about: Every value is a JSON string or null. In each answer, "batch" says which data it is from, and "set_aside" how many rows failed their checks.
calls.row_about: "Give one key for each of: {{.Key}}. If there is no such row within the grant, \"row\" is null."
calls.row_by_id: The entry has no key, or the grant does not give it in clear. A row can be read again by the id that a page gave it.
calls.rows_about: Pass "next" as "cursor" until an answer has a "checkpoint" in its place. All pages show the data as it was at the first.
calls.changes_about: Give the last checkpoint, or a batch's number, as "since". Each change is a put or a delete; a row that leaves the grant's scope is a delete.
calls.proxy_about: The node asks the provider's own interface, and applies the grant's items, row scope and masks to its answer.
calls.order: Order
calls.orders.day: Latest day first
calls.orders.calls: Most calls first
calls.orders.rows: Most rows first
calls.orders.refused: Most refusals first
