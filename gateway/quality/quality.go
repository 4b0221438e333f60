// Package quality checks an entry's rows against its rules, and reports on them by the six
// dimensions of GB/T 36344.
//
// Rules come from the entry's items, from built-in checks and from its expressions, so they are
// versioned with it. A row that fails one is set aside in the lake with its problems in its note.
// A batch's scores go on the ledger, with the digest of the counts behind them.
package quality

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/jobs"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Service holds the use cases of quality.
type Service struct {
	// Granted opens another agency's entry for an agency's rules. It is set before the node starts.
	Granted func(ctx context.Context, agency, code string, items []string) (*Source, error)

	platform *platform.Platform
	entries  *catalog.Service
	tables   tableCache
	trials   *lake.Lake
	trying   *semaphore.Weighted
}

// New returns the service, and has the catalog refuse expressions that do not compile.
func New(p *platform.Platform, entries *catalog.Service) *Service {
	entries.CheckRules(Validate)
	s := &Service{platform: p, entries: entries, trials: p.Staging("trials"), trying: semaphore.NewWeighted(maxTrials)}
	jobs.Handle(p.Jobs, s.sweep)
	p.Jobs.Every(time.Hour, sweepJob{})
	return s
}

// Record keeps a batch's result, and returns what the ledger takes of it.
func (s *Service) Record(ctx context.Context, c *Checker, a Arrival) (q *ledgerpb.Quality, err error) {
	result, q := c.Finish(a)
	q.Report, err = s.platform.Notes.Save(ctx, result)
	return q, err
}
