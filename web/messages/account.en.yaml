signin.title: Sign in
signin.forgotten: Forgotten your password? Ask a system administrator for a new link.
signin.signed_out: You have signed out.
signin.choose_password: Choose your password
signin.first_administrator: Create the system administrator
signin.first_administrator_hint: This account sets up agencies and invites everyone else.
signin.accept: Save and sign in
signin.welcome: Welcome, {{.Name}}. Your password is set.
account.title: My account
account.username: Username
account.name: Display name
account.password: Password
account.current_password: Current password
account.new_password: New password
account.repeat_password: New password again
account.password_rule: 10 or more characters of three kinds (capitals, small letters, digits, others), or 16 or more of any kind.
account.password_hint: Changing your password signs you out everywhere. Your tokens keep working.
account.change_password: Change password
account.password_changed: Your password has changed. Sign in with the new one.
account.tokens: API tokens
account.new_token: New token
account.create_token: Create
account.token_label: Purpose
account.token_days: Days it lasts
account.token_used: Last used
account.token_expires: Expires
account.created: Created
account.token_made: "Copy the token now: it is not shown again. For the command line, put it in CATALOGCHAIN_TOKEN and set CATALOGCHAIN_URL to {{.URL}}."
account.no_tokens: You have no tokens. Create one to use the command line or the API with your own role.
account.revoke: Revoke
account.revoke_confirm: Programs that use this token stop working at once.
account.token_revoked: The token is revoked.
account.events: Activity
account.event: Event
account.actor: By
account.detail: Detail
account.event.created: Created
account.event.changed: Changed
account.event.disabled: Disabled
account.event.enabled: Enabled
account.event.reset: Password reset
account.event.recovered: Recovered offline
account.event.password_set: Password set
account.event.signed_in: Signed in
account.event.sign_in_failed: Sign-in failed
account.event.token_created: Token created
account.event.token_revoked: Token revoked
