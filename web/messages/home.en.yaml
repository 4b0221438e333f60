home.title: Home
home.duty.cataloger: Catalog, collect and apply for data
home.duty.approver: Sign off your agency's entries and sharing
home.duty.reviewer: Review and publish this node's entries
home.duty.sysadmin: Keep this node's agencies and accounts
home.duty.secadmin: Watch over this node's accounts
home.duty.auditor: Trace and verify the chain's records
home.search: Find entries
home.see_all: See all
home.latest: Just published
home.published: Published entries
home.providers: Largest providers
home.setup: Open this node for work
home.continue: Continue
home.setup_administrator: Administrator
home.setup_agencies: Add agencies
home.setup_cataloger: Invite a cataloger
home.setup_approver: Invite an approver
home.setup_reviewer: Invite a reviewer
home.setup_about: "Publishing takes three people: a cataloger drafts, the agency's approver signs off, and a reviewer verifies. Agencies and accounts can be imported from a spreadsheet."
inbox.title: Notices
inbox.unread: Unread
inbox.read_all: Mark all as read
inbox.empty: No notices. You are told here of returns, decisions, and changes to data that you use.
home.days: last {{.Days}} days
home.collected: Rows collected
home.shared: Deliveries and calls
home.provided: Provided
home.received: Received
home.nothing_collected: No rows came in these days. A cataloger collects them with a task on a published data entry.
home.nothing_shared: Nothing was shared in these days. Sharing starts with an application on a published entry.
home.by_role: Accounts by role
home.by_state: Accounts by state
home.accounts: Accounts
home.agencies: Agencies
home.unanswered: Findings unanswered
home.no_alerts: No alert is open. New ones also come to your inbox and your webhook.
