// Package inbox tells an agency's people, or a node's reviewers, of what concerns them.
package inbox

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Notice is one message.
type Notice struct {
	ID    string     `json:"id"`
	Time  time.Time  `json:"time"`
	Kind  string     `json:"kind" doc:"A stable name, such as entry.offline"`
	Text  fault.Text `json:"text"`
	Entry string     `json:"entry,omitempty"`
	Link  string     `json:"link,omitempty" doc:"The console page that it is about"`
	Read  bool       `json:"read"`

	// Agency is whom it is for; empty means the node's reviewers.
	Agency string `json:"-"`
	// Cause names the event. Posting it again to the same agency changes nothing.
	Cause string `json:"-"`
}

// Service holds the inbox's use cases.
type Service struct{ platform *platform.Platform }

// New starts taking notices from the chain. Call it before the ledger client starts.
func New(p *platform.Platform) *Service {
	s := &Service{p}
	p.Index.Before(s.announce)
	return s
}

// Post stores notices. One without a time is dated now.
func (s *Service) Post(ctx context.Context, notices ...Notice) error {
	if len(notices) == 0 {
		return nil
	}
	return store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) error {
		for _, n := range notices {
			if n.Time.IsZero() {
				n.Time = time.Now()
			}
			id := sha256.Sum256([]byte(n.Agency + "\x00" + n.Cause))
			_, err := tx.ExecContext(ctx, `
				INSERT INTO notices (id, agency, at, kind, text_en, text_zh, entry, link)
				VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING`,
				hex.EncodeToString(id[:10]), n.Agency, n.Time.UnixMilli(), n.Kind, n.Text.EN, n.Text.ZH, n.Entry, n.Link)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// box is the agency column of a principal's notices.
func box(p access.Principal) string {
	if p.Role.InAgency() || p.Is(access.Reviewer) {
		return p.Agency
	}
	return string(p.Role)
}

// Filter narrows the inbox.
type Filter struct {
	Unread bool `query:"unread" doc:"Only what the caller has not read"`
	page.Request
}

// List pages a principal's notices, newest first.
func (s *Service) List(ctx context.Context, p access.Principal, f Filter) (page.Of[Notice], error) {
	scan := func(row store.Row) (n Notice, err error) {
		var at int64
		err = row.Scan(&n.ID, &at, &n.Kind, &n.Text.EN, &n.Text.ZH, &n.Entry, &n.Link, &n.Read)
		n.Time = time.UnixMilli(at).UTC()
		return n, err
	}
	return store.Page(ctx, s.platform.DB, f.Request, scan, `
		SELECT id, at, kind, text_en, text_zh, entry, link, notice IS NOT NULL
		FROM notices LEFT JOIN notices_read ON notice = id AND account = $1
		WHERE agency = $2 AND (notice IS NULL OR NOT $3) ORDER BY at DESC, id`, p.Account, box(p), f.Unread)
}

// MarkRead marks one notice as read by a principal, or all of them if id is empty.
func (s *Service) MarkRead(ctx context.Context, p access.Principal, id string) error {
	result, err := s.platform.DB.ExecContext(ctx, `
		INSERT INTO notices_read (account, notice) SELECT $1, id FROM notices WHERE agency = $2 AND $3 IN (id, '')
		ON CONFLICT (account, notice) DO UPDATE SET account = excluded.account`, p.Account, box(p), id)
	if err != nil || id == "" {
		return err
	}
	if count, err := result.RowsAffected(); err != nil || count > 0 {
		return err
	}
	return fault.ErrNotFound.New(fault.Text{EN: "notice", ZH: "通知"}, id)
}
