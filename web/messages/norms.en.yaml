norm.title: Norms and policy
norm.tab.policy: Security policy
norm.tab.mask: Masking rules
norm.tab.rule: Quality rules
norm.tab.tag: Tags
norm.tab.service: Services
norm.tab.held: Held grants
norm.about.policy: A line holds for its grade and all above it. The city's binds every node; a district may tighten it for its own data. Grants in force are rechecked at once.
norm.about.mask: An item whose name ends with the word is masked in this way, unless its provider sets otherwise in a grant.
norm.about.rule: A rule is checked on each new batch of every entry that has its items.
norm.about.tag: A search by a tag also finds the entries that have one of its synonyms.
norm.about.service: Every node answers for a service that has an entry, at /api/v1/services/NAME, to applications with a grant on that entry.
norm.about.held: These grants are active, and deliver nothing until they meet the policy.
norm.in_force: In force on this node
norm.grade: Grade
norm.modes: Allowed modes
norm.demands: Demands
norm.content: Content
norm.publisher: Published by
norm.common: Binds every node
norm.barred: "Not by: {{.Mode}}"
norm.barred_modes: Barred modes
norm.mask: Always masked
norm.encrypt: Encrypted
norm.countersign: A reviewer countersigns
norm.word: Item names that end with
norm.method: Mask
norm.method_hint: hide, name, id, phone, email, address, keep:3,4, hash, sm3, year, month or round:100
norm.items: Items that it reads
norm.items_hint: Separated by commas, with a type unless they are text, as in 年龄:integer
norm.expression: Expression
norm.only_tag: Only entries with this tag
norm.warn: Only warns
norm.synonyms: Synonyms, separated by commas
norm.address: Address
norm.entry: Code of its entry
norm.description: Description
norm.grant: Grant
norm.publish: Publish
norm.confirm: Publish to the chain
norm.published: Published.
norm.withdraw: Withdraw
norm.withdraw_confirm: It stops holding at once. Withdraw it?
norm.withdrawn: Withdrawn.
norm.countersigned: The grant is countersigned.
norm.none: Nothing is published yet. A reviewer publishes norms here, and they then bind the node's agencies.
norm.none_held: The policy holds up no grant.
grant.event.countersign: Countersign
norm.by_name: As a registered service
norm.entry_hint: Applications on every node can then call that entry's interface by this name.
norm.address_hint: Required without an entry. It is shown to people; no node calls it.
norm.services: Registered services
norm.apply: Apply to call
norm.tab.signin: Signing in
norm.about.signin: A rule can only be made stricter than usual. The city's binds every node, and a district may tighten it further. Sessions and tokens in use are judged by it at once.
norm.level3: Second factor and approval of accounts
norm.required: Required
norm.not_required: Not required
norm.setting: Setting
norm.value: Value
