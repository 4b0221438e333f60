hosts.title: Allowed hosts
hosts.about: The node connects only to databases at these addresses. A host name is checked by the address it resolves to, at every connection.
hosts.none: The list is empty, so no database can be reached. The system administrator adds each host that the node may connect to.
hosts.add: Allow a host
hosts.network: Address or network
hosts.network_hint: Such as 10.20.0.5 or 10.20.0.0/16
hosts.port_hint: Any port if empty
hosts.note: Note
hosts.added_by: Added by
hosts.added: The host is allowed.
hosts.removed: The rule is removed.
hosts.remove_confirm: Sources at this address can no longer be read. Remove it?
