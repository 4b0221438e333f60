package inbox

import (
	"context"
	"database/sql"
	"errors"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// addCount takes the agency, the account that has read the notices or "" for new ones, their role, and how many.
const addCount = `INSERT INTO notice_counts (agency, account, role, notices) VALUES ($1, $2, $3, $4)
	ON CONFLICT (agency, account, role) DO UPDATE SET notices = notice_counts.notices + excluded.notices`

func countPosted(ctx context.Context, tx *sql.Tx, fresh []Notice) error {
	counts := map[[2]string]int{}
	for _, n := range fresh {
		counts[[2]string{n.Agency, string(n.Role)}]++
	}
	for to, count := range counts {
		if _, err := tx.ExecContext(ctx, addCount, to[0], "", to[1], count); err != nil {
			return err
		}
	}
	return nil
}

// Count says how many notices a principal has, and how many of them are unread.
func (s *Service) Count(ctx context.Context, p access.Principal) (all, unread int, err error) {
	var read int
	err = s.platform.DB.QueryRowContext(ctx, `
		SELECT coalesce(sum(notices) FILTER (WHERE account = ''), 0), coalesce(sum(notices) FILTER (WHERE account <> ''), 0)
		FROM notice_counts WHERE agency = $1 AND account IN ('', $2) AND role IN ('', $3)`, Box(p), p.Account, string(p.Role)).Scan(&all, &read)
	return all, all - read, err
}

// MarkRead marks one notice as read by a principal, or all of them if id is empty.
func (s *Service) MarkRead(ctx context.Context, p access.Principal, id string) error {
	if id == "" {
		return s.markAllRead(ctx, p)
	}
	return store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) error {
		role, err := store.Value[string](tx.QueryRowContext(ctx, "SELECT role FROM notices WHERE id = $1 AND agency = $2", id, Box(p)))
		if errors.Is(err, sql.ErrNoRows) {
			return fault.ErrNotFound.New(fault.Text{EN: "notice", ZH: "通知"}, id)
		} else if err != nil {
			return err
		}
		marked, err := store.All(ctx, tx, store.Value[string],
			"INSERT INTO notices_read (account, notice) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING notice", p.Account, id)
		if len(marked) > 0 {
			_, err = tx.ExecContext(ctx, addCount, Box(p), p.Account, role, 1)
		}
		return err
	})
}

func (s *Service) markAllRead(ctx context.Context, p access.Principal) error {
	if _, unread, err := s.Count(ctx, p); err != nil || unread == 0 {
		return err
	}
	return store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx,
			"INSERT INTO notices_read (account, notice) SELECT $1, id FROM notices WHERE agency = $2 ON CONFLICT DO NOTHING", p.Account, Box(p))
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `
			INSERT INTO notice_counts (agency, account, role, notices) SELECT agency, $1, role, notices FROM notice_counts WHERE agency = $2 AND account = ''
			ON CONFLICT (agency, account, role) DO UPDATE SET notices = excluded.notices`, p.Account, Box(p))
		return err
	})
}
