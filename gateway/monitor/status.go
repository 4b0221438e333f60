package monitor

import (
	"cmp"
	"context"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/health"
	"github.com/catalogchain/catalogchain/gateway/store"
)

// shownMinutes is how far back calls are kept by the minute.
const shownMinutes = 60

// Status is how the node is doing. Parts, disk and certificates are those of the gateway that answers.
type Status struct {
	Gateway      string        `json:"gateway"`
	Parts        []health.Part `json:"parts"`
	Height       uint64        `json:"height" doc:"The blocks that it has applied"`
	Disk         health.Disk   `json:"disk"`
	Certificates []Certificate `json:"certificates"`
	Calls        []Minute      `json:"calls" doc:"The whole node's calls under grants in the last hour, oldest first"`
}

// Minute counts one minute's calls by outcome.
type Minute struct {
	Time     time.Time        `json:"time"`
	Outcomes map[string]int64 `json:"outcomes" doc:"answered, invalid, limited, refused, timed_out, failed, unavailable"`
}

// Status tries the parts, and sums up the last hour's calls.
func (s *Service) Status(ctx context.Context, who access.Principal) (Status, error) {
	if err := who.Require(Overseers...); err != nil {
		return Status{}, err
	}
	now, status := s.alerts.Now(), Status{Gateway: s.platform.Cluster.Name(), Parts: s.health.Parts(), Height: s.platform.Index.Head().Height, Certificates: s.Certificates()}
	status.Disk, _ = s.health.Disk() // the part of that name reports a failure
	for i := range status.Parts {
		if !who.Is(access.SysAdmin) {
			status.Parts[i].Problem = ""
		}
	}
	first := minuteOf(now) - shownMinutes + 1
	for i := range int64(shownMinutes) {
		status.Calls = append(status.Calls, Minute{time.Unix((first+i)*60, 0).UTC(), map[string]int64{}})
	}
	flushed := s.flush(ctx, now, nil)
	_, err := store.All(ctx, s.platform.DB, func(row store.Row) (at int64, err error) {
		var name string
		var calls int64
		if err = row.Scan(&at, &name, &calls); err == nil {
			status.Calls[at-first].Outcomes[name] = calls
		}
		return at, err
	}, "SELECT minute, outcome, CAST(sum(calls) AS BIGINT) FROM call_minutes WHERE minute BETWEEN $1 AND $2 AND about NOT LIKE '%/%' GROUP BY minute, outcome", first, minuteOf(now))
	return status, cmp.Or(flushed, err)
}
