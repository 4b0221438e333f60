grant.grants: Grants
grant.grant: Grant
grant.title: Grant {{.ID}}
grant.number: Number
grant.provider: Provider
grant.consumer: Consumer
grant.items: Items
grant.items_hint: Ask only for what the scenario needs. A sensitive item stays masked unless its provider agrees otherwise.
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
grant.step_sign: Applicant's sign-off
grant.step_approve: Provider's approval
grant.step_download: Delivery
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
grant.shorter: Shorten the term to
grant.shorter_hint: Leave empty to keep the term.
grant.opinion: Comment
grant.opinion_hint: "A refusal needs its reasons. To ask for what is missing, list it all, one thing a line: a provider may ask only once."
grant.history: History
grant.event.apply: Apply
grant.event.reassign: Handed over to another agency
grant.confirm.withdraw: Withdraw now
grant.confirm.revoke: Revoke now
grant.done.apply: The application is filed. Your agency's approver signs it off next.
grant.done.sign: Signed off and sent to the provider.
grant.done.approve: Approved.
grant.done.refuse: The application is refused.
grant.done.withdraw: Withdrawn.
grant.done.revoke: The grant is revoked.
delivery.deliveries: Deliveries
delivery.delivery: Delivery
delivery.title: Delivery {{.ID}}
delivery.none: Nothing has been delivered. The consumer asks for data on the page of an active grant.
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
delivery.wait: The data is being checked against the ledger and delivered. You may leave this page and come back.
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
grant.decide_hint: You can give less than was asked for, and you decide what is masked.
grant.block: Block
grant.purpose: Purpose and way of use
grant.request_title: "{{.Kind}} {{.ID}}"
grant.amends: About the grant
grant.amendments: Renewals and changes
grant.why: Why
grant.ask_renew: Ask to renew
grant.ask_change: Ask for a change
grant.renew_about: A renewal is signed off and approved like an application, and must be approved before the grant expires.
grant.again: Apply afresh
grant.complete: Complete the application
grant.missing: "The application was returned. This is all that it lacks:"
grant.rectify_by: Put right by
grant.restrict_about: You can narrow the grant, and change its masks and your own row filter. It takes effect at once, also on deliveries under way.
grant.ended.suspended: The grant is suspended, and delivers nothing until it is resumed.
grant.ended.effected: The request was approved, and the grant now follows it.
grant.event.file: File the demand
grant.event.renew: Renewed
grant.event.change: Changed
grant.about.extend: You get ten more working days, once. The applicant is told.
grant.about.dispute: The reviewer of the provider's node looks at the refusal, and upholds it or sends it back.
grant.about.remand: The provider must decide again, within a new deadline.
grant.about.uphold: The refusal becomes final.
grant.about.suspend: Data stops at once, also in deliveries under way, until the grant is resumed.
grant.about.resume: Data flows again, on the same terms.
grant.about.withdraw: This cannot be undone. No more data leaves under it, not even a file that is already prepared.
grant.about.revoke: This cannot be undone. No more data leaves under the grant, not even a file that is already prepared.
grant.confirm.extend: Extend now
grant.confirm.dispute: Send to the reviewer
grant.confirm.remand: Send back now
grant.confirm.uphold: Uphold now
grant.confirm.suspend: Suspend now
grant.confirm.resume: Resume now
grant.done.return: Returned with your list.
grant.done.extend: The time to reply is extended.
grant.done.resubmit: Resubmitted. Your agency's approver signs it off next.
grant.done.dispute: Sent to the reviewer.
grant.done.remand: Sent back to the provider.
grant.done.uphold: The refusal stands.
grant.done.restrict: The new terms are in force.
grant.done.suspend: The grant is suspended.
grant.done.resume: The grant is resumed.
terms.title: Terms
terms.app: Calling application
terms.no_app: None
terms.app_hint: Needed for the interface and queue modes. Register it under Applications first.
terms.environment: Environment
terms.environment_hint: Development gets sensitive items only masked.
terms.roles: Who may use it
terms.mask: Masking
terms.masked: masked
terms.clear: In clear
terms.wish: "Asked for:"
terms.not_offered: Cannot be granted
terms.rows: Rows
terms.rows_hint: Leave empty for all rows. A row must meet every condition.
terms.all_rows: All
terms.where_item: Item
terms.where_op: Comparison
terms.where_values: Values
terms.where_values_hint: Separate several with commas
terms.imposed: Provider's row filter
terms.imposed_hint: Your conditions hold besides the applicant's. One on a masked or ungranted item is not shown to the applicant.
terms.withheld: The provider limits the rows by a condition that is not shown.
terms.elsewhere: The row filter or the allow-list is kept on another node.
terms.limits: Users and limits
terms.more: Limit rows, users, quota and addresses; set watermarks
terms.daily_calls: Calls a day
terms.daily_rows: Rows a day
terms.rate: Calls a second
terms.unlimited: No limit
terms.used: "({{.Used}} used today)"
terms.addresses: IP allow-list
terms.addresses_hint: Addresses or networks, such as 10.20.3.7 or 10.20.0.0/16, one a line. Empty admits any.
grant.sample: Synthetic sample
grant.sample_about: These rows are made up from the catalog, so that a programmer can start before approval. They have the items' types and masks, and no real data.
terms.in_force: Terms in force now
grant.interface: Interface
grant.topic: Topic
grant.refusal_hint: A refusal needs its reasons.
terms.onward: Onward use
terms.onward_yes: Through thematic entries
terms.onward_no: Not allowed
terms.onward_choice: The data may go into thematic entries, and so on to third parties
terms.onward_hint: This needs the provider's consent, which it can take back.
terms.onward_wish: The applicant asks for this.
grant.to_decision: Decide
