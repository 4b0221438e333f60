audit.title: Chain audit
audit.overview: Overview
audit.chain: The chain
audit.channel: Channel
audit.height: Blocks
audit.earlier: Earlier chain
audit.nodes: Nodes
audit.retired: retired
audit.activity: Latest changes
audit.last_event: Last event
audit.code: Trace an entry
audit.kind.entry: Entries
audit.kind.task: Collection tasks
audit.kind.grant: Grants
audit.kind.delivery: Deliveries
event.kind: Kind
event.kind.version: Version
event.kind.entry: Review
event.kind.verification: Verification
event.kind.task: Task
event.kind.batch: Batch
event.kind.grant: Grant
event.kind.delivery: Delivery
event.what: Event
event.who: By
event.block: Block
event.transaction: Transaction
event.imported: Imported
event.origin: "earlier: {{.Block}}"
event.reason: "Reason: {{.Reason}}"
event.item: Item “{{.Name}}”
event.private: Contact or further columns, kept off chain
event.manifest: Manifest
event.row_root: Row root
event.file: File
event.none: Nothing of this kind has happened. Choose another kind.
event.outsider: You see this entry's publications and your own agency's grants and deliveries. Its provider and auditors see all.
check.title: Integrity checks
check.start: Check now
check.about: A check replays the chain from its first block, and holds the records, the index and every file of the lake against it. The node goes on serving meanwhile.
check.checkpoint: Checkpoint
check.checkpoint_hint: Optional. Give one that you kept from an earlier report; otherwise the node's own last is used.
check.state.running: Running
check.state.passed: Passed
check.state.failed: Failed
check.damaged: Damaged places
check.none: No check has been made yet. Start one under Chain audit; the node also checks itself on a schedule.
check.report: Check {{.ID}}
check.running: The check is running. You may leave this page.
check.passed: "Nothing is damaged. Keep this checkpoint somewhere outside the node:"
check.found:
  one: "{{.Count}} place is damaged."
  other: "{{.Count}} places are damaged."
check.part: Part
check.part.chain: Blocks
check.part.record: Records
check.part.state: State
check.part.index: Index
check.part.lake: Lake
check.part.earlier: Earlier chain
check.finding: Finding
check.checked: Checked
check.unchecked: Not checked
check.started: Started by {{.Name}} at {{.Time}}
receipt.title: Receipts
receipt.short: Receipt
receipt.get: Download receipt
receipt.verify: Verify a receipt
receipt.about: A receipt is one record, signed by the chain's endorsers. Download one from an entry's provenance.
receipt.record: Record
receipt.revision: Revision
receipt.written: Written
receipt.endorsed: Endorsed by
receipt.digest: Digest
receipt.offline: Verifying offline
receipt.offline_about: "With the trust file, anyone can verify a receipt without this server:"
receipt.get_trust: Download trust file
receipt.endorsers: Endorsers
receipt.needed: Signatures needed
receipt.fingerprint: Fingerprint
event.kind.export: Export
receipt.shows.record: "The receipt holds: this record was on the chain. It does not show that the record is still current."
receipt.shows.row: "The proof holds: this row was received in this batch. It does not show that the row was accepted or is still current."
receipt.shows.line: "The proof holds: the node logged this line, and the ledger has anchored it."
receipt.heading.record: Ledger receipt
receipt.heading.row: Proof of a row
receipt.heading.line: Proof of a log line
receipt.print: Print
receipt.print_receipt: Printable receipt
receipt.trust_print: Trust file's fingerprint
receipt.row: Row {{.Number}}
receipt.paper: "Paper carries no signatures. Keep the receipt's file with it: verifying the file must show the same record digest."
receipt.prove_row: Prove a row
receipt.prove_row_about: The proof shows that one row was in a batch. It holds that row unmasked, and no other. Making it is logged.
receipt.key: Key
receipt.key_hint: One line for each key item.
receipt.position: Or the position
receipt.position_hint: In the order received, from 1.
receipt.view_proof: View and print
receipt.get_proof: Download proof
check.part.log: Logs
check.progress: "{{.Blocks}} of {{.Height}} blocks, {{.Batches}} batches, {{.Anchors}} anchors"
check.configurations: The channel's configurations
check.members: Members
check.genesis: First block
check.schedule: the schedule
check.settings: Schedule and retention
check.scheduled:
  one: A check starts every day at {{.Hour}}:00, China Standard Time.
  other: A check starts every {{.Count}} days at {{.Hour}}:00, China Standard Time.
check.kept: Logs are kept for {{.Years}} years.
check.kept_for_ever: Logs are kept for ever.
check.every_days: Days between checks
check.hour: Hour of the start
check.keep_years: Years that logs are kept
check.keep_years_hint: 3 or more, or 0 for ever. Older lines are deleted for good.
check.saved: The settings are saved.
activity.title: Activity log
activity.export: Export
activity.text: Contains
activity.only_refused: Only refusals
activity.address: From
activity.request: Request
activity.result: Result
activity.proof: Proof
activity.nobody: Not signed in
activity.done: Done
activity.unlogged: "{{.Number}} strangers' requests before it were only counted"
activity.none: No line matches. Widen the days, or remove a filter.
activity.kind.signin: Sign-in
activity.kind.admin: Administration
activity.kind.data: Data access
activity.kind.change: Change
activity.kind.read: Reading
activity.via.api: API
activity.via.console: Console
activity.via.node: The node
activity.via.folder: Data folder
inquiry.title: Evidence
inquiry.about: An auditor asks on the ledger for a node's blocks, logs or names, and collects them with a ticket. The bundle verifies offline, and shows a line that was left out.
inquiry.new: Ask for evidence
inquiry.send: Record the request
inquiry.made: The request is on the ledger.
inquiry.one: Inquiry {{.ID}}
inquiry.none: Nobody has asked for evidence. An auditor asks a node for it here.
inquiry.purpose: Purpose
inquiry.asker: Asked by
inquiry.node: Node asked
inquiry.this_node: This node
inquiry.answered: First collected
inquiry.chain: All blocks
inquiry.logs: Logs
inquiry.log.activity: Activity log
inquiry.log.calls: Interface calls
inquiry.period: Period
inquiry.from: First day
inquiry.to: Last day
inquiry.accounts: Names of accounts
inquiry.accounts_hint: Their ids, as the chain has them, one a line.
inquiry.ticket: Ticket
inquiry.ticket_hint: From the page of the inquiry. Collecting is recorded on the ledger.
inquiry.ticket_about: Until {{.Time}}, whoever has it can collect the evidence at /evidence on the node that was asked, with no account. Then run
inquiry.collect: Download the evidence
finding.title: Audit findings
finding.one: Finding {{.ID}}
finding.to_review: Answers to review
finding.new: New finding
finding.file: File
finding.none: There are no findings. An auditor files them, and the party concerned answers here.
finding.recorded: It is on the ledger.
finding.summary: Summary
finding.severity: Severity
finding.against: To be answered by
finding.node: Node
finding.whole_node: "None: the node answers"
finding.due: Answer due
finding.overdue: Overdue
finding.changed: Last step
finding.history: History
finding.remark: Remark
finding.detail: Detail
finding.record_hint: "Optional: its key on the ledger, such as grant/310-4."
finding.write_off: Name what this node has lost
finding.write_off_hint: For batches and log lines that no backup has. Once the finding is answered and closed, checks pass without them.
finding.lost: Written off by closing
finding.lost_count: "Batches and parts of logs: {{.Count}}"
finding.on_chain: This goes on the chain for ever, and every node can read it. Name no person.
finding.off_chain: Optional. This stays on this node.
inquiry.log.preview: Previews of thematic entries
