backup.title: Backups
backup.start: Back up now
backup.started: The backup has started. The node goes on working meanwhile.
backup.last: The last backup is from {{.Time}} and holds {{.Size}}.
backup.never: This node has no backup. If its disk is lost, so are its keys, accounts and data.
backup.no_plan: This server makes no backups by itself. For one each day, its operator sets backup-dir and backup-key in the config file.
backup.about: An archive holds all the node's data, so no account can download one. Its operator restores it on the server, with the private key and catalogchain restore.
backup.none: Backups are listed here, those made by the command catalogchain backup too.
backup.schedule: Schedule
backup.daily: Every day at {{.Hour}}:00
backup.kept: Kept for
backup.days:
  one: "{{.Count}} day"
  other: "{{.Count}} days"
backup.for_ever: Ever
backup.holds: Holds
backup.whole: The whole node
backup.without_lake: All but the lake
backup.folder: Folder
backup.keys: Encrypted to
backup.size: Data
backup.file: File
backup.digest: SHA-256
backup.piped: Standard output
backup.state.running: Running
backup.state.done: Done
backup.state.failed: Failed
backup.origin.schedule: Schedule
backup.origin.request: Administrator
backup.origin.command: Command line
