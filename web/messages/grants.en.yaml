grant.grants: Grants
grant.grant: Grant
grant.title: Grant {{.ID}}
grant.number: Number
grant.entry_code: Entry code
grant.provider: Provider
grant.consumer: Consumer
grant.items: Items
grant.items_hint: Ask only for what the scenario needs.
grant.expires: Valid until
grant.changed: Changed
grant.mode: Delivered as
grant.basis: Basis
grant.basis_hint: The law, regulation or duty that calls for the data.
grant.scenario: Scenario
grant.scenario_hint: Who will use the data, and for what. Basis and scenario stay off chain; only their digest goes on it.
grant.elsewhere: Kept on the applicant's node
grant.find: Find data to apply for
grant.new: Apply for data
grant.submit: Submit application
grant.already: "Your agency already has an application or a grant for this entry:"
grant.none: No applications or grants. To apply, open a published entry in the catalog.
grant.tab_waiting: Awaiting me
grant.tab_consumer: We applied
grant.tab_provider: We provide
grant.tile_waiting: Applications to decide
grant.tile_active: Grants we hold
grant.step_apply: Apply
grant.step_sign: Sign-off
grant.step_approve: Provider's approval
grant.step_download: Download
grant.blocked: Unavailable
grant.blocked_because: "The grant delivers nothing at present: {{.Why}}"
grant.because: "Reason: {{.Why}}"
grant.ended.refused: The application was refused.
grant.ended.revoked: The grant was revoked.
grant.ended.withdrawn: The applicant withdrew.
grant.ended.expired: The term has ended. Apply again to go on using the data.
grant.asked_until: "(asked: {{.Date}})"
grant.not_granted: Asked for, but not granted
grant.decide: Your decision
grant.approved_items: Items to grant
grant.shorter: Shorten the term to
grant.shorter_hint: Leave empty to grant the term that was asked for.
grant.opinion: Comment
grant.opinion_hint: A refusal needs its reasons.
grant.history: History
grant.event.apply: Apply
grant.event.reassign: Handed over to another agency
grant.end_warning: This cannot be undone. No more data leaves under the grant, not even a file that is already prepared.
grant.confirm.withdraw: Withdraw now
grant.confirm.revoke: Revoke now
grant.done.apply: The application is filed. Your agency's approver signs it off next.
grant.done.sign: Signed off and sent to the provider.
grant.done.approve: Approved. The applicant can now download the data.
grant.done.refuse: The application is refused.
grant.done.withdraw: Withdrawn.
grant.done.revoke: The grant is revoked.
delivery.deliveries: Deliveries
delivery.delivery: Delivery
delivery.title: Delivery {{.ID}}
delivery.none: Nothing has been delivered.
delivery.by: Requested by
delivery.get: Get the data
delivery.request: Download data
delivery.save: Save the file
delivery.to_grant: Go to the grant
delivery.format: Format
delivery.format_hint: The file holds the current data of the granted items, and is recorded on the ledger. Excel takes at most 1,048,575 rows.
delivery.formats.xlsx: Excel
delivery.formats.csv: CSV
delivery.formats.jsonl: JSON Lines
delivery.formats.parquet: Parquet
delivery.state.preparing: Preparing
delivery.state.failed: Failed
delivery.state.ready: Delivered
delivery.state.expired: Delivered; file removed
delivery.state.recorded: Delivered by another node
delivery.wait: The data is being checked against the ledger and written to a file. You may leave this page and come back.
delivery.refused: "No data was delivered: {{.Why}}"
delivery.offered: The data matches the ledger and the delivery is recorded. The file can be saved until {{.Time}}.
delivery.record: On the ledger
delivery.rows: Rows
delivery.size: Size
delivery.version: Entry version
delivery.batches: Source batches
delivery.block: Block
delivery.transaction: Transaction
delivery.digest: File digest
delivery.row_root: Row root
delivery.seed: Salt seed
delivery.seed_hint: Not on the ledger. With it, the row root can be worked out from the file.
