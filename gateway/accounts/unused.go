package accounts

import (
	"context"
	"database/sql"
	"errors"
	"strconv"
	"time"

	"github.com/catalogchain/catalogchain/gateway/store"
)

var errInUse = errors.New("the account has been used meanwhile")

func (s *Service) see(ctx context.Context, tx *sql.Tx, account string) error {
	_, err := tx.ExecContext(ctx, "UPDATE accounts SET seen_at = $2 WHERE id = $1", account, s.now().UnixMilli())
	return err
}

// DisableUnused disables the accounts that nobody has used for as long as the policy says, and
// returns their ids. The system and the security administrator who were seen last always stay.
func (s *Service) DisableUnused(ctx context.Context) (disabled []string, err error) {
	policy, err := s.Rules()
	if err != nil || policy.UnusedDays == 0 {
		return nil, err
	}
	since := s.now().Add(-time.Duration(policy.UnusedDays) * day)
	unused, err := store.All(ctx, s.db, store.Value[string],
		"SELECT id FROM accounts WHERE NOT disabled AND password <> '' AND seen_at < $1 ORDER BY seen_at, id", since.UnixMilli())
	for _, id := range unused {
		_, err := s.change(ctx, id, func(tx *sql.Tx, a Account) error {
			if a.State == Disabled || a.SeenAt.After(since) {
				return errInUse
			}
			if err := disable(ctx, tx, a); err != nil {
				return err
			}
			return s.record(ctx, tx, a.ID, "", "unused", strconv.Itoa(policy.UnusedDays))
		})
		if err == nil {
			disabled = append(disabled, id)
		} else if !errors.Is(err, errInUse) && !errLastAdministrator.Is(err) {
			return disabled, err
		}
	}
	return disabled, err
}
