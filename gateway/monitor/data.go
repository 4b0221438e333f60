package monitor

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/quality"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// stoppages are the alerts that already say why an entry's data is old.
var stoppages = []string{alerts.Silence, alerts.Failing, alerts.Stopped, alerts.Mismatch}

// watchData finds the entries whose data is older than their update cycle allows.
func (s *Service) watchData(ctx context.Context, now time.Time, _ Thresholds) error {
	counts, err := s.alerts.Counts(ctx, now)
	if err != nil {
		return err
	}
	explained := map[string]bool{}
	for _, c := range counts {
		explained[c.Entry] = explained[c.Entry] || c.Firing > 0 && slices.Contains(stoppages, c.Kind)
	}
	f, x := found{}, s.platform.Index.Reader()
	err = s.platform.Index.Each(ledgerpb.ResourceKey(""), func(item index.Item) error {
		code := item.GetResource().Entry
		entry := x.Record(ledgerpb.EntryKey(code)).GetEntry()
		if entry.GetNode() != s.platform.NodeID || entry.Offline || explained[code] || !rules.Attached(entry, item.GetResource()) {
			return ctx.Err()
		}
		live, last := x.Content(code, entry.Live), lastCollected(x, item.GetResource())
		allowed := quality.Allowances[live.GetCycle()]
		// A thematic entry is as fresh as its sources, which are watched.
		if allowed == 0 || now.Sub(last) <= allowed || live.Derivation != nil {
			return nil
		}
		last, err := s.lastHeard(ctx, code, last)
		if now.Sub(last) > allowed {
			f.add(alerts.Stale, alerts.Cause{About: ledgerpb.EntryKey(code), Agencies: []string{entry.Agency}, Entry: code, Link: inbox.EntryLink(code)},
				say("“%s” has not been updated since %s. Its update cycle is: %s.", "“%s”自 %s 起未更新，其更新周期为%s。",
					live.Name, last.In(platform.Zone).Format("2006-01-02 15:04"), rules.Cycles.Label(live.Cycle)))
		}
		return err
	})
	if err := cmp.Or(err, x.Err); err != nil {
		return err
	}
	return s.alerts.Set(ctx, alerts.Stale, f[alerts.Stale])
}

// lastCollected is when the source last gave a batch. An erasure, an encryption, a withdrawal or a
// compaction changes an entry's data without making it any fresher.
func lastCollected(x *index.Reader, resource *ledgerpb.Resource) time.Time {
	number := resource.LastBatch
	for number > 1 && x.Record(ledgerpb.BatchKey(resource.Entry, number)).GetBatch().GetCompaction() != nil {
		number--
	}
	return x.Item(ledgerpb.BatchKey(resource.Entry, number)).Recorded()
}

// lastHeard also counts a report of no rows and, where no reports are owed, a scheduled run that found no change.
func (s *Service) lastHeard(ctx context.Context, code string, last time.Time) (time.Time, error) {
	err := s.platform.Index.Since(index.TasksOf(code), 0, func(item index.Item) error {
		heard, err := store.All(ctx, s.platform.DB, store.Value[int64], `
			SELECT at FROM periods WHERE task = $1 AND number = (SELECT max(number) FROM periods WHERE task = $1)
			UNION ALL SELECT finished_at FROM runs JOIN pulls USING (task) WHERE task = $1 AND idle AND state = $2 AND silence = 0`,
			item.GetTask().Id, collection.Succeeded)
		last = time.UnixMilli(slices.Max(append(heard, last.UnixMilli())))
		return err
	})
	return last, err
}
