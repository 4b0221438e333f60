probe.title: Probes
probe.none: No database yet. Add one, and its tables become draft entries.
probe.add: Add a source
probe.edit: Edit the source
probe.add_about: The host must be on the system administrator's allow-list. The user and password are stored encrypted and never shown again.
probe.source: Source
probe.address: Address
probe.kind_label: Kind
probe.kind.postgresql: PostgreSQL
probe.kind.mysql: MySQL or MariaDB
probe.host: Host
probe.port: Port
probe.port_hint: 5432 or 3306 if empty
probe.database: Database
probe.schema: Schema
probe.schema_hint: public if empty
probe.user: Database user
probe.user_hint: One that may only read is enough
probe.password: Database password
probe.credentials_kept: Leave both empty to keep them, unless the server or the encryption changes
probe.tls_label: Encryption
probe.tls.verify: TLS, certificate checked
probe.tls.encrypt: TLS, certificate not checked
probe.tls.none: None
probe.ca: Certificate authority
probe.ca_hint: In PEM form. If empty, those that the system trusts
probe.schedule: Check for drift
probe.connect: Connect and save
probe.saved: The source is saved.
probe.deleted: The source and its credentials are deleted.
probe.delete_confirm: Delete the source and its credentials? Its entries stay, and are no longer checked against it.
probe.tables: Tables
probe.linked: With an entry
probe.read_at: Last read
probe.sound: No drift
probe.drifted: "Drifted: {{.Tables}}"
probe.unread: Cannot be read
probe.failure: "The last reading failed: {{.Reason}}. The tables below are from the one before."
probe.check: Check now
probe.checked: "Tables read: {{.Tables}}. Differing from their entries: {{.Drifted}}."
probe.table: Table
probe.view: View
probe.columns: Columns
probe.differences: Differences from the entry
probe.no_tables: No such tables. Remove a filter, or check the database again.
probe.link: Link to an entry
probe.link_about: The table is then checked against an entry that was written or imported by hand. Nothing in the entry changes.
probe.unlink: Unlink
probe.unlink_confirm: Stop checking this table against its entry?
probe.link_saved: The link is saved.
probe.draft: Draft
probe.draft_all: Draft every table
probe.draft_selected: Draft the selected
probe.draft_about: A table without an entry gets a draft, and one that has drifted a revision. What people have written stays.
probe.system: System it belongs to
probe.grade: Grade of other items
probe.grade_hint: For items with no sign of personal information. Ungraded items count as sensitive
probe.preview: Preview
probe.preview_about: Nothing has been written yet.
probe.report: Drafts
probe.report_about: "Grades are suggestions: review them, complete the drafts and submit them."
probe.counts: "{{.Created}} new, {{.Updated}} revised, {{.Unchanged}} unchanged, {{.Rejected}} rejected"
probe.to_drafts: Go to the drafts
probe.from: Table or file
probe.outcome.created: New
probe.outcome.updated: Revised
probe.outcome.unchanged: Unchanged
probe.outcome.rejected: Rejected
probe.suggestions: Personal information found, and problems
probe.evidence.name: by its name
probe.evidence.comment: by its comment
probe.evidence.values: by sampled values
probe.unsampled: Its rows could not be read, so only names and comments were used.
probe.from_sample: From a sample file
probe.sample_about: A CSV, XLSX or XLS file of up to {{.Size}} MB. Its headings become items, and its values suggest their types and grades. The file is not kept.
probe.name_hint: The file's name if empty
probe.code_hint: Only to revise an entry that exists
probe.sheet: Sheet
probe.sheet_hint: Needed if the workbook has several
probe.kind.opengauss: openGauss
probe.kind.kingbase: KingbaseES
probe.kind.tidb: TiDB
probe.kind.oceanbase: OceanBase (MySQL mode)
