assessment.title: Assessments
assessment.export: Export XLSX
assessment.from: From
assessment.to: To
assessment.district: District
assessment.districts: By district
assessment.agencies: By agency
assessment.rank: Rank
assessment.indicators: Indicators
assessment.agency_ranking: "Agencies: {{.Indicator}}"
assessment.district_ranking: "Districts: {{.Indicator}}"
assessment.soundness_trend: Quality and reconciliation by month
assessment.flow_trend: Rows by month
assessment.collected: Rows collected
assessment.provided: Rows provided
assessment.used: Rows used
assessment.set_aside: "{{.Rows}} set aside"
assessment.use: Use and benefit of shared data
assessment.deliveries: Deliveries
assessment.calls: Interface calls
assessment.out_in: "{{.Out}} provided, {{.In}} used"
assessment.method: How the figures are worked out
assessment.about.score: The mean of the six indicators below. One with nothing to assess is left out.
assessment.about.coverage: The share of published duties and systems that had a published data entry beneath them at the period's end.
assessment.about.attached: The share of published data entries that had data at the period's end.
assessment.about.updates: The share of the update cycles that ended in the period, such as days or months, that brought a sound batch or a report of no rows.
assessment.about.reconciliation: The share of reconciled batches whose counts matched.
assessment.about.quality: The mean of the batches' quality scores.
assessment.about.replies: The share of applications, demands and objections that were answered within their working days.
benefit.title: Reported benefit
benefit.report: Report benefit
benefit.send: Report
benefit.reported: The report is on the ledger.
benefit.none: No consumer has reported what shared data achieved. A consumer reports each month on its grants.
benefit.grant: Grant
benefit.month: Month
benefit.month_hint: A second report on a month replaces the first.
benefit.consumer: Consumer
benefit.field: Field of work
benefit.account: What was achieved
benefit.account_hint: This text stays off chain.
benefit.cases: Cases handled
benefit.documents: Documents spared
benefit.visits: Visits spared
benefit.hours: Hours saved
benefit.yuan: Yuan saved
