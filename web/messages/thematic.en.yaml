field.derivation: Thematic definition
event.kind.benefit: Benefit
thematic.title: Thematic entries
thematic.tab: Derivation
thematic.new: Define a thematic entry
thematic.edit: Change the definition
thematic.none: No entry is derived from others yet. A cataloger defines one from entries that the agency owns or has been granted.
thematic.unrelated: This entry is not derived from others, and none is derived from it.
thematic.standing: Data
thematic.data.current: Current
thematic.data.behind: Refresh due
thematic.data.empty: No data yet
thematic.data.outdated: Held back
thematic.data.stopped: Stopped
thematic.data.unpublished: Not published
thematic.about.current: The data matches its sources.
thematic.about.behind: A source has changed. The data is shared as it is until the next refresh.
thematic.about.empty: The first refresh starts once every source has data.
thematic.about.outdated: The definition, a grant's terms or a source batch has changed, so nothing is shared until the next refresh.
thematic.about.stopped: A source can no longer be used, so the entry is neither refreshed nor shared.
thematic.about.unpublished: It is refreshed only while it is published.
thematic.last: "Batch {{.Number}} was derived at {{.Time}} (rows: {{.Rows}})."
thematic.proposed: Version {{.Version}}, shown below, is not published yet.
thematic.rows: Rows
thematic.refreshed: Refreshed
thematic.refresh: Refresh now
thematic.runs: Refreshes and data
thematic.upstream: Derived from
thematic.downstream: Derived into
thematic.batches.from: Each batch's source batches
thematic.batches.into: Batches derived from it
thematic.batch: Derived batch
thematic.source_batch: Source batch
thematic.read: Read from
thematic.span: Batches {{.First}} to {{.Last}}
thematic.withdrawn: Withdrawn
thematic.no_batches: No batch has been derived.
thematic.version: Version {{.Version}}
thematic.grant: Grant
thematic.grant_hint: Leave it empty for the latest grant in force. Your agency's own entries need none.
thematic.own: The agency's own
thematic.conditions: Selection and join
thematic.mask: Mask
thematic.all_rows: All rows
thematic.source: Source {{.Letter}}
thematic.entry_hint: One of your agency's entries, or one that it has a grant on.
thematic.load: List its items
thematic.take: Take all its items
thematic.remove: Remove
thematic.add_source: Join another source
thematic.join: Join
thematic.match_item: Its item
thematic.match_equals: Equals the earlier source's item
thematic.where: Conditions
thematic.where_hint: "One a line; a row must meet them all. Write an item, then =, !=, <, <=, >, >=, starts, empty or filled, then values: 区划代码 starts 310104,310105"
thematic.items: Items
thematic.items_hint: If any item has a function, the others form the groups.
thematic.more_items: More rows
thematic.from: Origin
thematic.function: Function
thematic.as_is: None
thematic.name: Item
thematic.same_name: As its origin
thematic.having: Conditions on the result
thematic.having_hint: "Written as above, with the names of the items here: 企业数 >= 10"
thematic.description: Description
thematic.description_hint: The rest starts from the sources, and is edited like any entry's.
thematic.preview: Preview
thematic.preview_about: Sensitive items are masked here, and each preview is logged.
thematic.partial: Only the first {{.Rows}} rows of source A were read, so figures are too small and rows may be missing.
thematic.no_rows: The definition gives no rows.
thematic.more_rows: There are more rows.
thematic.save: Save the draft
thematic.follows: When its sources change
