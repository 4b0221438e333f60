package monitor

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/audit"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// The thresholds. Counts are of calls within five minutes.
const (
	RateFactor     = "rate_factor"
	RateFloor      = "rate_floor"
	TimeoutMillis  = "timeout_ms"
	Failures       = "failures"
	FailurePercent = "failure_percent"
	Refusals       = "refusals"
	ExpiryDays     = "expiry_days"
)

// Threshold is one of the numbers at which alerts begin.
type Threshold struct {
	Name                 string
	Default, Least, Most int64
	Meaning              fault.Text
}

// AllThresholds lists them. Their bounds keep any alert from being switched off.
var AllThresholds = []Threshold{
	{RateFactor, 3, 2, 100, say("Times a grant's usual peak that make a rate unusual", "达到平时峰值的多少倍视为频次异常")},
	{RateFloor, 300, 1, 1_000_000, say("Calls in five minutes below which no rate is unusual", "五分钟内少于多少次调用不视为频次异常")},
	{TimeoutMillis, 5000, 1, 60_000, say("Milliseconds from which a call counts as timed out", "调用耗时达到多少毫秒视为超时")},
	{Failures, 5, 1, 1000, say("Failed, timed-out or over-limit calls in five minutes that raise an alert", "五分钟内错误、超时或超限多少次即告警")},
	{FailurePercent, 1, 0, 50, say("Percent of a grant's calls that those must also be", "上述调用至少占该授权调用的百分比")},
	{Refusals, 20, 1, 1000, say("Refusals of one account, or of unknown callers, in five minutes that raise an alert", "同一账号或未知调用方五分钟内被拒绝多少次即告警")},
	{ExpiryDays, 30, 7, 180, say("Days of warning before a grant, credential or certificate ends", "授权、凭据和证书到期前多少天告警")},
}

// Thresholds has values by name.
type Thresholds map[string]int64

var defaults = func() Thresholds {
	all := Thresholds{}
	for _, t := range AllThresholds {
		all[t.Name] = t.Default
	}
	return all
}()

func (t Thresholds) timeout() time.Duration {
	return time.Duration(t[TimeoutMillis]) * time.Millisecond
}

// expiring reports whether an end is near enough to warn of, or past.
func (t Thresholds) expiring(end, now time.Time) bool {
	return end.Before(now.AddDate(0, 0, int(t[ExpiryDays])))
}

// thresholds also brings the copy that calls read up to date.
func (s *Service) thresholds(ctx context.Context) (Thresholds, error) {
	t := maps.Clone(defaults)
	_, err := store.All(ctx, s.platform.DB, func(row store.Row) (name string, err error) {
		var value int64
		err = row.Scan(&name, &value)
		t[name] = value
		return name, err
	}, "SELECT name, value FROM monitor_thresholds")
	if err == nil {
		s.slow.Store(int64(t.timeout()))
	}
	return t, err
}

// Thresholds returns them all.
func (s *Service) Thresholds(ctx context.Context, who access.Principal) (Thresholds, error) {
	if err := who.Require(Overseers...); err != nil {
		return nil, err
	}
	return s.thresholds(ctx)
}

// ChangeThresholds sets those that are given.
func (s *Service) ChangeThresholds(ctx context.Context, who access.Principal, in Thresholds) (Thresholds, error) {
	if err := who.Require(access.SecAdmin); err != nil {
		return nil, err
	}
	var problems fault.List
	for _, name := range slices.Sorted(maps.Keys(in)) {
		i := slices.IndexFunc(AllThresholds, func(t Threshold) bool { return t.Name == name })
		if i < 0 {
			return nil, fault.ErrChoice.New(fmt.Sprintf("%.40s", name), strings.Join(slices.Sorted(maps.Keys(defaults)), ", "))
		} else if t := AllThresholds[i]; in[name] < t.Least || in[name] > t.Most {
			problems.Add(audit.ErrRange.New(t.Least, t.Most).At(name))
		}
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	err := store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) error {
		for name, value := range in {
			if _, err := tx.ExecContext(ctx, "INSERT INTO monitor_thresholds (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2", name, value); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	access.Concerns(ctx, fmt.Sprint(in))
	return s.thresholds(ctx)
}
