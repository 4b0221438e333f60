partner.title: Partner platforms
partner.about: "Platforms that are not on the chain, such as the national one. An agency stands for each: their entries and applications are that agency's."
partner.none: No platform is connected. A reviewer connects one to exchange catalogs with it.
partner.add: Connect a platform
partner.agency: The agency that stands for it
partner.format: Format
partner.url: Address
partner.url_hint: Leave it empty to exchange by file
partner.by_file: By file
partner.token: Token
partner.token_hint: If empty, the one for the same address stays
partner.every: Minutes between exchanges
partner.tag: Offer only entries with this tag
partner.app: Its application, for interface grants
partner.send: Post our catalog to it
partner.publish: Publish its entries without review
partner.ca: Certificate authority (PEM)
partner.fields: Places of fields
partner.fields_hint: One to a line, as in name = base/title
partner.values: Spellings of values
partner.values_hint: As in sharing.conditional = 2
partner.defaults: Defaults
partner.defaults_hint: As in grade = general-2
partner.synced: Last exchange
partner.failed: Failed
partner.settings: Settings
partner.export: Export our catalog
partner.since: Cursor of the last document; empty for everything
partner.import: Import its catalog
partner.sync: Exchange now
partner.entries: Its entries
partner.applications: Relayed applications
partner.nothing: Nothing yet.
partner.direction: Direction
partner.inbound: From it
partner.outbound: To it
partner.outside_id: Its id there
partner.there: State there
partner.withdrawn: Withdrawn
partner.in_step: In step
partner.saved: The settings are saved.
partner.taken: Changed {{.Changed}}, withdrawn {{.Withdrawn}}, already here {{.Returned}}, with problems {{.Pending}}.
