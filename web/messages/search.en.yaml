search.title: Find entries
search.placeholder: Name, abstract, item, provider or code; pinyin and initials work too
search.go: Search
search.export: Export
search.filters: Filters
search.remove_filter: Remove this filter
search.clear_filters: Clear all
search.more: "{{.Count}} more…"
search.found:
  one: "{{.Total}} entry"
  other: "{{.Total}} entries"
search.matched_items: Matching items and tags
search.nothing: Nothing matches. Try fewer words, or remove a filter.
search.empty: No entry has been published yet. Entries appear here once they pass review.
search.empty_for_drafter: The catalog is empty. Create an entry, or import a spreadsheet of them.
facet.state: State
facet.agency: Provider
facet.category: Category
facet.sharing: Sharing
facet.opening: Opening
facet.grade: Grade
facet.tag: Tag
past.title: Catalog by date
past.date: As of
past.placeholder: Part of a name
past.explanation: What was published at the end of {{.Date}}, China Standard Time. Each name opens the version in force then.
past.empty: Nothing that matches was published on that date. Choose a later date, or remove a filter.
