package partners

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// recordsAtOnce keeps each hold of the database's write lock short.
const recordsAtOnce = 500

// Taken counts what became of a document's records.
type Taken struct {
	Changed   int `json:"changed"`
	Withdrawn int `json:"withdrawn"`
	Unchanged int `json:"unchanged" doc:"Also those older than what is held"`
	Returned  int `json:"returned" doc:"Our own entries, and those that came by another way before"`
	Pending   int `json:"pending" doc:"The partner's entries, of any document, that could not be brought into step"`
}

// Take brings in a partner's document.
func (s *Service) Take(ctx context.Context, who access.Principal, id string, document io.Reader) (Taken, error) {
	p, err := s.admit(ctx, who, id)
	if err != nil {
		return Taken{}, err
	}
	records, _, err := p.read(document)
	if err != nil {
		return Taken{}, err
	}
	var taken Taken
	err = s.take(ctx, p, records, &taken)
	return taken, err
}

// take stores what was said before acting on it, so that a crash or a refusal loses nothing.
func (s *Service) take(ctx context.Context, p Partner, records []record, taken *Taken) error {
	// The lease is held while entries are brought into step, and never across a call to a partner.
	ctx, release, err := s.platform.Cluster.Lock(ctx, "partners' entries")
	if err != nil {
		return err
	}
	defer release()
	origin, err := s.origin()
	if err != nil {
		return err
	}
	for some := range slices.Chunk(records, recordsAtOnce) {
		err := store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) error {
			for _, r := range some {
				returned, err := s.returned(ctx, tx, p, r, origin)
				if returned {
					taken.Returned++
				} else if err == nil {
					err = keep(ctx, tx, p, r, taken)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	taken.Pending, err = s.settleAll(ctx, p)
	return err
}

// returned recognises an entry that is here already: by its origin or, where a platform drops or
// replaces that, by our own page or code. Of two that were both taken in, each is still followed.
func (s *Service) returned(ctx context.Context, tx *sql.Tx, p Partner, r record, ours string) (bool, error) {
	switch code, linked := strings.CutPrefix(r.Page, s.pages()); {
	case strings.HasPrefix(r.Origin, ours):
		return true, nil
	case linked:
		return s.wasNamed(p, catalog.ParseCode(code), r.Content.GetName())
	case r.Origin == "":
		return s.wasNamed(p, r.ID, r.Content.GetName())
	}
	return store.Value[bool](tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM partner_entries WHERE origin = $1)
		AND NOT EXISTS (SELECT 1 FROM partner_entries WHERE partner = $2 AND outside = $3)`, r.Origin, p.ID, r.ID))
}

// wasNamed reports whether an entry that is not the partner's own has had a name.
func (s *Service) wasNamed(p Partner, code, name string) (bool, error) {
	revisions, err := s.platform.Index.History(ledgerpb.EntryKey(code))
	return slices.ContainsFunc(revisions, func(revision index.Item) bool {
		entry := revision.GetEntry()
		return entry.GetLive() != nil && entry.Live.Name == name && entry.Agency != p.ID
	}), err
}

func keep(ctx context.Context, tx *sql.Tx, p Partner, r record, taken *Taken) error {
	held, err := scanMirror(tx.QueryRowContext(ctx, "SELECT "+mirrorColumns+" FROM partner_entries WHERE partner = $1 AND outside = $2", p.ID, r.ID))
	unknown := errors.Is(err, sql.ErrNoRows)
	if err != nil && !unknown {
		return err
	}
	encoded, _ := json.Marshal(r) // strings and numbers always encode
	switch {
	case unknown && r.Withdrawn, held.stored == string(encoded), older(r.Updated, held.record.Updated):
		taken.Unchanged++
		return nil
	case r.Withdrawn:
		taken.Withdrawn++
	default:
		taken.Changed++
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO partner_entries (partner, outside, origin, record, pending) VALUES ($1, $2, $3, $4, TRUE)
		ON CONFLICT (partner, outside) DO UPDATE SET origin = COALESCE(NULLIF($3, ''), partner_entries.origin), record = $4, pending = TRUE`, p.ID, r.ID, r.Origin, string(encoded))
	return err
}

// older compares two times, or two dates. It says no where it cannot tell.
func older(a, b string) bool {
	for _, layout := range []string{time.RFC3339, time.DateTime, time.DateOnly} {
		first, firstErr := time.Parse(layout, a)
		if second, err := time.Parse(layout, b); err == nil && firstErr == nil {
			return first.Before(second)
		}
	}
	return false
}

// Mirror is one of a partner's entries.
type Mirror struct {
	OutsideID string      `json:"outside_id"`
	Code      string      `json:"code,omitempty" doc:"Of its entry on this chain"`
	Name      string      `json:"name,omitempty"`
	Provider  string      `json:"provider,omitempty"`
	Withdrawn bool        `json:"withdrawn"`
	Problem   *fault.Text `json:"problem,omitempty" doc:"Why the entry here does not agree with it yet"`

	record record
	stored string
}

const mirrorColumns = "outside, code, record, problem"

func scanMirror(row store.Row) (m Mirror, err error) {
	var problem string
	if err := row.Scan(&m.OutsideID, &m.Code, &m.stored, &problem); err != nil {
		return m, err
	}
	err = cmp.Or(json.Unmarshal([]byte(m.stored), &m.record), json.Unmarshal([]byte(problem), &m.Problem))
	m.Name, m.Provider, m.Withdrawn = m.record.Content.GetName(), m.record.Provider, m.record.Withdrawn
	return m, err
}

// Entries pages a partner's entries, those with a problem first.
func (s *Service) Entries(ctx context.Context, who access.Principal, id string, r page.Request) (page.Of[Mirror], error) {
	if _, err := s.Get(ctx, who, id); err != nil {
		return page.Of[Mirror]{}, err
	}
	return store.Page(ctx, s.platform.DB, r, scanMirror, "SELECT "+mirrorColumns+" FROM partner_entries WHERE partner = $1 ORDER BY pending DESC, outside", id)
}
