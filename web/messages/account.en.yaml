signin.title: Sign in
signin.forgotten: Forgotten your password, or lost your phone and recovery codes? Ask a system administrator for a new link.
signin.signed_out: You have signed out.
signin.choose_password: Choose your password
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
signin.first.sysadmin: Create the system administrator
signin.first.secadmin: Create the security administrator
signin.first_hint.sysadmin: This account sets up agencies and invites everyone else.
signin.first_hint.secadmin: This account approves everyone whom the system administrator invites, so it must be another person's.
signin.expires_soon:
  one: Your password expires within a day. Change it under My account.
  other: Your password expires within {{.Count}} days. Change it under My account.
account.password_least: The security policy asks for {{.Count}} or more characters.
account.password_expires: The present one expires at {{.Time}}.
account.password_at: Password set
account.seen: Last used
account.token_scopes: Scopes
account.scopes_hint: Within your role. Reading shows no rows; rows and files need Data.
account.scope.read: Read
account.scope.write: Write
account.scope.data: Data
account.scope.account: Accounts and keys
account.scope.metrics: Metrics
account.event.code_failed: Right password, wrong code
account.event.approved: Approved
account.event.unused: Disabled after unused days
account.event.factor_set: Authenticator set up
account.event.factor_removed: Authenticator removed
account.event.recovery_used: Recovery code used
account.event.recovery_renewed: Recovery codes replaced
account.event.sso_connected: Connected to single sign-on
account.event.sso_disconnected: Disconnected from single sign-on
factor.title: Second factor
factor.authenticator: Authenticator
factor.about: With an authenticator app on your phone, a stolen password is not enough to sign in.
factor.code: Code
factor.code_hint: From your authenticator app, if you have one. A recovery code also works.
factor.key_code: Code that the app now shows
factor.qr: QR code of the key
factor.scan: "Scan this with an authenticator app (TOTP), or type the key:"
factor.on: Set up
factor.set: Set up
factor.replace: Change phone
factor.remove: Remove
factor.removed: The authenticator is removed.
factor.renew: New recovery codes
factor.left:
  one: "{{.Count}} recovery code is left."
  other: "{{.Count}} recovery codes are left."
factor.recovery_codes: Your recovery codes
factor.recovery_about: "Keep these apart from your phone: they are not shown again. Each works once in place of a code, and also when the account is locked."
factor.kept_them: I have kept them
approval.title: Accounts to approve
approval.about: An account waits here after its link is used, its role or agency changes, or it is enabled again. Reach its holder yourself, not through the system administrator, and compare the check code that they were shown. If it differs, disable the account.
approval.waits: "A security administrator must approve your account before you can sign in. Tell them this check code:"
approval.check: Check code
approval.approve: Approve
approval.confirm: Has each holder told you the same check code, and should they have this role?
approval.done:
  one: "{{.Count}} account is approved."
  other: "{{.Count}} accounts are approved."
approval.none: No account waits for approval.
sso.title: Single sign-on
sso.sign_in: Use single sign-on
sso.connect: You are {{.Name}} at the sign-on provider. Sign in to your account here once to connect the two.
sso.known: Signing in as {{.Name}}.
sso.connected: Connected
sso.how: To connect this account, sign out and choose “Use single sign-on”.
sso.disconnect: Disconnect
sso.disconnect_confirm: You will need your password to sign in.
sso.disconnected: Single sign-on is disconnected.
