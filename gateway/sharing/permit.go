package sharing

import (
	"cmp"
	"context"
	"maps"
	"net/netip"
	"reflect"
	"slices"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/apps"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// watchEvery is how soon a running delivery notices what no block announces: an expiry, or a
// ledger that has gone out of reach.
const watchEvery = time.Second

// Why a caller may not use a grant that is in force.
var (
	ErrMode = fault.Define(fault.Forbidden, "grant.other_mode",
		"the grant %s is for delivery by: %s", "共享授权 %s 的共享方式为“%s”")
	ErrUserRole = fault.Define(fault.Forbidden, "grant.user_role",
		"the grant %s is not for use by: %s", "共享授权 %s 不允许“%s”使用")
	ErrAddress = fault.Define(fault.Forbidden, "grant.address",
		"the address %s is not on the grant's allow-list", "地址 %s 不在该授权的 IP 白名单中")
	ErrChanged = fault.Define(fault.Conflict, "grant.changed",
		"the grant %s changed while its data was being delivered; ask again", "共享授权 %s 在交付过程中发生变更，请重新获取")
)

// Use is one wish to have data under a grant.
type Use struct {
	Grant string
	// Mode is how the data would leave. Only the node itself may leave it empty, for any.
	Mode string
	// The caller is the application App or, if that is empty, Who.
	App string
	Who access.Principal
	// Address is the caller's. Only the node itself may go without one where there is an allow-list.
	Address netip.Addr
	// Calls and Rows count against the quotas, and Calls against the rate. A mere check has neither.
	Calls, Rows uint64
}

// Permit decides whether data may leave under a grant now. Whatever sends data starts here.
//
// For people and the node it asks the ledger afresh. For an application it answers from memory,
// with the same pointer until a block changes a record that the answer rests on.
func (s *Service) Permit(ctx context.Context, use Use) (p *Permit, err error) {
	if use.App != "" {
		p, _, err = s.permits.get(ctx, use.Grant)
	} else {
		p, err = s.fromLedger(ctx, use.Grant)
	}
	if err != nil {
		return nil, err
	}
	now := time.Now()
	if err := cmp.Or(p.checkCaller(use), p.checkInForce(now)); err != nil {
		return nil, err
	}
	if err := p.checkChannel(use); err != nil {
		return nil, err
	}
	if err := p.meter.take(ctx, p.Grant.Terms, now, use.Calls, use.Rows); err != nil {
		return nil, err
	}
	return p, nil
}

// Charge counts rows against the day's quota once their number is known: all of them, or none.
func (s *Service) Charge(ctx context.Context, p *Permit, rows uint64) error {
	return p.meter.take(ctx, p.Grant.Terms, time.Now(), 0, rows)
}

func (use *Use) byNode() bool { return use.App == "" && use.Who.Role == access.Worker }

func (p *Permit) checkCaller(use Use) error {
	role := rules.RoleApplication
	switch {
	case use.byNode():
		return nil
	case use.App == "":
		if err := use.Who.Require(access.Cataloger, access.Approver); err != nil || use.Who.Agency != p.Grant.Consumer {
			return cmp.Or[error](err, rules.ErrOtherAgency.New())
		}
		role = string(use.Who.Role)
	case use.App != p.Grant.Terms.GetApp():
		return apps.ErrOtherApplication.New(p.Grant.Id)
	}
	return p.checkRole(role)
}

// checkOrderedBy holds what a person ordered earlier to the grant's present roles. A topic's roles
// apply to whoever connects.
func (p *Permit) checkOrderedBy(role access.Role) error {
	if !role.InAgency() || p.Grant.Mode == rules.DeliverQueue {
		return nil
	}
	return p.checkRole(string(role))
}

func (p *Permit) checkRole(role string) error {
	if !slices.Contains(p.Grant.Terms.GetRoles(), role) {
		return ErrUserRole.New(p.Grant.Id, rules.UserRoles.Label(role))
	}
	return nil
}

func (p *Permit) checkChannel(use Use) error {
	if use.Mode != p.Grant.Mode && (use.Mode != "" || !use.byNode()) {
		return ErrMode.New(p.Grant.Id, rules.SharingModes.Label(p.Grant.Mode))
	}
	if len(p.networks) == 0 || use.byNode() && !use.Address.IsValid() {
		return nil
	}
	address := use.Address.Unmap().WithZone("")
	if !slices.ContainsFunc(p.networks, func(network netip.Prefix) bool { return network.Contains(address) }) {
		return ErrAddress.New(address.String())
	}
	return nil
}

// guardsOtherwise reports whether a later version or later norms mask or encrypt differently.
func (p *Permit) guardsOtherwise(earlier *Permit) bool {
	later := func(key string) bool { return p.revisions[key] > earlier.revisions[key] }
	return (p.Entry.Live.Number > earlier.Entry.Live.Number || later(ledgerpb.CommonNormsKey) || later(ledgerpb.NormsKey(p.Entry.Node))) &&
		(!maps.Equal(p.Spec.Masks, earlier.Spec.Masks) || !slices.Equal(p.Spec.Marked, earlier.Spec.Marked) || !slices.Equal(p.exposed(), earlier.exposed()))
}

// Watch returns a context that ends as soon as a permit no longer holds as it was given, with the
// fault as its cause. New batches do not end it. The caller must call stop.
func (s *Service) Watch(ctx context.Context, p *Permit) (watched context.Context, stop func()) {
	watched, cancel := context.WithCancelCause(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for tick := time.Tick(watchEvery); watched.Err() == nil; {
			current, stale, err := s.permits.get(watched, p.Grant.Id)
			if err == nil {
				err = current.checkInForce(time.Now())
			}
			// A peer that is catching up may still show an earlier revision.
			if err == nil && (current.Revision > p.Revision || current.guardsOtherwise(p) || current.Resource.GetRewrites() > p.Resource.GetRewrites()) {
				err = ErrChanged.New(p.Grant.Id)
			}
			if err == nil && current.backflowRevision > p.backflowRevision && !reflect.DeepEqual(current.backflow, p.backflow) {
				err = ErrChanged.New(p.Grant.Id)
			}
			if err != nil {
				cancel(err)
			}
			select {
			case <-tick:
			case <-stale:
			case <-watched.Done():
			}
		}
	}()
	return watched, func() {
		cancel(nil)
		<-done
	}
}
