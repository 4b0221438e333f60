package fabric

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/catalogchain/catalogchain/network/pki"
)

// ExpiryWarning is how long before a certificate ends that Status starts to warn of it.
const ExpiryWarning = 60 * 24 * time.Hour

// credential is one key and certificate in a node's folder, at owner/mspDir or owner/tlsDir.
type credential struct {
	owner string
	role  pki.Role // empty for TLS
}

func (c credential) kind() string {
	if c.role == "" {
		return tlsDir
	}
	return mspDir
}

func (n *Node) credentials() []credential {
	all := []credential{
		{adminDir, pki.Admin}, {adminDir, ""},
		{peerDir, pki.Peer}, {peerDir, ""},
		{gatewayDir, pki.Gateway},
	}
	for _, o := range n.Orderers {
		all = append(all, o.credentials()...)
	}
	return all
}

// issue makes new keys and certificates.
func (n *Node) issue(authority *pki.Authority, credentials []credential) error {
	for _, c := range credentials {
		var identity *pki.Identity
		var err error
		if name := c.owner + "." + n.ID; c.role == "" {
			identity, err = authority.IssueTLS(name, slices.Compact([]string{n.Host, loopback})...)
		} else {
			identity, err = authority.Issue(name, c.role)
		}
		if err != nil {
			return err
		}
		if err := identity.SaveMSP(n.path(c.owner, c.kind()), authority.Public()); err != nil {
			return err
		}
	}
	return nil
}

// expiries says when the first certificate of each owner ends.
func (n *Node) expiries() (map[string]time.Time, error) {
	ends := map[string]time.Time{}
	for _, c := range n.credentials() {
		identity, err := n.identity(c.owner, c.kind())
		if err != nil {
			return nil, err
		}
		if end, seen := ends[c.owner]; !seen || identity.Cert.NotAfter.Before(end) {
			ends[c.owner] = identity.Cert.NotAfter
		}
	}
	return ends, nil
}

// checkExpiry returns an error if one of the node's certificates ends within the given time.
func (n *Node) checkExpiry(within time.Duration) error {
	ends, err := n.expiries()
	if err != nil {
		return err
	}
	first := ends[adminDir]
	for _, end := range ends {
		if end.Before(first) {
			first = end
		}
	}
	switch left, when := time.Until(first), first.Format(time.RFC3339); {
	case left <= 0:
		return fmt.Errorf("a certificate of %s expired at %s: run `network renew`", n.ID, when)
	case left <= within:
		return fmt.Errorf("a certificate of %s expires in %d days, at %s: run `network renew`", n.ID, int(left.Hours()/24), when)
	}
	return nil
}

// Renew gives every certificate a new term, expired or not, and restarts the running parts that
// hold one, a node at a time. Keys and authorities stay, so the channel needs no change and no
// other node takes part. Zero means pki.DefaultLifetime.
func (n *Network) Renew(ctx context.Context, validFor time.Duration) error {
	if len(n.Nodes) == 0 {
		return n.errEmpty()
	}
	if validFor < 0 {
		return fmt.Errorf("certificates cannot be valid for %s", validFor)
	}
	unlock, err := n.lock()
	if err != nil {
		return err
	}
	defer unlock()
	for _, node := range n.Nodes {
		if err := node.renew(validFor); err != nil {
			return node.fail(err)
		}
	}
	// Gateways go last: they need a working ledger to start.
	var ledger, gateways []Part
	for _, part := range n.Parts() {
		switch {
		case part.supervised || part.Kind == ChaincodePart || !part.Running():
		case part.Kind == GatewayPart:
			gateways = append(gateways, part)
		default:
			ledger = append(ledger, part)
		}
	}
	for _, part := range slices.Concat(ledger, gateways) {
		if err := part.Stop(ctx); err != nil {
			return err
		}
		if err := n.start(ctx, part); err != nil {
			return err
		}
	}
	return nil
}

func (n *Node) renew(validFor time.Duration) error {
	authority, err := n.Authority()
	if err != nil {
		return err
	}
	authority.Lifetime = validFor
	for _, c := range n.credentials() {
		identity, err := n.identity(c.owner, c.kind())
		if err != nil {
			return err
		}
		if identity, err = authority.Renew(identity); err != nil {
			return err
		}
		if err := identity.Save(n.path(c.owner, c.kind())); err != nil {
			return err
		}
	}
	return nil
}
