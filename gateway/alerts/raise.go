package alerts

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Cause is some trouble, as the code that has seen it describes it.
type Cause struct {
	Kind string
	// About is the thing in trouble, by its ledger key if it has one.
	About string
	// Subject tells apart the causes that share an alert, such as periods.
	Subject string
	// Agencies, two at most, see the alert besides the node's own people.
	Agencies    []string
	Entry, Link string
	// Text is stored in clear and sent to webhooks, so it must hold no row and no secret.
	Text fault.Text
	// Once marks a single event, which is reported once for its subject and never fires.
	Once bool
	// Waning keeps the text that it was last raised with, which tells of it at its worst.
	Waning bool
	// For, if set, lets the cause pass unless it is raised again within that time.
	For time.Duration
}

// Raise reports trouble. While that lasts, raising it again only brings its text up to date, even
// if its alert has been closed.
func (s *Service) Raise(ctx context.Context, c Cause) error {
	if Kinds.Rank(c.Kind) < 0 || len(c.Agencies) > 2 {
		return fmt.Errorf("an alert of the kind %q cannot be raised for %d agencies", c.Kind, len(c.Agencies))
	}
	c.Subject, c.Text = storable(c.Subject), fault.Text{EN: storable(c.Text.EN), ZH: storable(c.Text.ZH)}
	// Nearly every call repeats what is known, and should not wait for the write lock.
	if id, text, err := known(ctx, s.db, c); err != nil || id != "" && (c.Once || c.Waning || text == c.Text && c.For == 0) {
		return err
	}
	now, lapses := s.Now(), int64(0)
	if c.For > 0 {
		lapses = now.Add(c.For).UnixMilli()
	}
	return store.Tx(ctx, s.db, func(tx *sql.Tx) error {
		id, _, err := known(ctx, tx, c)
		if err != nil {
			return err
		} else if id == "" {
			return s.add(ctx, tx, c, now, lapses)
		}
		_, err = tx.ExecContext(ctx, "UPDATE alert_causes SET text_en = $3, text_zh = $4, lapses_at = $5 WHERE alert = $1 AND subject = $2",
			id, c.Subject, c.Text.EN, c.Text.ZH, lapses)
		return err
	})
}

// storable bounds a text that may quote another system, and drops what a database would refuse.
func storable(text string) string {
	return fmt.Sprintf("%.2000s", strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "?"))
}

// known finds the alert that already stands for a cause.
func known(ctx context.Context, q store.Querier, c Cause) (id string, text fault.Text, err error) {
	err = q.QueryRowContext(ctx, `SELECT id, text_en, text_zh FROM alerts JOIN alert_causes ON alert = id
		WHERE about = $1 AND kind = $2 AND subject = $3 AND (firing OR $4) LIMIT 1`, c.About, c.Kind, c.Subject, c.Once).Scan(&id, &text.EN, &text.ZH)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return id, text, err
}

// add joins a new cause to the alert that nobody has closed yet, or opens one.
func (s *Service) add(ctx context.Context, tx *sql.Tx, c Cause, now time.Time, lapses int64) error {
	var agencies [2]string
	copy(agencies[:], c.Agencies)
	id, err := store.Value[string](tx.QueryRowContext(ctx, `
		INSERT INTO alerts (id, kind, about, agency, party, entry, link, raised_at, changed_at, times) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $8, 1)
		ON CONFLICT (kind, about) WHERE closed_at = 0 DO UPDATE SET agency = $4, party = $5, link = $7, changed_at = $8, times = alerts.times + 1 RETURNING id`,
		"alr-"+strings.ToLower(rand.Text()[:10]), c.Kind, c.About, agencies[0], agencies[1], c.Entry, c.Link, now.UnixMilli()))
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO alert_causes (alert, subject, text_en, text_zh, at, firing, lapses_at) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (alert, subject) DO UPDATE SET text_en = $3, text_zh = $4, at = $5, firing = $6, lapses_at = $7`,
		id, c.Subject, c.Text.EN, c.Text.ZH, now.UnixMilli(), !c.Once, lapses)
	if err != nil {
		return err
	}
	return s.tellRaised(ctx, tx, id, now)
}

// Clear says that a cause has passed, if there was one.
func (s *Service) Clear(ctx context.Context, kind, about, subject string) error {
	return s.pass(ctx, func(firing) bool { return true }, "about = $1 AND kind = $2 AND subject = $3", about, kind, subject)
}

// ClearOthers clears a thing's causes of one kind, but for one subject.
func (s *Service) ClearOthers(ctx context.Context, kind, about, kept string) error {
	return s.pass(ctx, func(firing) bool { return true }, "about = $1 AND kind = $2 AND subject <> $3", about, kind, kept)
}

// Set is for a watcher that has seen all the present causes of a kind: it raises them, and clears the rest.
// Those that lapse by themselves are other watchers', and stay.
func (s *Service) Set(ctx context.Context, kind string, causes []Cause) (err error) {
	present := map[[2]string]bool{}
	for _, c := range causes {
		c.Kind, present[[2]string{c.About, c.Subject}] = kind, true
		err = errors.Join(err, s.Raise(ctx, c))
	}
	return errors.Join(err, s.pass(ctx, func(f firing) bool { return !present[[2]string{f.about, f.subject}] }, "kind = $1 AND lapses_at = 0", kind))
}

type firing struct{ alert, about, subject string }

// pass clears the firing causes that meet a condition and are over.
func (s *Service) pass(ctx context.Context, over func(firing) bool, condition string, args ...any) error {
	found, err := store.All(ctx, s.db, func(row store.Row) (f firing, err error) {
		err = row.Scan(&f.alert, &f.about, &f.subject)
		return f, err
	}, "SELECT id, about, subject FROM alerts JOIN alert_causes ON alert = id WHERE firing AND "+condition, args...)
	for _, f := range found {
		if !over(f) {
			continue
		}
		now := s.Now()
		err = errors.Join(err, store.Tx(ctx, s.db, func(tx *sql.Tx) error {
			if _, err := tx.ExecContext(ctx, "UPDATE alert_causes SET firing = FALSE WHERE alert = $1 AND subject = $2", f.alert, f.subject); err != nil {
				return err
			}
			if _, err := tx.ExecContext(ctx, "UPDATE alerts SET changed_at = $2 WHERE id = $1", f.alert, now.UnixMilli()); err != nil {
				return err
			}
			return s.tellPassed(ctx, tx, f.alert, now)
		}))
	}
	return err
}
