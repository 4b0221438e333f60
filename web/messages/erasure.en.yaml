event.kind.erasure: Erasure
erasure.erasures: Erasure
erasure.title: Erasure {{.ID}}
erasure.new: Ask for an erasure
erasure.about: The rows go from every batch, original, index, queue, prepared file, other node's copy and thematic entry. A second person must approve. The ledger records the act, and not whom it was about.
erasure.none: No erasure has been asked for. Ask for one when a person's rows must be deleted.
erasure.no_entry: No published data entry has this code.
erasure.next: Next
erasure.send: Send for approval
erasure.confirm: Confirm
erasure.number: Number
erasure.ground: Ground
erasure.item: Item that names the person
erasure.values: Values
erasure.values_hint: One a line. They are deleted when the erasure ends.
erasure.reason: Basis
erasure.reason_hint: This is kept, so cite the request's or the order's number rather than a name.
erasure.refusal: Reason for rejection
erasure.allow_later: Take rows with these values that arrive afterwards
erasure.matches: Stored rows to be erased
erasure.rows: Rows erased
erasure.erased_rows: "Erased: {{.Rows}}"
erasure.later: Rows that arrive later
erasure.barred: Erased as they come
erasure.nodes: Other nodes
erasure.cleared: Copies deleted
erasure.not_cleared: Not confirmed yet
erasure.requested: The request awaits approval.
erasure.recorded: The step is taken.
erasure.step.approve: Approve
erasure.step.reject: Reject
erasure.step.withdraw: Withdraw
erasure.step.lift: Take these values again
erasure.effect.approve: The rows are erased at once, with the original files that hold them. This cannot be undone.
erasure.effect.reject: Nothing is erased, and the named values are forgotten.
erasure.effect.withdraw: Nothing is erased, and the named values are forgotten.
erasure.effect.lift: Rows with these values are collected again from now on, including any that still stand in the source.
erasure.event.request: Requested
erasure.event.approve: Approved
erasure.event.reject: Rejected
erasure.event.withdraw: Withdrawn
erasure.event.erase: Rows erased
erasure.event.finish: Finished
erasure.event.clear: Copies deleted
retention.title: Clean-up at source
retention.about: Once a day the node deletes, on the front machine, the rows and files that were collected long enough ago and still equal what the lake holds.
retention.keep_days: Days to keep
retention.keep_days_hint: Leave it empty to switch clean-up off.
retention.on: After {{.Days}} days
retention.off: "Off"
retention.saved: The clean-up is set.
retention.cleaned: Deleted
retention.left: Left, as not what was collected
run.trigger.clean: Clean the front machine
run.trigger.settle: Preparation for an erasure
