sandbox.title: Sandbox
sandbox.sandboxes: Sandboxes
sandbox.of: Sandbox of “{{.Name}}”
sandbox.about: A sandbox is a database of the platform, one for each grant. The consumer reads the granted rows there and makes tables of its own. A result leaves once the provider has reviewed it.
sandbox.none: No sandboxes. Apply for an entry in the mode “Sandbox”, and open one from the grant.
sandbox.grant: Grant
sandbox.environment: Environment
sandbox.state.none: None
sandbox.state.loading: Loading data
sandbox.state.open: Open
sandbox.state.locked: Locked
sandbox.state.dropping: Being deleted
sandbox.open: Open a sandbox
sandbox.retry: Load again
sandbox.first_password: Get the password
sandbox.new_password: New password
sandbox.password_confirm: The present password stops working, and its sessions end.
sandbox.password_once: Copy the password now. It is not shown again.
sandbox.drop: Delete the sandbox
sandbox.drop_confirm: All tables in it are deleted for good. The grant stays.
sandbox.holds: Granted data
sandbox.rows: "Rows: {{.Rows}}"
sandbox.connect: Connecting
sandbox.server: Server
sandbox.database: Database and user
sandbox.holder: Password given to
sandbox.how: Connect over TLS. The granted rows are in granted.data, which is read-only and kept up to date. Your own tables go in the schema work. They are deleted when the grant ends or is narrowed, or rows are lawfully erased.
sandbox.sessions: Sessions
sandbox.no_sessions: Nobody has connected.
sandbox.started: Began
sandbox.ended: Ended
sandbox.connected: Connected
sandbox.address: From
sandbox.process: Server process
sandbox.cut: Why the node ended it
sandbox.servers: Sandbox servers
sandbox.servers_about: Production and development each need a PostgreSQL server of their own, version 15 or later, on the host allow-list. Only the network can keep rows from leaving through a client, so let only the platform's own desktops reach it.
sandbox.no_servers: No server is registered, so no sandbox can be opened. The system administrator registers a PostgreSQL server here.
sandbox.register: Register a server
sandbox.port_hint: 5432 if empty
sandbox.user_hint: With CREATEDB and CREATEROLE
sandbox.database_hint: Any that the user can connect to; postgres if empty
sandbox.server_save: Check and register
sandbox.server_saved: The server is registered.
sandbox.server_removed: The server is forgotten.
sandbox.remove_confirm: Forget this server and its account?
result.results: Results
result.result: Result
result.title: Result {{.ID}}
result.none: No result has been submitted. The consumer submits one, and the provider reviews it before it leaves.
result.submit: Take out a result
result.about: The table is copied into a file as it is now. The provider reviews that file, and only that file can leave.
result.table: Table
result.table_hint: A table or view in the schema work, with up to 100,000 rows
result.purpose: Content and purpose
result.submitted: Submitted to the provider for review.
result.decided: The decision is on the ledger.
result.look: Look at the rows
result.content: The file's rows
result.receipt: Receipt
result.last_step: Last step
result.gone: "The file has been deleted: it was old, or the grant has been narrowed or has ended."
result.decide_about: Release it only if it serves the grant's purpose and shows nothing that must stay inside, such as single people or very small groups. A refusal needs a reason.
