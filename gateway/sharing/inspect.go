package sharing

import (
	"context"
	"net/netip"
)

// Inspection is how a grant is guarded, for a check of that. It lets no data leave.
type Inspection struct {
	*Permit
	// Networks is the allow-list, unless it is Unknown: the grant cites one that this node does not hold.
	Networks []netip.Prefix
	Unknown  bool
	// Exposed names the items that leave only encrypted to the consumer's key, if they leave as a copy.
	Exposed []string
	// Held is why nothing may leave under it now, if anything but its term stands in the way.
	Held error
}

// Inspect serves the node's own reports, and checks no caller.
func (s *Service) Inspect(ctx context.Context, id string) (Inspection, error) {
	p, err := s.fromIndex(id)
	if err != nil {
		return Inspection{}, err
	}
	private, err := s.private(ctx, p.Grant.Terms)
	p.Spec = specOf(p.Grant, p.Live, p.Norms, private)
	return Inspection{p, private.networks, p.Grant.Terms.GetAddresses() != "" && len(private.networks) == 0, p.exposed(), p.refusal}, err
}
