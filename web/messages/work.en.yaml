work.drafting: Our entries
work.signing: Sign-off
work.reviewing: Review
work.returned: Entries returned
work.drafts: Drafts
work.to_sign: Entries to sign off
work.to_review: Entries to review
work.updated: Updated
work.edit: Edit together
work.edit_about: Empty fields stay as they are in each entry. Tags and links are added to those it has.
work.verify: Verify
work.compare: Compare
work.view: View
work.as_list: List
work.side_by_side: Side by side
work.everything: Select all {{.Total}} entries of this list, on every page
work.done:
  one: Done for {{.Count}} entry.
  other: Done for {{.Count}} entries.
work.partly: "Succeeded: {{.Done}}. Failed: {{.Refused}}."
work.more_refused: Only the first {{.Shown}} are listed.
work.no_drafts: There are no drafts. Create an entry, import a spreadsheet, or probe a database.
work.nothing_waits: Nothing waits for you. Requests appear here when they reach your step.
work.none_in_state: No entry is in this state. Try another tab.
work.only_empty: Fill gaps only, and keep what an entry already says
work.item_type: Type of items that have none
work.item_grade: Grade of items that have none
