app.name: Catalog Chain
app.purpose: Catalog, collect, share and audit public data
app.skip: Skip to the content
app.navigation: Main navigation
app.breadcrumbs: Breadcrumbs
app.account: Password and tokens
app.sign_out: Sign out
app.confirm: Are you sure?
nav.catalog: Catalog
nav.audit: Audit
nav.admin: Administration
role.cataloger: Cataloger
role.approver: Approver
role.reviewer: Reviewer
role.sysadmin: System administrator
role.secadmin: Security administrator
role.auditor: Auditor
role.worker: System
role.application: Application
action.cancel: Cancel
action.save: Save
action.edit: Edit
action.view: View
action.delete: Delete
action.search: Search
action.reset: Reset
action.copy: Copy
action.back: Back
action.download: Download
action.upload: Upload
action.more: More
common.name: Name
common.agency: Agency
common.entry: Entry
common.state: State
common.time: Time
common.actions: Actions
common.reason: Reason
common.file: File
common.all: All
common.true: "Yes"
common.false: "No"
form.choose: Choose…
form.refused: Nothing was changed. Correct the marked fields and send the form again.
pager.pages: Pages
pager.total: "{{.Total}} in all"
pager.size: "{{.Size}} per page"
pager.previous: Previous page
pager.next: Next page
table.select_all: Select every row on this page
table.select_row: Select
table.selected: "Selected:"
error.400: The request cannot be read
error.401: Sign in first
error.403: Not allowed
error.404: Not found
error.409: Not possible now
error.413: Too large
error.422: The input is not valid
error.429: Too many requests
error.500: Server error
error.503: Not available now
error.home: Go to the home page
form.problem: "{{.Place}}: {{.Text}}"
session.ended: Sign in again
session.kept: "Your session has ended, or the server cannot be reached. What you typed is still here: sign in with the same account in a new tab, then come back and send it again."
session.sign_in: Sign in in a new tab
nav.collection: Collection
nav.sharing: Sharing
nav.network: Connections
nav.oversight: Oversight
app.working: Working… Keep this page open.
filter.no_match: Nothing matches. Try fewer words, or remove a filter.
filter.clear: Clear the filters
error.refused: Refused
pager.go: Go to page
finder.search: Type part of a name
finder.none: No such choice. Try fewer words.
finder.entry: Name, pinyin or code
error.unproven: Not authenticated
