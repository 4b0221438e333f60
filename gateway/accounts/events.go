package accounts

import (
	"context"
	"database/sql"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/store"
)

// Event is one thing that was done to an account or with its password.
type Event struct {
	At     time.Time `json:"at"`
	Actor  string    `json:"actor,omitempty" doc:"The name of the account that did it; absent if nobody was signed in"`
	Action string    `json:"action" enum:"created,changed,disabled,enabled,reset,recovered,password_set,signed_in,sign_in_failed,code_failed,token_created,token_revoked,approved,unused,factor_set,factor_removed,recovery_used,recovery_renewed,sso_connected,sso_disconnected"`
	Detail string    `json:"detail,omitempty"`
}

func (s *Service) record(ctx context.Context, tx *sql.Tx, account, actor, action, detail string) error {
	access.Concerns(ctx, strings.TrimSpace("account/"+account+" "+action+" "+detail))
	_, err := tx.ExecContext(ctx, `
		INSERT INTO account_events (account, serial, at, actor, action, detail)
		VALUES ($1, (SELECT coalesce(max(serial), 0) + 1 FROM account_events WHERE account = $1), $2, $3, $4, $5)`,
		account, s.now().UnixMilli(), actor, action, detail)
	return err
}

// Events returns an account's history, newest first, to its holder or to an overseer.
func (s *Service) Events(ctx context.Context, p access.Principal, who string, r page.Request) (page.Of[Event], error) {
	account, err := s.Get(ctx, p, who)
	if err != nil {
		return page.Of[Event]{}, err
	}
	scan := func(row store.Row) (e Event, err error) {
		var at int64
		err = row.Scan(&at, &e.Actor, &e.Action, &e.Detail)
		e.At = store.Instant(at)
		return e, err
	}
	return store.Page(ctx, s.db, r, scan, `
		SELECT at, coalesce(name, actor), action, detail FROM account_events LEFT JOIN accounts ON id = actor
		WHERE account = $1 ORDER BY serial DESC`, account.ID)
}
