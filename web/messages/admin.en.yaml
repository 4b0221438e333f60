admin.saved: Saved.
admin.disable: Disable
admin.enable: Enable
admin.disabled: "{{.Name}} is disabled."
admin.enabled: "{{.Name}} is enabled."
admin.import: Import
admin.import_now: Import
admin.imported: "Imported: {{.Created}} new, {{.Updated}} changed, {{.Unchanged}} unchanged."
admin.node: Node
admin.keeper: Kept by
admin.code: Code
admin.name_placeholder: Part of a name
admin.name_fixed: Entries cite this name, so it cannot change once it is saved.
admin.retired.true: Retired
admin.retired.false: In use
accounts.title: Accounts
accounts.role: Role
accounts.role_hint: An account has one role, so that nobody approves their own work.
accounts.id: Id on the chain
accounts.placeholder: Username or name
accounts.invite: Invite
accounts.create: Create the link
accounts.invite_again: New invitation
accounts.reset: Reset password
accounts.unlock: Unlock
accounts.reset_confirm: The password, authenticator, sessions, tokens and earlier links of {{.Name}} stop working at once. You get a new link to pass on.
accounts.disable_confirm: "{{.Name}} is signed out at once, and their tokens and links end. Their work stays."
accounts.links:
  one: Link for choosing a password
  other: Links for choosing a password
accounts.links_about: "Send each link to its holder now: it is not shown again. It works once, until {{.Time}}."
accounts.copy_all: Copy all
accounts.import_hint: A CSV or Excel file with the columns username, name, role and agency. If any row is wrong, nothing is imported.
accounts.state.active: Active
accounts.state.invited: Invited
accounts.state.locked: Locked
accounts.state.disabled: Disabled
agencies.title: Agencies
agencies.new: New agency
agencies.id: Agency code
agencies.name: Name
agencies.credit_code: Social credit code
agencies.entries: Entries
agencies.see_accounts: Its accounts
agencies.placeholder: Name or code
agencies.empty: There are no agencies yet. Create one, or import a list; then invite each one's cataloger and approver.
agencies.created: "{{.Name}} is registered on the chain as {{.ID}}."
agencies.import_hint: A CSV or Excel file with the column name, and credit_code if you have it. If any row is wrong, nothing is imported.
agencies.disable_confirm: The people of {{.Name}} can no longer work, and its grants deliver nothing. What it has published stays readable.
agencies.merge: Merge into another
agencies.merge_now: Merge for good
agencies.into: Merged into
agencies.merge_about: This cannot be undone. All entries, tasks and grants of {{.Name}} move and keep their codes. Its accounts stop working until a system administrator moves them too.
agencies.merged: "{{.Name}} is now part of {{.Into}}."
agencies.state.active: Active
agencies.state.disabled: Disabled
agencies.state.merged: Merged
categories.title: Categories
categories.new: New category
categories.entries: Entries
categories.add_below: Add below
categories.name_hint: Separate levels with “/”. Entries cite this name, so it cannot change once it is saved.
categories.retire: "Retired: nothing more can be published under it"
codelists.title: Code lists
codelists.new: New code list
codelists.size: Values
codelists.values: Values
codelists.label: Meaning
codelists.placeholder: Code or meaning
codelists.empty: There are no code lists yet. Create one, such as districts, for items to take their values from.
codelists.retire: "Retired: nothing more can be published with it"
codelists.lines_hint: "One on each line: the code, a space, then its meaning. Two columns pasted from a spreadsheet work too."
codelists.file: Or take the values from a file
codelists.file_hint: A CSV or Excel file with the columns code and label. It replaces the values above.
accounts.state.pending: Awaiting approval
