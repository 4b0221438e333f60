package monitor

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

const (
	// windowMinutes is how far back calls are judged, the present minute included.
	windowMinutes = 5
	// What is usual for a grant is learnt from so many days, of which it must have been used on three.
	learnDays, leastDays = 62, 3
)

// window is one thing's calls in the last minutes, by outcome.
type window struct {
	calls [outcomes]int64
	codes [outcomes]string
	total int64
	// recent marks the outcomes that this minute or the last has had.
	recent [outcomes]bool
}

// cause is c for trouble with some outcomes. Once they stop, the window's counts only dwindle.
func (w *window) cause(c alerts.Cause, of ...outcome) alerts.Cause {
	c.Waning = !slices.ContainsFunc(of, func(o outcome) bool { return w.recent[o] })
	return c
}

// why says in words what the last call with an outcome ran into.
func (w *window) why(o outcome) fault.Text { return fault.Explain(w.codes[o]) }

func (w *window) troubled(o outcome, t Thresholds) bool {
	return w.calls[o] >= t[Failures] && 100*w.calls[o] >= t[FailurePercent]*w.total
}

func (s *Service) windows(ctx context.Context, now time.Time) (map[string]*window, error) {
	all := map[string]*window{}
	_, err := store.All(ctx, s.platform.DB, func(row store.Row) (about string, err error) {
		var name, code string
		var at, calls int64
		if err := row.Scan(&at, &about, &name, &calls, &code); err != nil {
			return "", err
		}
		if o := slices.Index(outcomeNames[:], name); o >= 0 {
			w := cmp.Or(all[about], new(window))
			all[about], w.total, w.calls[o], w.codes[o] = w, w.total+calls, w.calls[o]+calls, code
			w.recent[o] = at >= minuteOf(now)-1
		}
		return about, nil
	}, "SELECT minute, about, outcome, calls, code FROM call_minutes WHERE minute > $1 ORDER BY minute", minuteOf(now)-windowMinutes)
	return all, err
}

// found gathers causes by kind.
type found map[string][]alerts.Cause

func (f found) add(kind string, c alerts.Cause, text fault.Text) {
	c.Text = text
	f[kind] = append(f[kind], c)
}

func (s *Service) watchCalls(ctx context.Context, now time.Time, t Thresholds) error {
	windows, err := s.windows(ctx, now)
	if err != nil {
		return err
	}
	f, x := found{}, s.platform.Index.Reader()
	for about, w := range windows {
		if strings.Contains(about, "/") {
			err = errors.Join(err, s.judgeRequests(ctx, f, about, w, t))
		} else if grant := x.Record(ledgerpb.GrantKey(about)).GetGrant(); grant != nil {
			usual, failure := s.learn(ctx, about, w.total, now)
			err = errors.Join(err, failure)
			s.judgeGrant(f, x, grant, w, usual, t)
		}
	}
	if err := cmp.Or(err, x.Err); err != nil { // or what was not seen would count as passed
		return err
	}
	for _, kind := range []string{alerts.CallRate, alerts.Timeouts, alerts.Errors, alerts.Unauthorised, alerts.Refusals, alerts.ServerErrors} {
		err = errors.Join(err, s.alerts.Set(ctx, kind, f[kind]))
	}
	return err
}

func (s *Service) judgeGrant(f found, x *index.Reader, grant *ledgerpb.Grant, w *window, usual int64, t Thresholds) {
	c := s.aboutGrant(x, grant, grant.Provider, grant.Consumer)
	c.Link = "/calls?grant=" + grant.Id
	of := say("%s on “%s” (grant %s)", "%s调用“%s”（授权 %s）", x.AgencyName(grant.Consumer), entryName(x, grant.Entry), grant.Id)
	if usual > 0 && w.total >= t[RateFloor] && w.total > t[RateFactor]*usual {
		f.add(alerts.CallRate, w.cause(c, answered, invalid), say("%s: %d calls within five minutes, where its usual peak is %d.", "%s：五分钟内调用 %d 次，平时峰值为 %d 次。", of, w.total, usual))
	} else if w.troubled(limited, t) {
		f.add(alerts.CallRate, w.cause(c, limited), say("%s: %d calls within five minutes were past its limit. The last: %s.", "%s：五分钟内有 %d 次调用超出限额。最近一次：%s。",
			of, w.calls[limited], w.why(limited)))
	}
	if w.troubled(timedOut, t) {
		f.add(alerts.Timeouts, w.cause(c, timedOut), say("%s: %d of %d calls within five minutes took %d ms or more.", "%s：五分钟内 %[3]d 次调用中有 %[2]d 次耗时达到 %[4]d 毫秒。",
			of, w.calls[timedOut], w.total, t[TimeoutMillis]))
	}
	if w.troubled(failed, t) {
		f.add(alerts.Errors, w.cause(c, failed), say("%s: %d of %d calls within five minutes failed. The last: %s.", "%s：五分钟内 %[3]d 次调用中有 %[2]d 次失败。最近一次：%[4]s。",
			of, w.calls[failed], w.total, w.why(failed)))
	}
	if w.calls[refused] > 0 { // whoever has a credential knows the terms
		f.add(alerts.Unauthorised, w.cause(c, refused), say("%s: calls refused within five minutes: %d. The last: %s.", "%s：五分钟内有 %d 次调用被拒绝。最近一次：%s。",
			of, w.calls[refused], w.why(refused)))
	}
}

func (s *Service) judgeRequests(ctx context.Context, f found, about string, w *window, t Thresholds) error {
	c, calls, why := alerts.Cause{About: about}, w.calls[refused], w.why(refused)
	switch account, signedIn := strings.CutPrefix(about, accountsOnly); {
	case about == server && w.calls[failed] >= t[Failures]:
		f.add(alerts.ServerErrors, w.cause(c, failed), say("%d requests failed within five minutes, the last on %s. The server's log has the causes.",
			"五分钟内有 %d 个请求出错，最近一次为 %s，原因见服务器日志。", w.calls[failed], w.codes[failed]))
	case calls < t[Refusals]:
	case signedIn:
		names, err := s.accounts.Names(ctx, account)
		f.add(alerts.Refusals, w.cause(c, refused), say("The account of %s was refused %d times within five minutes. The last: %s.", "%s的账号五分钟内被拒绝 %d 次。最近一次：%s。",
			cmp.Or(names[account], account), calls, why))
		return err
	default:
		f.add(alerts.Unauthorised, w.cause(c, refused), say("%d calls within five minutes had no valid credential. The logs have their addresses. The last: %s.",
			"五分钟内有 %d 次调用未持有效凭据，来源地址见日志。最近一次：%s。", calls, why))
	}
	return nil
}

// learn keeps today's peak, and returns what is usual: the second highest peak of earlier days. So
// a nightly or monthly burst becomes usual, and a single flood does not. It is 0 until enough is known.
func (s *Service) learn(ctx context.Context, grant string, calls int64, now time.Time) (int64, error) {
	today, peak := int64(index.DayOf(now)), int64(0)
	var earlier []int64
	_, err := store.All(ctx, s.platform.DB, func(row store.Row) (day int64, err error) {
		var most int64
		if err = row.Scan(&day, &most); day == today {
			peak = most
		} else {
			earlier = append(earlier, most)
		}
		return day, err
	}, "SELECT day, calls FROM call_peaks WHERE about = $1 AND day BETWEEN $2 AND $3 ORDER BY calls DESC", grant, today-learnDays, today)
	if err == nil && calls > peak {
		err = store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) error {
			if _, err := tx.ExecContext(ctx, "DELETE FROM call_peaks WHERE about = $1 AND day < $2", grant, today-learnDays); err != nil {
				return err
			}
			_, err := tx.ExecContext(ctx, "INSERT INTO call_peaks (about, day, calls) VALUES ($1, $2, $3) ON CONFLICT (about, day) DO UPDATE SET calls = $3", grant, today, calls)
			return err
		})
	}
	if len(earlier) < leastDays {
		return 0, err
	}
	return earlier[1], err
}
