package erasure

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

const (
	lease = "erasure"
	// An entry is looked at again after waitOut while other work must end first, and after retryAfter
	// following a failure. All are looked at every lookEvery.
	waitOut    = 500 * time.Millisecond
	retryAfter = 30 * time.Second
	lookEvery  = 6 * time.Hour
)

// follow notes the entries that a block may have given work. "" stands for all.
func (s *Service) follow(changes []index.Change, _ uint64) {
	for _, change := range changes {
		entry, resource, batch := change.GetEntry(), change.GetResource(), change.GetBatch()
		switch {
		case change.OfPolicy():
			s.plan("", 0)
		case change.GetErasure() != nil, resource.GetRewrites() > change.Before.GetResource().GetRewrites(),
			entry != nil && change.Before.GetEntry().GetLive() != nil && entry.Live.GetNumber() != change.Before.GetEntry().Live.Number,
			batch != nil && !batch.Encrypted && s.mustEncrypt(batch.Entry):
			s.plan(change.EntryCode(), 0)
		}
	}
}

func (s *Service) plan(code string, after time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at, planned := s.due[code]; !planned || time.Until(at) > after {
		s.due[code] = time.Now().Add(after)
	}
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// take returns the entries that are due, and how long it is until the next.
func (s *Service) take() (codes []string, next time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	next = lookEvery
	for code, at := range s.due {
		if left := time.Until(at); left > 0 {
			next = min(next, left)
		} else {
			codes = append(codes, code)
			delete(s.due, code)
		}
	}
	return codes, next
}

// Run does the work as it comes, until ctx ends. One gateway of a node runs it at a time.
func (s *Service) Run(ctx context.Context) {
	s.caughtUp = map[string]bool{}
	for s.plan("", 0); ctx.Err() == nil; {
		codes, next := s.take()
		for _, code := range codes {
			if code == "" {
				s.plan("", lookEvery)
				s.report(ctx, "", s.eachEntry(func(code string) { s.report(ctx, code, s.attend(ctx, code)) }))
			} else {
				s.report(ctx, code, s.attend(ctx, code))
			}
		}
		if len(codes) == 0 {
			select {
			case <-ctx.Done():
			case <-s.wake:
			case <-time.After(next):
			}
		}
	}
}

func (s *Service) report(ctx context.Context, code string, err error) {
	switch {
	case err == nil || ctx.Err() != nil:
	case sharing.ErrEarlierWork.Is(err):
		s.plan(code, waitOut)
	default:
		s.platform.Log.WarnContext(ctx, "erasing or encrypting an entry's data", "entry", code, "error", err)
		delete(s.caughtUp, code)
		s.plan(code, retryAfter)
	}
}

// errNotNow refuses a write to the ledger during Apply.
var errNotNow = errors.New("this waits until the node runs")

type applying struct{}

// Apply makes the node's own batches agree with every erasure on the ledger, as after a restore. It
// writes only to the lake, and leaves the rest to Run.
func (s *Service) Apply(ctx context.Context) error {
	ctx = context.WithValue(ctx, applying{}, true)
	var failures []error
	err := s.eachEntry(func(code string) {
		if s.entry(code).GetNode() != s.platform.NodeID {
			return
		}
		if err := s.platform.Cluster.Do(ctx, lease, func(ctx context.Context) error { return s.catchUp(ctx, code) }); !errors.Is(err, errNotNow) {
			failures = append(failures, err)
		}
	})
	return errors.Join(append(failures, err)...)
}

// eachEntry visits the entries that may have work.
func (s *Service) eachEntry(visit func(code string)) error {
	x, codes := s.platform.Index, map[string]bool{}
	derived, err := x.Derived("")
	for _, code := range derived {
		codes[code] = true
	}
	err = cmp.Or(err, x.Since(index.Erasures, 0, func(item index.Item) error {
		codes[item.EntryCode()] = true
		return nil
	}), x.Each(ledgerpb.ResourceKey(""), func(item index.Item) error {
		if r := item.GetResource(); r.Rewrites > 0 || s.mayHoldPlain(r) && s.mustEncrypt(r.Entry) {
			codes[r.Entry] = true
		}
		return nil
	}))
	for _, code := range slices.Sorted(maps.Keys(codes)) {
		visit(code)
	}
	return err
}

// attend does all that is due for an entry. It is safe to repeat, and to cut short.
func (s *Service) attend(ctx context.Context, code string) error {
	return s.platform.Cluster.Do(ctx, lease, func(ctx context.Context) error {
		var erasures []*ledgerpb.Erasure
		err := s.platform.Index.Since(index.ErasuresOf(code), 0, func(item index.Item) error {
			erasures = append(erasures, item.GetErasure())
			return nil
		})
		if err != nil {
			return err
		} else if s.entry(code).GetNode() != s.platform.NodeID {
			return s.clearCopies(ctx, code, erasures)
		}
		var failures []error
		if !s.caughtUp[code] {
			failures, s.caughtUp[code] = append(failures, s.catchUp(ctx, code)), true
		}
		slices.SortFunc(erasures, func(a, b *ledgerpb.Erasure) int { return cmp.Compare(a.ApprovedAt, b.ApprovedAt) })
		for _, e := range erasures {
			failures = append(failures, s.advance(ctx, e))
		}
		failures = append(failures, s.encrypt(ctx, code), s.discard(ctx, code), s.purge(ctx, code))
		return worst(failures)
	})
}

// worst prefers a failure to a mere wait, which would be tried again far sooner.
func worst(failures []error) error {
	if i := slices.IndexFunc(failures, func(err error) bool { return err != nil && !sharing.ErrEarlierWork.Is(err) }); i >= 0 {
		return failures[i]
	}
	return cmp.Or(failures...)
}

// purge deletes, once for each change, what this node has made from an entry's files or rows.
func (s *Service) purge(ctx context.Context, code string) error {
	item, err := s.platform.Index.Get(ledgerpb.ResourceKey(code))
	resource := item.GetResource()
	if err != nil || resource.GetRewrites() == 0 {
		return err
	}
	var erasures, rewrites uint64
	err = s.platform.DB.QueryRowContext(ctx, "SELECT erasures, rewrites FROM purges WHERE entry = $1", code).Scan(&erasures, &rewrites)
	if err != nil && !errors.Is(err, sql.ErrNoRows) || rewrites >= resource.Rewrites {
		return err
	}
	purges := s.afterRewrite
	if erasures < resource.Erasures {
		purges = slices.Concat(purges, s.afterErasure, []Purge{s.collection.ForgetReports, s.discardDerived})
	}
	var failures []error
	for _, purge := range purges { // a server that is down does not keep the rows in the other places
		failures = append(failures, purge(ctx, code))
	}
	if err := worst(failures); err != nil {
		return err
	}
	_, err = s.platform.DB.ExecContext(ctx, `INSERT INTO purges (entry, erasures, rewrites) VALUES ($1, $2, $3)
		ON CONFLICT (entry) DO UPDATE SET erasures = $2, rewrites = $3`, code, resource.Erasures, resource.Rewrites)
	return err
}

// clearCopies purges another node's entry, and tells the ledger so where this node may have had its rows.
func (s *Service) clearCopies(ctx context.Context, code string, erasures []*ledgerpb.Erasure) error {
	holders, err := s.holders(code)
	if err := cmp.Or(err, s.purge(ctx, code)); err != nil || !slices.Contains(holders, s.platform.NodeID) {
		return err
	}
	for _, e := range erasures {
		if e.State == rules.ErasureDone && !slices.Contains(e.Cleared, s.platform.NodeID) {
			err = errors.Join(err, s.step(ctx, e.Id, rules.ErasureClear))
		}
	}
	return err
}

func (s *Service) step(ctx context.Context, id, action string) error {
	return s.write(ctx, &ledgerpb.Command{Body: &ledgerpb.Command_StepErasure{StepErasure: &ledgerpb.StepErasure{Id: id, Action: action}}})
}

// write commits a command of the node's own.
func (s *Service) write(ctx context.Context, command *ledgerpb.Command) error {
	if ctx.Value(applying{}) != nil {
		return errNotNow
	}
	_, err := s.platform.Ledger.Do(ledger.WithKey(ctx, ""), access.Node, nil, func() (*ledgerpb.Command, error) { return command, nil })
	return err
}
