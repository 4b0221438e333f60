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
