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
audit.code: Trace an entry by its code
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
event.none: Nothing of this kind has happened.
event.outsider: You see this entry's publications and your own agency's grants and deliveries. Its provider and auditors see all.
check.title: Integrity checks
check.start: Check now
check.about: A check replays the chain from its first block, and holds the records, the index and every file of the lake against it. The node goes on serving meanwhile.
check.checkpoint: Checkpoint
check.checkpoint_hint: Optional. Give one kept from an earlier report to find out whether the chain has been rewritten since.
check.state.running: Running
check.state.passed: Passed
check.state.failed: Failed
check.damaged: Damaged places
check.none: No check has been made yet.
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
receipt.holds: "The receipt holds: this record was on the chain. It does not show that the record is still current."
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
