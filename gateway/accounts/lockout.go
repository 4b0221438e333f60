package accounts

import (
	"context"
	"database/sql"
	"math"
	"net/netip"
	"time"

	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

const (
	// MaxFailuresByAddress are allowed in each period of a lock. A whole office may share an address.
	MaxFailuresByAddress = 100
	// maxFamiliar is how many addresses an account is remembered at.
	maxFamiliar = 5
)

// ErrLocked answers a try that is not checked at all.
var ErrLocked = fault.Define(fault.Forbidden, "account.locked",
	"too many failed sign-ins; try again in %d minutes, give a recovery code, or ask an administrator",
	"登录失败次数过多，请 %d 分钟后再试，或使用恢复码，或联系管理员")

// counter counts failures against a username or an address.
type counter struct {
	subject, username string
	allowed           int
}

// countTry counts a try before it is checked, so tries made in parallel get no further than tries
// made in turn. It returns the counters that it raised, the username's first.
//
// An address from which the account has signed in before has a counter of its own and heeds no
// other. Strangers can therefore lock an account only against strangers.
func (s *Service) countTry(ctx context.Context, tx *sql.Tx, policy Policy, account, username, address string) ([]counter, error) {
	now, address := s.now(), network(address)
	if _, err := tx.ExecContext(ctx, "DELETE FROM sign_in_attempts WHERE expires_at <= $1", now.UnixMilli()); err != nil {
		return nil, err
	}
	familiar, err := store.Value[bool](tx.QueryRowContext(ctx,
		"SELECT EXISTS (SELECT 1 FROM familiar_addresses WHERE account = $1 AND address = $2)", account, address))
	if err != nil {
		return nil, err
	}
	const locks = "SELECT coalesce(max(expires_at), 0) FROM sign_in_attempts WHERE attempts >= allowed AND "
	counters := []counter{{"user:" + username, username, policy.Failures}}
	var lock *sql.Row
	if familiar {
		counters[0] = familiarCounter(username, address, policy)
		lock = tx.QueryRowContext(ctx, locks+"subject = $1", counters[0].subject)
	} else {
		if address != "" {
			counters = append(counters, counter{"address:" + address, "", MaxFailuresByAddress})
		}
		lock = tx.QueryRowContext(ctx, locks+"(username = $1 OR subject = $2)", username, "address:"+address)
	}
	if until, err := store.Value[int64](lock); err != nil {
		return nil, err
	} else if until > 0 {
		return nil, ErrLocked.New(int(math.Ceil(store.Instant(until).Sub(now).Minutes())))
	}
	for _, c := range counters {
		// An address is counted in a fixed period, or a busy office's slips would add up for ever.
		_, err := tx.ExecContext(ctx, `
			INSERT INTO sign_in_attempts (subject, username, allowed, attempts, expires_at) VALUES ($1, $2, $3, 1, $4)
			ON CONFLICT (subject) DO UPDATE SET attempts = sign_in_attempts.attempts + 1, allowed = excluded.allowed,
				expires_at = CASE WHEN excluded.username <> '' THEN excluded.expires_at ELSE sign_in_attempts.expires_at END`,
			c.subject, c.username, c.allowed, now.Add(time.Duration(policy.LockMinutes)*time.Minute).UnixMilli())
		if err != nil {
			return nil, err
		}
	}
	return counters, nil
}

func familiarCounter(username, address string, policy Policy) counter {
	return counter{"user:" + username + " " + network(address), username, policy.Failures}
}

// uncount takes back a try that was no wrong guess. One that succeeded also clears its username's counter.
func uncount(ctx context.Context, tx *sql.Tx, counters []counter, succeeded bool) error {
	for _, c := range counters {
		statement := "UPDATE sign_in_attempts SET attempts = attempts - 1 WHERE subject = $1 AND attempts > 0"
		if succeeded && c.username != "" {
			statement = "DELETE FROM sign_in_attempts WHERE subject = $1"
		}
		if _, err := tx.ExecContext(ctx, statement, c.subject); err != nil {
			return err
		}
	}
	return nil
}

func unlock(ctx context.Context, tx *sql.Tx, username string) error {
	_, err := tx.ExecContext(ctx, "DELETE FROM sign_in_attempts WHERE username = $1", username)
	return err
}

// arrive notes that an account's holder has proved who they are, and from where.
func (s *Service) arrive(ctx context.Context, tx *sql.Tx, account, address string) error {
	if err := s.see(ctx, tx, account); err != nil || address == "" {
		return err
	}
	_, err := tx.ExecContext(ctx, `
		INSERT INTO familiar_addresses (account, address, seen_at) VALUES ($1, $2, $3)
		ON CONFLICT (account, address) DO UPDATE SET seen_at = excluded.seen_at`, account, network(address), s.now().UnixMilli())
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `
		DELETE FROM familiar_addresses WHERE account = $1 AND address NOT IN
		(SELECT address FROM familiar_addresses WHERE account = $1 ORDER BY seen_at DESC, address LIMIT $2)`, account, maxFamiliar)
	return err
}

// network names an IPv6 client by its /64, all of which one host may use.
func network(address string) string {
	if ip, err := netip.ParseAddr(address); err == nil && ip.Is6() {
		return netip.PrefixFrom(ip, 64).Masked().String()
	}
	return address
}
