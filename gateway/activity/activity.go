// Package activity is the log of what people do on a node: one anchored line for each request to the
// API or the console. The line is written in one place, so no route can forget it.
package activity

import (
	"context"
	"crypto/rand"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/gateway/trail"
	"github.com/catalogchain/catalogchain/gateway/wait"
)

// strangersPerSecond bounds the lines of callers who are not signed in. Beyond it they are only counted.
const strangersPerSecond = 50

// The details of a line, by place. A line holds nothing of a request's query or body.
const (
	atKind = iota
	atVia
	atRoute
	atTarget
	atConcerned
	atName
	atRole
	atAgency
	atAddress
	atStatus
	details
)

var kind = trail.Kind{Name: "activity", Columns: []string{
	"account", "refusal", "unlogged",
	"kind", "via", "route", "target", "concerned", "name", "role", "agency", "address", "status",
}}

// Service writes and searches the log.
type Service struct {
	Log *trail.Log
	// Observe is told of each request, even one that gets no line.
	Observe func(who access.Principal, kind, refusal string, r Request)

	platform *platform.Platform
	accounts *accounts.Service

	strangers *rate.Limiter
	unlogged  atomic.Uint64
	broken    atomic.Bool // the last line could not be written
}

// New returns the log. Its owner calls Run.
func New(p *platform.Platform, a *accounts.Service) *Service {
	return &Service{Log: trail.New(p, kind), platform: p, accounts: a, strangers: rate.NewLimiter(strangersPerSecond, 20*strangersPerSecond)}
}

// Request is what a server knows of a request as it starts to answer.
type Request struct {
	Via, Method string
	// Route is the pattern, and Target what stood for its wildcards.
	Route, Target string
	Status        int
	Download      bool
	Took          time.Duration
	// Next is the page that the answer leads to.
	Next string
}

// Record writes a request's line. After an error the answer must not be sent.
func (s *Service) Record(ctx context.Context, act *access.Act, r Request) error {
	who, concerned, refusal, wanted := act.Outcome()
	if refusal == "" && r.Status >= http.StatusBadRequest {
		refusal, wanted = "http."+strconv.Itoa(r.Status), true
	}
	kind := classify(who, r)
	s.Observe(who, kind, refusal, r)
	if !wanted || who.Account == "" && refusal == "" && Reads(r.Method) { // a public page
		return nil
	}
	d := [details]string{atKind: kind, atVia: r.Via, atRoute: r.Method + " " + r.Route, atTarget: r.Target, atConcerned: concerned}
	// Anyone can keep trying a locked account, and at no cost.
	locked := d[atKind] == SignIn && r.Status == http.StatusForbidden
	if (who.Account == "" || locked) && !s.strangers.Allow() {
		s.unlogged.Add(1)
		return nil
	}
	if concerned == "" && d[atKind] != SignIn && !Reads(r.Method) {
		d[atConcerned] = r.Next
	}
	if address := access.Address(ctx); address.IsValid() {
		d[atAddress] = address.String()
	}
	d[atStatus] = strconv.Itoa(r.Status)
	return s.append(ctx, who, refusal, d)
}

// Note logs something that the node did by itself.
func (s *Service) Note(ctx context.Context, what, concerned, refusal string) error {
	return s.append(ctx, access.Node, refusal, [details]string{atKind: Admin, atVia: "node", atRoute: what, atConcerned: concerned})
}

// NoteAccess logs access to data that did not pass through the API or the console.
func (s *Service) NoteAccess(ctx context.Context, who access.Principal, what, target, address, refusal string) error {
	return s.append(ctx, who, refusal, [details]string{atKind: Data, atVia: "node", atRoute: what, atTarget: target, atAddress: address})
}

func (s *Service) append(ctx context.Context, who access.Principal, refusal string, d [details]string) error {
	d[atName], d[atRole], d[atAgency] = who.Name, string(who.Role), who.Agency
	add := s.Log.AppendUnsynced
	if d[atKind] == SignIn || d[atKind] == Admin {
		add = s.Log.Append
	}
	_, err := add(ctx, trail.Line{Subject: who.Account, Refusal: refusal, Amount: s.unlogged.Swap(0), Details: d[:]})
	if err != nil {
		// A node that is not registered has nothing to anchor under, and no data yet. Its people must be able to sign in.
		if _, unregistered := s.platform.Node(); rules.ErrNode.Is(unregistered) {
			s.platform.Log.Info("activity", "route", d[atRoute], "account", who.Account, "address", d[atAddress], "refusal", refusal)
			return nil
		}
	}
	if was := s.broken.Swap(err != nil); err != nil && !was {
		s.platform.Log.Error("the activity log cannot be written, so requests are refused", "error", err)
	}
	return err
}

// Ready refuses a change while the log cannot be written, since its own line would come too late.
func (s *Service) Ready(ctx context.Context) error {
	if !s.broken.Load() {
		return nil
	}
	return s.Note(ctx, "log resumed", "", "")
}

// Leave is for a command that changes a data folder without the server, which logs it when it next can.
func Leave(ctx context.Context, db store.Querier, command, concerned string) error {
	_, err := db.ExecContext(ctx, "INSERT INTO activity_outbox (id, done_at, command, concerned) VALUES ($1, $2, $3, $4)",
		rand.Text(), time.Now().UnixMilli(), command, concerned)
	return err
}

// drain logs an act twice rather than not at all.
func (s *Service) drain(ctx context.Context) error {
	ctx, release, err := s.platform.Cluster.Lock(ctx, "activity outbox")
	if err != nil {
		return err
	}
	defer release()
	type left struct {
		id string
		d  [details]string
	}
	acts, err := store.All(ctx, s.platform.DB, func(row store.Row) (act left, err error) {
		var at int64
		err = row.Scan(&act.id, &at, &act.d[atRoute], &act.d[atConcerned])
		act.d[atKind], act.d[atVia], act.d[atTarget] = Admin, "folder", time.UnixMilli(at).UTC().Format(time.RFC3339)
		return act, err
	}, "SELECT id, done_at, command, concerned FROM activity_outbox ORDER BY done_at")
	for _, act := range acts {
		if err := s.append(ctx, access.Principal{}, "", act.d); err != nil {
			return err
		}
		if _, err := s.platform.DB.ExecContext(ctx, "DELETE FROM activity_outbox WHERE id = $1", act.id); err != nil {
			return err
		}
	}
	return err
}

// Run anchors the log until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var anchoring sync.WaitGroup
	defer anchoring.Wait()
	anchoring.Go(func() { s.Log.Run(ctx) })
	for range wait.Rounds(ctx, 10*time.Second) {
		if err := s.drain(ctx); err != nil && ctx.Err() == nil {
			s.platform.Log.Warn("acts on the data folder could not be logged", "error", err)
		}
	}
}
