ledger.title: Ledger explorer
ledger.search: Block number, transaction id, record key or entry code
ledger.search_own: Transaction id, record key or entry code
ledger.start: Search for a transaction's id, an entry's code, or the number of a grant, task or delivery. An entry's provenance links to its transactions too.
ledger.nothing: Nothing that you may see has this name. Give the whole id or key, such as grant/310-4.
ledger.hash: Block hash
ledger.previous_hash: Previous hash
ledger.data_hash: Data hash
ledger.transactions: Transactions
ledger.size: Size
ledger.config: Configuration
ledger.invalid_count: "{{.Number}} invalid"
ledger.valid: Valid
ledger.invalid: Invalid
ledger.before: Previous block
ledger.after: Next block
ledger.id: Transaction id
ledger.sender: Sent by
ledger.endorsers: Endorsed by
ledger.written: Records written
ledger.only_yours: Only those that your role may see
ledger.none_yours: Your role may see none of this transaction's records. An auditor sees them all.
ledger.provenance: The entry's provenance
ledger.revision: Revision {{.Number}}
ledger.content: Content on the chain
ledger.kind.entry: Entry
ledger.kind.version: Version
ledger.kind.verification: Verification
ledger.kind.task: Task
ledger.kind.resource: Resource
ledger.kind.batch: Batch
ledger.kind.erasure: Erasure
ledger.kind.objection: Objection
ledger.kind.grant: Grant
ledger.kind.demand: Demand
ledger.kind.negative: Negative list
ledger.kind.delivery: Delivery
ledger.kind.acknowledgement: Acknowledgement
ledger.kind.sandbox_result: Sandbox result
ledger.kind.endpoint: Node address
ledger.kind.backflow: Backflow
ledger.kind.transfer: Transfer
ledger.kind.network: Network
ledger.kind.node: Node
ledger.kind.agency: Agency
ledger.kind.category: Category
ledger.kind.code_list: Code list
ledger.kind.norms: Norms
ledger.kind.migration: Migration
ledger.kind.export: Export
ledger.kind.anchor: Anchor
ledger.kind.finding: Audit finding
ledger.kind.inquiry: Inquiry
ledger.kind.benefit: Benefit
