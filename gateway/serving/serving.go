// Package serving is delivery by service interface: an application calls for rows under its grant.
// Checks and intersections, which give no rows, are calls too.
//
// Every call takes the same way: credential, permit, answer, log. No answer leaves before its line
// is in the log's file, and the lines are anchored on the ledger.
package serving

import (
	"cmp"
	"context"
	"net/netip"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/apps"
	"github.com/catalogchain/catalogchain/gateway/audit"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/interfaces"
	"github.com/catalogchain/catalogchain/gateway/lookup"
	"github.com/catalogchain/catalogchain/gateway/matching"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/trail"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/nodepb"
)

// The operations of a grant's interface.
const (
	Row      = "row"
	Rows     = "rows"
	Changes  = "changes"
	Proxy    = "proxy"
	Check    = "check"
	Describe = "openapi.json"
)

// Operations names them.
var Operations = []string{Row, Rows, Changes, Proxy, Check, matching.Begin, matching.Fetch, matching.Evaluate, Describe}

var operationNoun = fault.Text{EN: "operation", ZH: "操作"}

// Service holds the use cases of the service interface and of its log.
type Service struct {
	// Relay passes a call on to the node that holds its data.
	Relay func(ctx context.Context, node string, in *nodepb.CallRequest) (*nodepb.CallReply, error)
	// Observe is told of each call, with the grant that permits it or else that of its credential, if any.
	Observe func(grant string, refusal error, took time.Duration)

	platform   *platform.Platform
	apps       *apps.Service
	sharing    *sharing.Service
	interfaces *interfaces.Service
	audit      *audit.Service

	index   *lookup.Index
	log     *trail.Log
	scopes  sync.Map // a grant's id to its *scope
	proxies sync.Map // an entry's code to its *atomic.Int64 of calls under way
	sets    sets

	strangers *rate.Limiter
	unlogged  atomic.Uint64
}

// New returns the service. Call it before the ledger client starts.
func New(p *platform.Platform, a *apps.Service, sh *sharing.Service, i *interfaces.Service, au *audit.Service) *Service {
	s := &Service{
		platform: p, apps: a, sharing: sh, interfaces: i, audit: au,
		index: lookup.New(p), log: trail.New(p, callLog), strangers: rate.NewLimiter(strangersPerSecond, 10*strangersPerSecond),
	}
	s.sets.all = map[string]*tagSet{}
	p.Index.After(s.prepare)
	au.AddLog(s.log)
	return s
}

// prepare starts on an index when its grant is approved, but not when an old block is read again.
func (s *Service) prepare(changes []index.Change, _ uint64) {
	for _, change := range changes {
		grant := change.GetGrant()
		if rules.Called(grant.GetMode()) && grant.State == rules.GrantActive && time.Since(change.Time()) < time.Minute && s.holds(grant.Entry) {
			s.index.Prepare(grant.Entry)
		}
	}
}

// Run keeps the indexes and anchors the log until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var running sync.WaitGroup
	running.Go(func() { s.index.Run(ctx, s.served) })
	s.log.Run(ctx)
	s.sets.close()
	running.Wait()
}

// served errs on the side of keeping an index.
func (s *Service) served(code string) bool {
	open := false
	err := s.platform.Index.Since(index.GrantsOf(code), 0, func(item index.Item) error {
		open = open || rules.Called(item.GetGrant().GetMode()) && rules.GrantOpen(item.GetGrant(), time.Now().UnixMilli())
		return nil
	})
	return open || err != nil
}

// Request is one call, as it came.
type Request struct {
	Grant, Operation string
	// Service is a registered name that stands in place of Grant, which the credential then gives.
	Service    string
	Secret     string
	Address    netip.Addr
	Parameters Parameters
	// Unreadable is why the parameters could not be read. Such a call is refused and logged like any other.
	Unreadable error
}

// Answer is what a call gets.
type Answer struct {
	// Call is its id in the log, also when it was refused.
	Call string
	Body []byte // JSON
}

// call gathers what the log says of a request.
type call struct {
	Request
	caller  apps.Caller
	who     access.Principal // in place of an application
	permit  *sharing.Permit
	batches lookup.Set
	rowID   string
	rows    uint64
	body    []byte
}

// Call answers an application, and logs that. The answer's body is appended to into.
func (s *Service) Call(ctx context.Context, r Request, into []byte) (Answer, error) {
	began, c := time.Now(), call{Request: r, body: into}
	return s.finish(ctx, &c, s.answer(ctx, &c), began)
}

func (s *Service) finish(ctx context.Context, c *call, refusal error, began time.Time) (Answer, error) {
	id, err := s.record(ctx, c, refusal, time.Since(began))
	if err != nil {
		return Answer{}, err
	} else if refusal != nil {
		return Answer{Call: id}, refusal
	}
	return Answer{id, c.body}, nil
}

func (s *Service) answer(ctx context.Context, c *call) (err error) {
	if c.caller, err = s.apps.Authenticate(ctx, c.Secret); err != nil {
		return err
	}
	if c.Service != "" {
		if c.Grant = c.caller.Grant; c.Grant == "" {
			return ErrService.New(clip(c.Service))
		}
	}
	if err := c.caller.MayRead(clip(c.Grant)); err != nil {
		return err
	}
	if c.Unreadable != nil {
		return c.Unreadable
	}
	if c.Operation == Describe {
		return s.describeTo(ctx, c)
	}
	return s.serve(ctx, c)
}

// serve answers a caller who is known.
func (s *Service) serve(ctx context.Context, c *call) (err error) {
	mode := cmp.Or(questions[c.Operation], rules.DeliverInterface)
	use := sharing.Use{Grant: c.Grant, Mode: mode, App: c.caller.App, Who: c.who, Address: c.Address, Calls: 1}
	if c.permit, err = s.sharing.Permit(ctx, use); err != nil {
		return err
	}
	if err := c.checkService(c.permit.Norms, c.permit.Entry.Code); err != nil {
		return err
	}
	if err := s.operate(ctx, c); err != nil {
		return err
	}
	// The answer may have waited for an index, so the grant is asked again. That nothing matches is
	// worth knowing too, and cannot be had past the quota.
	if use.Calls, use.Rows = 0, c.rows; mode == rules.DeliverInterface {
		use.Rows = max(c.rows, 1)
	}
	now, err := s.sharing.Permit(ctx, use)
	if err == nil && now != c.permit && !reflect.DeepEqual(now.Spec, c.permit.Spec) {
		return sharing.ErrChanged.New(c.Grant)
	}
	return err
}

func (s *Service) operate(ctx context.Context, c *call) (err error) {
	if c.permit.Elsewhere {
		return s.relay(ctx, c)
	}
	switch c.Operation {
	case Row:
		err = s.row(ctx, c)
	case Rows, Changes:
		err = s.page(ctx, c)
	case Proxy:
		err = s.proxy(ctx, c)
	case Check:
		err = s.check(ctx, c)
	case matching.Begin:
		err = s.begin(ctx, c)
	case matching.Fetch:
		err = s.fetchSet(ctx, c)
	case matching.Evaluate:
		err = s.evaluate(ctx, c)
	default:
		err = fault.ErrNotFound.New(operationNoun, clip(c.Operation))
	}
	return err
}
