apps.title: Applications and keys
apps.applications: Applications
apps.keys: Encryption keys
apps.new: Register an application
apps.none: No application yet. A program needs one to read under a grant or to push data.
apps.id: ID
apps.purpose: Purpose
apps.created_at: Registered
apps.created: The application is registered.
apps.saved: The application is saved.
apps.disabled.false: Enabled
apps.disabled.true: Disabled
apps.disable: Disable
apps.disable_confirm: All its credentials stop working at once. Disable it?
apps.was_disabled: The application is disabled.
apps.enable: Enable
apps.was_enabled: The application is enabled.
apps.credentials: Credentials
apps.no_credentials: No credential yet. Issue one, and the application signs its calls with it.
apps.issue: Issue a credential
apps.issued: "This is the secret of the credential {{.ID}}. Copy it now: it is not shown again."
apps.issued_by: Issued by
apps.use: Use
apps.use_hint: A credential reads under one grant, or else pushes data. A grant is listed once its request names this application.
apps.pushes: Pushing data
apps.reads: Grant {{.Grant}}
apps.state.working: Working
apps.state.overlapping: Replaced, still working
apps.state.expired: Expired
apps.state.revoked: Revoked
apps.rotate: Rotate
apps.rotate_title: Rotate the credential {{.ID}}
apps.overlap: Overlap in hours
apps.overlap_hint: The old credential goes on working this long, while you put the new one in place.
apps.revoke_confirm: The credential stops working at once. Revoke it?
apps.was_revoked: The credential is revoked.
apps.keys_about: Sensitive items that leave unmasked in a file or a table are encrypted to the agency's key in use. The private key stays with the agency.
apps.no_keys: No key has been lodged. Your agency's approver lodges one, so that files can be encrypted to it.
apps.lodge: Lodge a key
apps.lodged: The key is lodged, and is used from now on.
apps.lodged_at: Lodged
apps.fingerprint: Fingerprint
apps.public_key: Public key
apps.public_key_hint: It starts with age1. Make a pair with "catalogchain key new -o FILE" or age-keygen, and keep the file.
apps.in_use: In use
apps.retired: Retired {{.Time}}
apps.retire: Retire
apps.retire_confirm: Deliveries that need a key stop until another is lodged. Retire it?
apps.was_retired: The key is retired.
