// Package inbox tells an agency's people, or a node's reviewers, of what concerns them and of
// what waits for them, with its deadline.
package inbox

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"net/http"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/calendar"
	"github.com/catalogchain/catalogchain/gateway/jobs"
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
	// Role, if set, narrows an agency's people to one role.
	Role access.Role `json:"-"`
	// Cause names the event. Posting it again to the same agency changes nothing.
	Cause string `json:"-"`
}

func (n Notice) id() string { return shortHash(n.Agency + "\x00" + n.Cause) }

func shortHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:10])
}

// Service holds the inbox's use cases.
type Service struct {
	platform *platform.Platform
	accounts *accounts.Service
	calendar *calendar.Service
	client   *http.Client
	trackers []Tracker
}

// New starts taking notices and tasks from the chain. Call it before the ledger client and the jobs start.
func New(p *platform.Platform, a *accounts.Service, c *calendar.Service, dial Dial) (*Service, error) {
	s := &Service{platform: p, accounts: a, calendar: c, client: hookClient(dial)}
	s.Track(s.trackEntry)
	p.Index.Before(s.announce)
	p.Index.Before(s.track)
	c.OnChange(s.reschedule)
	jobs.Handle(p.Jobs, s.remindJob)
	jobs.Handle(p.Jobs, s.forwardJob)
	p.Jobs.Every(remindEvery, remindArgs{})
	return s, p.Jobs.AddQueue(hookQueue, hookWorkers)
}

// Post stores notices, and has new ones sent to their readers' webhooks. One without a time is dated now.
func (s *Service) Post(ctx context.Context, notices ...Notice) error {
	if len(notices) == 0 {
		return nil
	}
	return store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) error { return s.PostTx(ctx, tx, notices...) })
}

// PostTx is Post within the transaction that brings the notices about.
func (s *Service) PostTx(ctx context.Context, tx *sql.Tx, notices ...Notice) error {
	var fresh []Notice
	for _, n := range notices {
		if n.Time.IsZero() {
			n.Time = time.Now()
		}
		added, err := store.All(ctx, tx, store.Value[string], `
			INSERT INTO notices (id, agency, role, at, kind, text_en, text_zh, entry, link)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT DO NOTHING RETURNING id`,
			n.id(), n.Agency, string(n.Role), n.Time.UnixMilli(), n.Kind, n.Text.EN, n.Text.ZH, n.Entry, n.Link)
		if err != nil {
			return err
		}
		if len(added) > 0 {
			fresh = append(fresh, n)
		}
	}
	if err := countPosted(ctx, tx, fresh); err != nil {
		return err
	}
	return s.forward(ctx, tx, fresh)
}

// Box is the Agency of the notices that reach a principal.
func Box(p access.Principal) string {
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
	total, unread, err := s.Count(ctx, p)
	if err != nil {
		return page.Of[Notice]{}, err
	} else if f.Unread {
		total = unread
	}
	// Asking for no more than there are ends the search for unread ones at the last.
	r := f.Clamp()
	notices, err := store.All(ctx, s.platform.DB, scan, `
		SELECT id, at, kind, text_en, text_zh, entry, link, notice IS NOT NULL
		FROM notices LEFT JOIN notices_read ON notice = id AND account = $1
		WHERE agency = $2 AND role IN ('', $4) AND (notice IS NULL OR NOT $3) ORDER BY at DESC, id LIMIT $5 OFFSET $6`,
		p.Account, Box(p), f.Unread, string(p.Role), min(r.Limit, max(total-r.Offset, 0)), r.Offset)
	return page.Of[Notice]{Total: total, Items: notices}, err
}
