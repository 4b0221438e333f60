package fabric

import "slices"

// Reserve keeps a new chain empty for a migration, or ends that. While it lasts, Up registers no
// node and starts no gateway, whoever runs it. It does nothing unless the founder is here.
func (n *Network) Reserve(reserved bool) error {
	i := slices.IndexFunc(n.Nodes, (*Node).isFounder)
	if i < 0 {
		return nil
	}
	unlock, err := n.lock()
	if err != nil {
		return err
	}
	defer unlock()
	n.Nodes[i].Reserved = reserved
	return n.Nodes[i].save()
}

func (n *Network) reserved() bool {
	return slices.ContainsFunc(n.Nodes, func(node *Node) bool { return node.Reserved })
}
