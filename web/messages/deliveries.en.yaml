delivery.formats.txt: TXT
delivery.formats.postgresql: PostgreSQL table
delivery.formats.mysql: MySQL table
delivery.state.sent: Delivered
delivery.content: Content
delivery.whole: all rows
delivery.changes: changes
delivery.set_aside: Set aside
delivery.set_aside_about: "Rows of the source batches that failed their checks and are not shared: {{.Rows}}."
delivery.withdrawn: Batch {{.Number}} has been withdrawn since. Do not rely on its rows.
delivery.note: "Row {{.Row}}, {{.Item}}: PostgreSQL cannot hold U+0000, so it is stored as U+2400."
delivery.encrypted: Sensitive items leave unmasked, so they are encrypted to your agency's key {{.Key}}. Read them with the command catalogchain decrypt.
delivery.received: Receipt confirmed
delivery.with_attachments: With the rows' attachments, as a ZIP
delivery.attachments: Attachments
delivery.to_server: Send to a file server
delivery.to_database: Deliver to a database
delivery.table_about: The node makes a table in your agency's database and keeps it up to date, with a reconciliation row for each delivery.
delivery.table: Table
delivery.table_hint: A new table. Leave it empty to name it after the grant.
delivery.how_often: How often
delivery.when.once: Once
delivery.when.continuing: Continuing
delivery.when_hint: A continuing delivery sends all rows first, and then the changes of each new batch.
delivery.start: Start
delivery.no_destination: Your agency has no destination of this kind yet.
delivery.since: Changes since
delivery.replay: Replay
delivery.replays: Replay of
delivery.replay_confirm: Deliver this data again, to the same place? A table is filled afresh.
delivery.deleted: Of these, deletions
delivery.held: Rows in the table
delivery.plain: Digest once decrypted
delivery.holding: Digest of the whole table
delivery.check: Check what you hold
delivery.check_table: The node reads the table back and compares every row with the ledger.
delivery.held_file: The file that you hold
delivery.check_file: Only its digest is worked out; the file is not kept.
delivery.confirm: Check and confirm receipt
delivery.checked: The data matches the ledger, and its receipt is recorded.
delivery.downloads: Downloads
delivery.address: Address
subscription.title: Continuing delivery
subscription.started: The continuing delivery has started.
subscription.last: Last delivery
subscription.state.running: Running
subscription.state.paused: Paused
subscription.state.ended: Ended
subscription.pause: Pause
subscription.resume: Resume
subscription.retry: Try now
subscription.end: End
subscription.end_confirm: End this continuing delivery? What was delivered stays.
consumption.title: Who used what
consumption.days: In the last days
consumption.deliveries: Deliveries
consumption.downloads: Downloads
consumption.calls: Calls
consumption.last: Last used
consumption.none: Nobody has been granted this data. Agencies apply for it on the entry's page.
destination.title: Destinations
destination.about: A destination is a database or a folder of your agency that shared data is delivered to. It must be on the allow-list and use TLS, SFTP or FTPS.
destination.add: Register a destination
destination.save: Test and register
destination.added: The node could write there, and the destination is registered.
destination.kind: Kind
destination.place: Place
destination.tested: Last test
destination.test: Test
destination.passed: Passed
destination.failed: Failed
destination.works: The node could write to the destination.
destination.remove_confirm: Remove this destination? What was delivered stays there.
destination.removed: The destination is removed.
destination.none: No destination is registered. Register a database or a file server of your agency to have data delivered there.
destination.server: Server
destination.server_hint: A database's user must be able to create, change and drop tables in its schema.
destination.new_database: Add a database
destination.new_files: Add a file server
destination.folder: Folder
destination.folder_hint: Under the server's root. It is made if it is not there.
