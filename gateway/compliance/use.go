package compliance

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// use is what a grant has been used for.
type use struct {
	days []day
	last time.Time
}

// day is a grant's answered calls on one day, by China Standard Time.
type day struct {
	day         index.Day
	calls, rows uint64
}

// dailyUse sums up the log of calls by grant. It does not trust the counters that enforce the quotas.
func (s *Service) dailyUse(ctx context.Context, from time.Time) (map[string][]day, error) {
	days := map[string][]day{}
	_, err := store.All(ctx, s.platform.DB, func(row store.Row) (grant string, err error) {
		var d day
		err = row.Scan(&grant, &d.day, &d.calls, &d.rows)
		days[grant] = append(days[grant], d)
		return grant, err
	}, `SELECT subject, (first_at + 8 * 3600000) / 86400000, CAST(sum(lines - refused) AS BIGINT), CAST(sum(amount) AS BIGINT)
		FROM log_sums WHERE kind = 'calls' AND first_at >= $1 GROUP BY 1, 2 ORDER BY 1, 2`, from.UnixMilli())
	return days, err
}

var errFound = errors.New("found")

// lastUse is when the ledger last had a delivery, an answered call or a thematic batch under a grant.
func (s *Service) lastUse(grant *ledgerpb.Grant) (last time.Time, err error) {
	for list, counts := range map[index.List]func(index.Item) bool{
		index.DeliveriesOf(grant.Id): func(index.Item) bool { return true },
		index.AnchorsOf(grant.Id): func(item index.Item) bool {
			return slices.ContainsFunc(item.GetAnchor().Uses, func(u *ledgerpb.GrantUse) bool { return u.Grant == grant.Id && u.Calls > u.Refused })
		},
		index.BatchesFrom(grant.Entry): func(item index.Item) bool {
			return slices.ContainsFunc(item.GetBatch().GetLineage().GetSources(), func(read *ledgerpb.Reading) bool { return read.Grant == grant.Id })
		},
	} {
		err := s.platform.Index.Since(list, 0, func(item index.Item) error {
			if !counts(item) {
				return nil
			} else if item.Time().After(last) {
				last = item.Time()
			}
			return errFound
		})
		if err != nil && !errors.Is(err, errFound) {
			return last, err
		}
	}
	return last, nil
}
