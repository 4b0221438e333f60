package sandbox

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

const (
	guardEvery    = time.Second
	guardPatience = 10 * time.Second
)

// ErrNoPassword keeps a role shut until someone who may use the grant has its password.
var ErrNoPassword = fault.Define(fault.Forbidden, "sandbox.no_password",
	"nobody who may use the grant %s holds its sandbox's password", "共享授权 %s 允许的用户均未领取专库密码")

// Run guards the sandboxes and deletes what is over, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	s.platform.Cluster.Lead(ctx, "sandboxes", func(ctx context.Context) {
		var running sync.WaitGroup
		for _, environment := range rules.Environments.Values() {
			running.Go(func() { (&guard{Service: s, environment: environment}).run(ctx) })
		}
		s.keepTidy(ctx)
		running.Wait()
	})
}

// guard makes one server's roles and sessions agree with the ledger. It goes by what it finds there
// each time, so nothing is lost to a crash, a restart or someone's change on the server.
type guard struct {
	*Service
	environment string
	session     *source.Session
	// refusals has the code of each sandbox's last refusal, to notice a change.
	refusals map[string]string
	failures int // in a row
}

func (g *guard) run(ctx context.Context) {
	defer g.hangUp()
	for tick := time.Tick(guardEvery); ; {
		err := g.round(ctx)
		if err != nil {
			g.hangUp()
		}
		if ctx.Err() != nil {
			return
		}
		if err := g.report(ctx, err); err != nil {
			g.platform.Log.Warn("guarding sandboxes", "environment", g.environment, "error", err)
		}
		select {
		case <-tick:
		case <-ctx.Done():
		}
	}
}

// report keeps an alert up while several rounds in a row have failed.
func (g *guard) report(ctx context.Context, err error) error {
	const tolerated = 3
	about, failed := "sandbox server "+g.environment, g.failures
	if g.failures++; err == nil {
		g.failures = 0
	}
	if err == nil && failed >= tolerated {
		return g.alerts.Clear(ctx, alerts.Channel, about, "")
	} else if g.failures%30 != tolerated {
		return nil
	}
	return errors.Join(err, g.alerts.Raise(ctx, alerts.Cause{
		Kind: alerts.Channel, About: about, Link: "/sandbox-servers", For: 10 * time.Minute,
		Text: fault.Textf("The sandboxes of the environment “%s” cannot be guarded, and will lock themselves: %s",
			"无法管控“%s”的专库，其账号将自动失效：%s", rules.Environments.Label(g.environment), fault.From(err).Text),
	}))
}

func (g *guard) hangUp() {
	if g.session != nil {
		g.session.Disconnect()
		g.session = nil
	}
}

func (g *guard) round(ctx context.Context) error {
	used, err := store.Value[bool](g.platform.DB.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM sandboxes WHERE environment = $1)", g.environment))
	if err != nil {
		return err
	} else if !used {
		g.hangUp()
		return nil
	}
	if g.session == nil {
		if g.session, err = g.connect(ctx, g.environment, "", ""); err != nil {
			return err
		}
		g.session.Patience = guardPatience
	}
	// The server is read first: a role that NewPassword has just admitted then has its holder here too.
	roles, err := rolesOn(ctx, g.session)
	if err != nil {
		return err
	}
	visits, err := visitsOn(ctx, g.session)
	if err != nil {
		return err
	}
	boxes, err := store.All(ctx, g.platform.DB, scanBox, selectBoxes+"WHERE environment = $1", g.environment)
	if err != nil {
		return err
	}
	var admitted bool
	var seen []visit
	refusals := make(map[string]string, len(boxes))
	for _, b := range boxes {
		permit, refusal := g.standing(ctx, b)
		if ctx.Err() != nil { // stopping the node puts nobody out
			return ctx.Err()
		} else if refusal == nil {
			refusal = g.checkHolder(ctx, b, permit)
		}
		if admitted = admitted || refusal == nil; refusal != nil {
			if refusals[b.grant] = fault.From(refusal).Code; refusals[b.grant] != g.refusals[b.grant] {
				g.tidySoon()
			}
		}
		inside := visits[b.name]
		err = errors.Join(err, g.putOut(ctx, b, permit, refusal, inside), g.settle(ctx, b, permit, refusal, roles[b.name]))
		seen = append(seen, inside...)
	}
	if g.refusals = refusals; admitted {
		err = errors.Join(err, g.keepWarden(ctx))
	}
	return errors.Join(err, g.logVisits(ctx, g.environment, seen))
}

// checkHolder refuses a password that was given to someone who could not get it now.
func (g *guard) checkHolder(ctx context.Context, b box, permit *sharing.Permit) error {
	if !slices.Contains(permit.Grant.Terms.GetRoles(), string(b.holder.Role)) {
		return ErrNoPassword.New(b.grant)
	}
	account, err := g.accounts.Get(ctx, b.holder, b.holder.Account)
	if err == nil && (account.State == accounts.Disabled || account.Role != b.holder.Role || account.Agency != permit.Grant.Consumer) {
		return ErrNoPassword.New(b.grant)
	}
	return err
}

// putOut ends the sessions that may not go on, and notes in each whose it is and why it was ended.
func (g *guard) putOut(ctx context.Context, b box, permit *sharing.Permit, refusal error, inside []visit) (err error) {
	for i := range inside {
		v := &inside[i]
		v.grant, v.Account, v.holder = b.grant, b.holder.Account, b.holder
		why := refusal
		if why == nil {
			why = v.check(permit)
		}
		if why == nil {
			continue
		}
		v.Problem = fault.From(why)
		if err = cmp.Or(err, g.session.Exec(ctx, v.end())); refusal == nil {
			err = cmp.Or(err, g.alerts.Raise(ctx, alerts.Cause{
				Kind: alerts.Unauthorised, About: ledgerpb.GrantKey(b.grant), Subject: "sandbox", For: time.Hour, Link: "/grants/" + b.grant + "/sandbox/sessions",
				Agencies: []string{permit.Grant.Provider, permit.Grant.Consumer}, Entry: permit.Grant.Entry,
				Text: fault.Textf("A session in the sandbox of grant %s was ended: %s", "已中断共享授权 %s 专库中的会话：%s", b.grant, v.Problem.Text),
			}))
		}
	}
	return err
}

// settle shuts a role, or renews its lease.
func (g *guard) settle(ctx context.Context, b box, permit *sharing.Permit, refusal error, r *role) error {
	switch {
	case r == nil, refusal != nil && !r.login:
		return nil
	case refusal != nil:
		return g.session.Exec(ctx, alter(b.name, "NOLOGIN"), cutOff(b.name))
	}
	until := leaseOf(permit)
	// Once the permit's end is within a lease, the role has exactly that end.
	if short := until.Sub(r.until); r.login && (short == 0 || short > 0 && short < renewAfter && until.Before(permit.Ends())) {
		return nil
	}
	return g.session.Exec(ctx, alter(b.name, admitting(until)))
}

func (g *guard) keepWarden(ctx context.Context) error {
	if atWork, err := g.session.Value(ctx, wardenAtWork); err != nil || atWork == "t" {
		return err
	}
	return g.postWarden(ctx, g.environment)
}
