package monitor

import (
	"context"
	"database/sql"
	"errors"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/activity"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/lookup"
	"github.com/catalogchain/catalogchain/gateway/peers"
	"github.com/catalogchain/catalogchain/gateway/serving"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// outcome is how a call ended, as far as monitoring cares.
type outcome int

const (
	answered    outcome = iota
	invalid             // the caller's own mistake
	limited             // past the grant's rate or quota
	refused             // not authorised
	timedOut            // answered or not
	failed              // by the node or the provider
	unavailable         // for a cause that has an alert of its own, or needs none
	outcomes
)

var outcomeNames = [outcomes]string{"answered", "invalid", "limited", "refused", "timed_out", "failed", "unavailable"}

// Besides a grant's id, a tally may be about these. No id of a grant has a slash.
const (
	strangers    = "callers/unknown"
	server       = "server/requests"
	accountsOnly = "account/"
)

// tally counts calls until they are added to the database.
type tally [outcomes]struct {
	calls atomic.Int64
	code  atomic.Pointer[string] // of the last fault
}

func (s *Service) count(about string, o outcome, code string) {
	found, known := s.tallies.Load(about)
	if !known {
		found, _ = s.tallies.LoadOrStore(about, new(tally))
	}
	counter := &found.(*tally)[o]
	if code != "" {
		counter.code.Store(new(code))
	}
	counter.calls.Add(1)
}

// Called counts an application's call. It is on the path of every lookup, so it takes no lock and
// allocates nothing for an answer. The grant is empty unless a credential vouches for it.
func (s *Service) Called(grant string, refusal error, took time.Duration) {
	o, code := answered, ""
	if refusal != nil {
		o, code = classify(refusal)
	}
	if took >= time.Duration(s.slow.Load()) && o != refused && o != unavailable {
		o = timedOut
	}
	s.metrics.calls[o].Observe(took.Seconds())
	if grant == "" {
		grant = strangers
	}
	s.count(grant, o, code)
}

func classify(refusal error) (outcome, string) {
	e := fault.From(refusal)
	switch {
	case ledger.ErrBehind.Is(e), peers.ErrDown.Is(e), lookup.ErrPreparing.Is(e):
		return unavailable, e.Code
	case errors.Is(refusal, context.DeadlineExceeded):
		return timedOut, e.Code
	case errors.Is(refusal, context.Canceled):
		return invalid, "request.interrupted"
	case sharing.ErrRate.Is(e), sharing.ErrQuota.Is(e):
		return limited, e.Code
	case e.Kind == fault.Unauthenticated, e.Kind == fault.Forbidden:
		return refused, e.Code
	case e.Kind >= fault.Internal, serving.ErrProviderBusy.Is(e):
		return failed, e.Code
	}
	return invalid, e.Code
}

// Requested counts a request to the API or the console.
func (s *Service) Requested(who access.Principal, kind, refusal string, r activity.Request) {
	s.metrics.requests.WithLabelValues(r.Via, kind, strconv.Itoa(r.Status/100)+"xx").Observe(r.Took.Seconds())
	switch denied := r.Status == http.StatusUnauthorized || r.Status == http.StatusForbidden; {
	case r.Status == http.StatusInternalServerError:
		s.count(server, failed, r.Route)
	case denied && who.Account == "":
		s.count(strangers, refused, refusal)
	case denied:
		s.count(accountsOnly+who.Account, refused, refusal)
	}
}

func minuteOf(t time.Time) int64 { return t.Unix() / 60 }

// flush adds this gateway's tallies to the node's. What it cannot store waits for the next time.
func (s *Service) flush(ctx context.Context, now time.Time, _ Thresholds) error {
	type taken struct {
		about, code string
		outcome     outcome
		calls       int64
		from        *atomic.Int64
	}
	var all []taken
	for about, found := range s.tallies.Range {
		for o := range outcomes {
			counter := &found.(*tally)[o]
			if t := (taken{about: about.(string), outcome: o, calls: counter.calls.Swap(0), from: &counter.calls}); t.calls > 0 {
				if code := counter.code.Load(); code != nil {
					t.code = *code
				}
				all = append(all, t)
			}
		}
	}
	if len(all) == 0 {
		return nil
	}
	err := store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) error {
		for _, t := range all {
			_, err := tx.ExecContext(ctx, `INSERT INTO call_minutes (minute, about, outcome, calls, code) VALUES ($1, $2, $3, $4, $5)
				ON CONFLICT (minute, about, outcome) DO UPDATE SET calls = call_minutes.calls + excluded.calls, code = excluded.code`,
				minuteOf(now), t.about, outcomeNames[t.outcome], t.calls, t.code)
			if err != nil {
				return err
			}
		}
		_, err := tx.ExecContext(ctx, "DELETE FROM call_minutes WHERE minute < $1", minuteOf(now)-shownMinutes)
		return err
	})
	if err != nil {
		for _, t := range all {
			t.from.Add(t.calls)
		}
	}
	return err
}
