todo.title: To do
todo.overdue: Overdue
todo.node: Whole node
todo.kind: Kind of work
todo.what: What
todo.whose: Waits for
todo.since: Since
todo.due: Deadline
todo.late: Overdue
todo.last_day: Last day
todo.days_left:
  one: "{{.Count}} working day left"
  other: "{{.Count}} working days left"
todo.provisional: Provisional
todo.provisional_about: The calendar lacks this year's holidays, so the date may move.
todo.handle: Open
todo.finish: Mark done
todo.finished: Marked done.
todo.extend: Add {{.Days}} working days
todo.extended: The deadline is extended.
todo.none: Nothing waits for you. Work that has a deadline is listed here, the most urgent first.
webhook.title: Webhook
webhook.about: Your notices, new to-dos and reminders can also be posted to another system, such as your office's messenger. Each call is signed.
webhook.url: Address
webhook.url_hint: The system administrator must have put its host on the allow-list.
webhook.replace: Save, with a new secret
webhook.made: Saved. Give this secret to the receiving system, to check signatures with. It is not shown again.
webhook.last: Last call
webhook.never: None yet.
webhook.received: Received
webhook.test: Send a test
webhook.works: The test message was received.
webhook.delete_confirm: Stop posting to this address?
webhook.deleted: The webhook is removed.
calendar.title: Working days
calendar.edited: edited by {{.Who}} on {{.When}}
calendar.missing_tag: Missing
calendar.missing: The holidays of {{.Year}} are missing. Until they are entered, Monday to Friday count, and deadlines in that year are marked provisional.
calendar.is_provisional: This year is provisional, and so are the deadlines in it.
calendar.rest: Day off
calendar.makeup: Make-up working day
calendar.day.mon: Mo
calendar.day.tue: Tu
calendar.day.wed: We
calendar.day.thu: Th
calendar.day.fri: Fr
calendar.day.sat: Sa
calendar.day.sun: Su
calendar.edit: Holidays
calendar.source: Notice that it follows
calendar.name: Holiday
calendar.from: First day off
calendar.to: Last day off
calendar.workdays: Make-up days, as 2030-09-29, 2030-10-12
calendar.provisional: The official notice is not out yet
calendar.save_hint: Open deadlines are counted again.
calendar.saved: The calendar is saved.
calendar.reset: Undo this node's edits
calendar.reset_confirm: Go back to the year as the product supplies it, or to none?
