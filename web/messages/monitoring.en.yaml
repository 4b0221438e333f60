alert.title: Alerts
alert.one: Alert
alert.open_ones: Open alerts
alert.tab.open: Open
alert.tab.mine: Assigned to me
alert.kind: Kind
alert.severity: Severity
alert.trouble: Trouble
alert.firing: Firing
alert.passed: Passed
alert.handling: Handling
alert.changed: Last change
alert.raised: Raised
alert.times: Times
alert.assignee: Assignee
alert.id: Number
alert.causes: Its causes
alert.history: What was done
alert.remark: Note
alert.done: What was done
alert.look: See what it is about
alert.by_node: The node
alert.closed_itself: The cause had passed a day before.
alert.still_firing: The trouble still lasts. If you close the alert, nobody is told again until it has passed and comes back.
alert.recorded: Recorded.
alert.none: No alert matches. New ones also come to your inbox and your webhook.
monitor.title: Monitoring
monitor.check: Check everything now
monitor.checked: Everything has been checked, and the alerts are up to date.
monitor.parts: Parts of the node
monitor.since: Since
monitor.up: Working
monitor.down: Down
monitor.calls: Calls in the last hour, by five minutes
monitor.total: "In all: {{.Calls}}"
monitor.no_calls: No application has called under a grant in the last hour.
monitor.outcome.answered: Answered
monitor.outcome.invalid: Wrong or over the limit
monitor.outcome.timed_out: Timed out
monitor.outcome.failed: Failed
monitor.outcome.refused: Unauthorised
monitor.disk: Free disk space
monitor.until: Valid until {{.Date}}
monitor.firing: Alerts that are firing
monitor.calm: Nothing is wrong just now.
monitor.thresholds: Thresholds
monitor.thresholds_hint: Set by the security administrator
monitor.saved: The thresholds are saved.
compliance.title: Compliance
compliance.report: Report
compliance.one: Compliance report {{.ID}}
compliance.monthly: Monthly compliance report {{.ID}}
compliance.make: Check now
compliance.made: The report is made.
compliance.made_at: Made
compliance.made_by: Made by
compliance.none: There is no report yet. The node makes one as each month begins, and a reviewer or the security administrator can make one at any time.
compliance.period: Period
compliance.node: Node
compliance.grants: Grants
compliance.grant: Grant
compliance.no_grants: No grant matches. Remove a filter.
compliance.counts: "{{.Grants}} checked, {{.Failed}} failed, {{.Warned}} to improve"
compliance.checks: Checks
compliance.result: Result
compliance.platform: The node itself
compliance.raised: Raised in the period
compliance.risk: Risk
compliance.risks: "Grants: {{.High}} high, {{.Medium}} medium"
compliance.impact: Impact {{.N}}
compliance.likelihood: Likelihood {{.N}}
compliance.incidents: "Incidents: {{.N}}"
compliance.digest: Digest
compliance.in_block: "Matches the ledger: block {{.Block}}, {{.Time}}"
compliance.unanchored: Not on the ledger yet. The node tries again every hour.
compliance.original: Original
compliance.receipt: Receipt
compliance.assessment: Risk assessment
compliance.assess: Assess the risk
compliance.assessed: The assessment is recorded.
compliance.assessor: Assessed by
compliance.has_assessment: Assessed
compliance.awaits: To be assessed
compliance.unassessed: The node has rated each grant below. A reviewer or the security administrator has yet to draw the conclusion.
compliance.superseded: Superseded
compliance.conclusion: Conclusion
compliance.measures: Measures
compliance.measures_hint: What will be done, by whom and when. Needed unless the risk is low and nothing failed.
