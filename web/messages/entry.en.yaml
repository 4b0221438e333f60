entry.overview: Overview
entry.changes: Proposed changes
entry.provenance: Provenance
entry.leaving: Going offline
entry.revising: Revision
entry.attached: Has data
impact.title: Tasks and grants
history.title: History
lineage.title: Lineage
field.code: Code
field.level: Level
field.agency: Provider
field.name: Name
field.abstract: Abstract
field.category: Category
field.tags: Tags
field.office: Responsible office
field.legal_basis: Legal basis
field.network: Network
field.links: Duties and systems
field.related: Related entries
field.format: Format
field.cycle: Update cycle
field.sharing: Sharing
field.sharing_conditions: Conditions of sharing
field.no_sharing_reason: Why it is not shared
field.no_sharing_basis: Law that bars sharing
field.sharing_modes: Ways of sharing
field.opening: Opening
field.opening_conditions: Conditions of opening
field.grade: Grade
field.secrecy_assessed: Secrecy assessment
field.privacy_assessed: Privacy assessment
field.items: Items
field.private.contact: Contact
field.private.phone: Phone
field.private.email: Email
item.numbered: Item {{.Number}}
item.name: Name
item.field: Field name
item.type: Type
item.length: Length
item.scale: Decimals
item.key: Key
item.required: Required
item.grade: Grade
item.personal: Personal data
item.sharing: Sharing
item.opening: Opening
item.code_list: Code list
item.description: Description
entry.new: New entry
entry.new.data: New data entry
entry.new.system: New system entry
entry.new.duty: New duty entry
entry.import: Import
entry.editing: Edit entry
entry.revise: Revise
entry.copy: Copy as a new entry
entry.same_provider: This provider's entries
entry.tasks: Collection tasks
entry.grants: Grants
entry.collect: Start a collection task
entry.apply: Apply for this data
entry.about: Basic information
entry.published_at: Published
entry.updated_on: Updated {{.Date}}
entry.item_count:
  one: "{{.Count}} item"
  other: "{{.Count}} items"
entry.no_items: No items yet. A data entry needs at least one before it can be submitted.
entry.extra: Further columns
entry.off_chain: Kept on this node; only a digest goes on the chain
entry.on_chain: On the chain
entry.live_stands: This is version {{.Live}}. It stands until version {{.Proposed}} passes review.
entry.see_changes: See the changes
entry.offline_note: This entry is offline. Its tasks collect nothing and its grants deliver nothing until it is published again.
entry.incomplete:
  one: One thing must be put right before this can be submitted.
  other: "{{.Count}} things must be put right before this can be submitted."
entry.complete: Complete the entry
entry.fix_marked:
  one: "The entry cannot be submitted yet: one field is marked below."
  other: "The entry cannot be submitted yet: {{.Count}} fields are marked below."
entry.revision_note: Saving makes a new version. The published one stands until the new one passes review.
entry.structure_note: "This entry has data: to change its items' structure, take it offline first."
entry.required_note: A draft needs only a name; fields marked * are needed to submit it
entry.permanent_note: What is saved goes on the chain for good. Leave out personal details.
entry.abstract_hint: Say what it covers and where it comes from. Others find the entry by these words.
entry.grade_hint: At least the highest grade of its items
entry.no_sharing_hint: A law, an administrative regulation or a State Council decision
entry.tags_placeholder: Type a tag and press Enter
entry.links_placeholder: Search by name, pinyin or code
entry.no_candidates: No such entry. Try other words, or create it first.
entry.secrecy_done: The secrecy risk assessment is done
entry.privacy_done: The personal information impact assessment is done
entry.sharing_section: Sharing, opening and grade
entry.contact_section: Contact
entry.save_draft: Save draft
entry.save_and_submit: Save and submit
entry.saved: The draft is saved on the chain.
entry.saved_only: The draft is saved, but has not been submitted.
entry.unchanged: Nothing was changed, so there is no new version.
assessed.true: Done
item.limits: Sharing and opening
item.as_entry: As the entry
item.ungraded: Not graded
item.add: Add item
item.up: Up
item.down: Down
item.restore: Undo
item.find: Find an item
item.select_all: Select every item shown
item.hint: Paste cells from a spreadsheet to fill many rows at once. Enter goes to the next row, and Alt with ↑ or ↓ moves a row. With several rows selected, a choice made in one is made in all.
item.unmatched: Some pasted cells match none of their column's choices. They are marked and left empty.
item.full: An entry holds at most {{.Max}} items.
similar.title: Similar entries
similar.warning: These entries look alike. If one holds the data, apply for it rather than collecting it again.
step.draft: Draft
step.request: Request
step.sign_off: Agency sign-off
step.review: Review
step.published: Published
step.offline: Offline
step.remark: Remark
step.reason_hint: Kept off the chain. The agency and the reviewers can read it.
step.returned_because: "Returned: {{.Reason}}"
step.last_remark: "Said at the last step: {{.Reason}}"
step.about.submit: The agency's approver signs off next. Nothing can be edited until the request is decided or withdrawn.
step.about.republish: The last published version goes through sign-off and review again, unchanged.
step.about.request_offline: Once this is signed off and reviewed, collection and delivery stop and other agencies can no longer find the entry.
step.about.sign: You approve the request for your agency. The reviewer decides next.
step.about.publish: The entry is verified, and then every agency on the chain can find it.
step.about.take_offline: Collection and delivery stop at once, and the holders of tasks and grants are told.
step.about.return: The request goes back to the cataloger with your reason.
step.about.withdraw: The request leaves review, and the entry can be edited again.
step.about.discard: The open work is dropped. A published version stays as it is, and every version stays in the history.
step.done.submit: Submitted for sign-off.
step.done.republish: The request to republish awaits sign-off.
step.done.request_offline: The request to go offline awaits sign-off.
step.done.sign: Signed off. It now awaits review.
step.done.publish: Verified and published.
step.done.take_offline: The entry is offline.
step.done.return: Returned to the cataloger.
step.done.withdraw: The request is withdrawn.
step.done.discard: The draft is discarded.
verification.title: Verification
verification.run: Verify now
verification.about: Each entry is checked for completeness, against the chain and against its attached data. The results go on the chain.
verification.metadata: The entry is complete and coherent
verification.copy: The stored copy matches the chain
verification.resource: The attached data has the entry's structure
verification.when: Version {{.Version}}, checked at {{.Time}}, in block {{.Block}}
verification.never: Not verified yet. Every version is verified when it is published.
verification.done: The verification passed and is recorded on the chain.
verification.failed: The last verification failed.
handover.title: Hand over
handover.to: To the agency
handover.about: Drafts, tasks and grants go with the entry, and its code stays. A request under review goes back to draft for the new owner.
handover.done: Handed over to {{.Agency}}.
compare.field: Field
compare.live: Published (version {{.Number}})
compare.proposed: Proposed (version {{.Number}})
compare.order: Order of items
compare.only_changes: Show only what changed
compare.same: The two versions read the same.
change.added: Added
change.removed: Removed
change.changed: Changed
history.number: Version
history.version: Version {{.Number}}
history.written: Written
history.digest: Digest
history.previous: Previous digest
history.block: Block
history.transaction: Transaction
history.live: In force
history.from: From
history.to: To
history.compare: Compare
history.comparison: From version {{.From}} to version {{.To}}
history.structural: The structure changed
history.current: The entry as it is now
history.is_live: This is the version in force.
history.never_published: This version has not been published.
history.was_published: This version was published at {{.Time}}, and is no longer in force.
impact.about: These tasks and grants pause if the entry goes offline. A change of structure also ends the tasks. Their holders are told either way.
impact.structural: The proposed version changes the items' structure, so its data needs a new collection task.
impact.needs_offline: The proposed version changes the structure of data that is being collected. Take the entry offline, publish the new version, then start a new task (DB31/T 1240, 6.2.2 f).
impact.summary: "Tasks touched: {{.Tasks}}. Grants touched: {{.Grants}}."
impact.see: See which
impact.go_offline: Take offline
impact.republish: Publish the new version
impact.new_task: Start a new task
impact.tasks: Open collection tasks
impact.task: Task
impact.source: Source
impact.mode: Mode
impact.last_batch: Last batch
impact.no_tasks: No task is collecting this entry's data.
impact.grants: Grants and applications
impact.grant: Grant
impact.consumer: Consumer
impact.lost_items: Items it would lose
impact.no_grants: No agency holds a grant or has applied for one.
lineage.kind.duty: Duties
lineage.kind.system: Systems
lineage.kind.data: Data
lineage.kind.batch: Batches
lineage.kind.grant: Grants
lineage.kind.delivery: Deliveries
lineage.none: None
lineage.omitted: and {{.Count}} more
lineage.batch: Batch {{.Number}}
lineage.rows:
  one: "{{.Rows}} row"
  other: "{{.Rows}} rows"
lineage.about: Choose an entry to center the picture on it. Duties and systems appear once an entry links to them.
