package probe

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"golang.org/x/sync/errgroup"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Daily is the schedule of a source that is given none.
const Daily = "daily"

const (
	roundInterval = 5 * time.Minute
	sideBySide    = 4 // sources checked, or tables sampled, at once
)

// Schedules say how often a source is checked for drift.
var Schedules = rules.Vocabulary{
	rules.NewTerm("hourly", "Hourly", "每小时"), rules.NewTerm(Daily, "Daily", "每日"), rules.NewTerm("weekly", "Weekly", "每周"), rules.NewTerm("off", "Off", "不定时检查"),
}

var intervals = map[string]time.Duration{"hourly": time.Hour, Daily: 24 * time.Hour, "weekly": 7 * 24 * time.Hour}

// round is the job that checks whichever sources are due. The next round is its retry.
type round struct{}

func (round) Kind() string                 { return "probe.round" }
func (round) InsertOpts() river.InsertOpts { return river.InsertOpts{MaxAttempts: 1} }

func (s *Service) work(ctx context.Context, _ *river.Job[round]) error {
	return s.CheckDue(ctx, time.Now())
}

// CheckDue checks each source whose interval has passed since it was last checked, and tells its
// agency, once for each outage, if it cannot be read.
func (s *Service) CheckDue(ctx context.Context, now time.Time) error {
	var checks errgroup.Group
	checks.SetLimit(sideBySide)
	for schedule, interval := range intervals {
		due, err := store.All(ctx, s.platform.DB, store.Value[string],
			`SELECT source FROM probes WHERE schedule = $1 AND checked_at <= $2`, schedule, now.Add(-interval).UnixMilli())
		if err != nil {
			return errors.Join(err, checks.Wait())
		}
		for _, id := range due {
			checks.Go(func() error { return s.checkOnSchedule(ctx, id) })
		}
	}
	return checks.Wait()
}

func (s *Service) checkOnSchedule(ctx context.Context, id string) error {
	from, err := s.sources.Get(ctx, access.Node, id)
	if err != nil {
		return err
	}
	if err = s.check(ctx, from); !errors.Is(err, errUnread) {
		return err
	}
	last, err := s.lastReading(ctx, id)
	if err != nil || last.failure == nil {
		return err
	}
	return s.inbox.Post(ctx, inbox.Notice{
		Agency: from.Agency, Cause: fmt.Sprint("unread ", id, " since ", last.readAt), Kind: "probe.unread", Link: "/probes/" + id,
		Text: fault.Text{
			EN: fmt.Sprintf("The source “%s” cannot be checked: %s.", from.Name, last.failure.Text.EN),
			ZH: fmt.Sprintf("无法检查数据源“%s”：%s。", from.Name, last.failure.Text.ZH),
		},
	})
}

// Check reads a source now, and raises whatever has drifted.
func (s *Service) Check(ctx context.Context, p access.Principal, id string) (Probe, error) {
	from, err := s.sources.Manage(ctx, p, id)
	if err == nil {
		err = s.check(ctx, from)
	}
	if err != nil {
		return Probe{}, err
	}
	return s.view(ctx, p, from)
}

func (s *Service) check(ctx context.Context, from source.Source) error {
	ctx, release, err := s.lock(ctx, from.Agency)
	if err != nil {
		return err
	}
	defer release()
	err = s.refresh(ctx, from.ID)
	if err == nil {
		err = s.raise(ctx, from.ID)
	}
	// A source that is down waits for its next turn, lest a changed password lock its account.
	if err != nil && !errors.Is(err, errUnread) {
		return err
	}
	_, failed := s.platform.DB.ExecContext(ctx, `UPDATE probes SET checked_at = $2 WHERE source = $1`, from.ID, time.Now().UnixMilli())
	return cmp.Or(failed, err)
}

// raise has the ledger verify each entry whose drift has appeared, changed or ended. A failed
// verification is what notifies the agency and the reviewers. Unchanged drift writes nothing.
func (s *Service) raise(ctx context.Context, id string) error {
	rows, err := s.probed(ctx, `source = $1 AND entry IS NOT NULL`, id)
	if err != nil {
		return err
	}
	reader, digests := s.platform.Index.Reader(), map[string]string{}
	var changed []catalog.Ref
	for _, row := range rows {
		if differences := s.table(access.Node, reader, row).Differences; len(differences) > 0 {
			digests[row.entry] = fmt.Sprintf("%x", sha256.Sum256([]byte(differences.Err().Error())))
		}
		if digests[row.entry] != row.raised && row.describedBy(reader) != nil {
			changed = append(changed, catalog.Ref{Code: row.entry})
		}
	}
	if reader.Err != nil {
		return reader.Err
	}
	var failures []error
	for refs := range slices.Chunk(changed, catalog.MaxBulk) {
		results, err := s.catalog.VerifyAll(ledger.WithKey(ctx, ""), access.Node, refs)
		failures = append(failures, err)
		for _, r := range results {
			// The ledger comes first: a crash in between raises the drift twice, and never loses it.
			if r.Err == nil {
				_, r.Err = s.platform.DB.ExecContext(ctx, `UPDATE probed_tables SET raised = $2 WHERE entry = $1`, r.Code, digests[r.Code])
			}
			failures = append(failures, r.Err)
		}
	}
	return cmp.Or(failures...)
}

// checkResource is the probe's part in a verification. It reads each source once for a request.
// One that is down holds up no review: its entry counts as unchecked, unless it is known to differ.
func (s *Service) checkResource(ctx context.Context, entry *ledgerpb.Entry, content *ledgerpb.Content) (bool, fault.List, error) {
	rows, err := s.probed(ctx, `entry = $1`, entry.Code)
	if err != nil || len(rows) == 0 {
		return false, nil, err
	}
	last, err := s.lastReading(ctx, rows[0].source)
	if err != nil {
		return false, nil, err
	}
	read := last.failure == nil
	if last.triedAt < catalog.Began(ctx).UnixMilli() {
		err := s.refresh(ctx, rows[0].source)
		if read = err == nil; !read && !errors.Is(err, errUnread) {
			return false, nil, err
		}
		if rows, err = s.probed(ctx, `entry = $1`, entry.Code); err != nil || len(rows) == 0 {
			return false, nil, err
		}
	}
	return read, rows[0].drift(content), nil
}
