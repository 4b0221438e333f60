nodes.title: Nodes
nodes.node: Node
nodes.id: Node id
nodes.name: Name
nodes.kind: Kind
nodes.kinds.city: City
nodes.kinds.district: District
nodes.kinds.audit: Audit
nodes.prefix: Code prefix
nodes.division: Division code
nodes.address: Address
nodes.status: State
nodes.states.self: This node
nodes.states.up: Up
nodes.states.down: Down
nodes.states.silent: No address
nodes.states.retired: Retired
nodes.height: Height
nodes.lag: Blocks behind
nodes.change: Change a node
nodes.change_hint: Only the founding node may do this. What is left empty stays as it is.
nodes.saved: Saved.
nodes.traffic: Data between the nodes
nodes.direction: From and to
nodes.grants: Grants
nodes.transfers: Transfers
nodes.open: Not acknowledged
nodes.rows: Rows
nodes.size: Size
nodes.last: Latest
nodes.no_transfers: No data has passed between nodes yet. It does when an agency fetches data under a grant on another node's entry.
nodes.form: Sent as
nodes.forms.stored: Stored files
nodes.forms.extract: Granted rows
nodes.digest: Digest
nodes.received: Acknowledged
nodes.flows: Standing grants
nodes.flows_about: Under a standing grant this node keeps another node's data up to date in its own lake, and delivers it even while that node is down.
nodes.no_flows: This node keeps no other node's data up to date.
nodes.start: Keep a grant's data up to date
nodes.resume: Resume
nodes.stop: Stop
nodes.entry: Entry
nodes.sender: From
nodes.consumer: For
nodes.last_batch: Last batch
nodes.flow_states.current: Up to date
nodes.flow_states.behind: Behind
nodes.flow_states.stopped: Stopped
nodes.backflow: Own rows only
nodes.backflows: Returned to districts
nodes.backflows_about: Of these entries, a district gets only the rows that carry its own division code, whatever its grant says.
nodes.no_backflows: No entry is returned by division code.
nodes.mark: Set an entry's return
nodes.item: Item with the division code
nodes.item_hint: Left empty, districts get whatever rows their grants give.
nodes.retire: Retire
nodes.restore: Restore
nodes.retire_confirm: The node will write nothing more, and no data will pass to or from it. Retire it?
