lists.title: The three lists
lists.responsibilities: Responsibility list
lists.responsibilities_about: "What each agency is bound to share: the demands that it has accepted, and its published entries that are shared."
lists.grantable: Shared items
lists.attached: Has data
lists.not_attached: No data yet
lists.none: Nothing is on this list. Try another tab, or remove a filter.
lists.confirm: Confirm
lists.done: "Done: {{.Step}}."
demand.title: Demand list
demand.about: Data that an agency needs, cataloged or not. The reviewer assigns each demand to a provider.
demand.new: File a demand
demand.submit: Submit demand
demand.filed: The demand is filed. Your agency's approver signs it off next.
demand.search_first: If the data is in the catalog already, you can apply for it at once.
demand.name: Data needed
demand.name_hint: The name and the items go on the chain, so leave personal details out.
demand.items_hint: One a line, or separated by commas.
demand.consumer: Needed by
demand.suggested: Suggested provider
demand.unknown: Not known
demand.side: Our part
demand.sides.consumer: We need it
demand.sides.provider: Assigned to us
demand.assign_hint: It has 15 working days to catalog and share the data.
demand.meet_hint: One of your agency's published entries. Type part of its name to pick it.
demand.step_file: Demand
demand.step_assign: Assignment
demand.step_accept: Acceptance
demand.step_meet: Cataloged and shared
negative.title: Negative list
negative.about: Data that the law bars from sharing. It cannot be granted, and listing it stops the grants that cover it.
negative.add: List an entry
negative.add_hint: You can also start from the entry's page, under More.
negative.next: Next
negative.listed: On the negative list
negative.not_listed: Not listed
negative.extent: Barred
negative.extents.entry: The whole entry
negative.extents.items: Some items
negative.basis: Legal basis
negative.basis_hint: The law, administrative regulation or State Council decision. It goes on the chain.
negative.since: Listed on
negative.proposal: Open proposal
negative.to_list: To list
negative.to_lift: To lift
negative.at_once: This takes effect at once, also on deliveries under way.
negative.stops: "The listing stops these grants and applications:"
negative.would_stop: "The listing would stop these grants and applications:"
event.kind.negative: Negative list
negative.replaces: This replaces the present listing. Whatever it leaves out can be shared again.
