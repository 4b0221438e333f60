// Package sharing holds the use cases by which data leaves a node: grants, and deliveries under them.
//
// Grants are the chaincode's to decide. Rows come out of the lake through one reader, which trusts
// the ledger and nothing else; a way of delivering is a sink for that reader.
package sharing

import (
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/agencies"
	"github.com/catalogchain/catalogchain/gateway/apps"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/destinations"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/jobs"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Service holds the use cases of grants and deliveries.
type Service struct {
	platform *platform.Platform
	catalog  *catalog.Service
	accounts *accounts.Service
	governance

	destinations *destinations.Service
	copies       Copies
	sandboxes    Sandboxes
	followers    followers
	topics       topics
}

// New registers the service's jobs. Call it before the queue starts.
func New(p *platform.Platform, c *catalog.Service, a *accounts.Service, applications *apps.Service, box *inbox.Service,
	places *destinations.Service, directory *agencies.Service) (*Service, error) {
	if err := p.Lake.DropPartialBlobs(); err != nil {
		return nil, err
	}
	s := &Service{platform: p, catalog: c, accounts: a, destinations: places}
	s.govern(directory, applications, box)
	s.followers.wake, s.followers.changed = make(chan struct{}, 1), map[string]bool{}
	s.Follow(s.advanceAll)
	p.Cluster.ListenFor(touched, s.followers.touch)
	p.Index.After(s.followers.notice)
	p.Index.Before(s.announceWithdrawals)
	p.Index.Before(s.announceErasures)
	jobs.Handle(p.Jobs, s.prepare)
	jobs.Handle(p.Jobs, s.sweepJob)
	p.Jobs.Every(time.Hour, sweepArgs{})
	return s, p.Jobs.AddQueue(queue, workers)
}

func mayRead(p access.Principal) error {
	return p.Require(access.Cataloger, access.Approver, access.Reviewer, access.Auditor)
}

// sees reports whether a principal may know what passes between two agencies: their own people,
// the reviewers of either one's node, and any auditor.
func (s *Service) sees(p access.Principal, reader *index.Reader, provider, consumer string) bool {
	switch p.Role {
	case access.Cataloger, access.Approver:
		return p.Agency == provider || p.Agency == consumer
	case access.Reviewer:
		return s.ours(reader, provider) || s.ours(reader, consumer)
	default:
		return p.Is(access.Auditor)
	}
}

func (s *Service) ours(reader *index.Reader, agency string) bool {
	return reader.Record(ledgerpb.AgencyKey(agency)).GetAgency().GetNode() == s.platform.NodeID
}

// find returns a grant's record. To anyone who may not see it, it does not exist.
func (s *Service) find(p access.Principal, id string) (index.Item, error) {
	reader := s.platform.Index.Reader()
	item := reader.Item(ledgerpb.GrantKey(id))
	if grant := item.GetGrant(); grant != nil && s.sees(p, reader, grant.Provider, grant.Consumer) || reader.Err != nil {
		return item, reader.Err
	}
	return index.Item{}, fault.ErrNotFound.New(rules.GrantNoun, id)
}

func instant(milliseconds int64) time.Time { return time.UnixMilli(milliseconds).UTC() }
