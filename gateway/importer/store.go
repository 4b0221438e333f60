package importer

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

const (
	selectImports = "SELECT id, filename, size, digest, encoding, state, settings, done, total, result, created_at FROM imports WHERE account = $1"
	// Findings quote cells, which may be the very personal data that got a row rejected.
	sealPurpose = "import findings"
	// findingsPerCommit keeps the database's write lock free for others.
	findingsPerCommit = 5000
)

var importNoun = fault.Text{EN: "the import", ZH: "导入记录"}

// result is what the latest job left.
type result struct {
	Report  *Report      `json:"report,omitempty"`
	Failure *fault.Error `json:"failure,omitempty"`
}

func scanImport(row store.Row) (i Import, err error) {
	var settings, encoded string
	var createdAt int64
	if err := row.Scan(&i.ID, &i.Filename, &i.Size, &i.digest, &i.encoding, &i.State, &settings, &i.Done, &i.Total, &encoded, &createdAt); err != nil {
		return i, err
	}
	var left result
	err = cmp.Or(json.Unmarshal([]byte(settings), &i.Settings), json.Unmarshal([]byte(encoded), &left))
	i.Report, i.Failure, i.CreatedAt = left.Report, left.Failure, time.UnixMilli(createdAt).UTC()
	return i, err
}

// Get returns one of the caller's imports.
func (s *Service) Get(ctx context.Context, p access.Principal, id string) (Import, error) {
	if err := p.Require(catalog.Drafters...); err != nil {
		return Import{}, err
	}
	upload, err := scanImport(s.platform.DB.QueryRowContext(ctx, selectImports+" AND id = $2", p.Account, id))
	if errors.Is(err, sql.ErrNoRows) {
		err = fault.ErrNotFound.New(importNoun, id)
	}
	return upload, err
}

// List pages the caller's imports, latest first.
func (s *Service) List(ctx context.Context, p access.Principal, r page.Request) (page.Of[Import], error) {
	if err := p.Require(catalog.Drafters...); err != nil {
		return page.Of[Import]{}, err
	}
	return store.Page(ctx, s.platform.DB, r, scanImport, selectImports+" ORDER BY created_at DESC, id", p.Account)
}

// Findings pages what the latest preview or import found, rejections first.
func (s *Service) Findings(ctx context.Context, p access.Principal, id string, r page.Request) (page.Of[Finding], error) {
	if upload, err := s.Get(ctx, p, id); err != nil || upload.Report == nil {
		return page.Of[Finding]{Items: []Finding{}}, err
	}
	sealed, err := store.Page(ctx, s.platform.DB, r, store.Value[[]byte], "SELECT body FROM import_findings WHERE import = $1 ORDER BY serial", id)
	if err != nil {
		return page.Of[Finding]{}, err
	}
	return page.Map(sealed, func(body []byte) (finding Finding, err error) {
		if body, err = s.platform.Keys.Unseal(sealPurpose, body); err == nil {
			err = json.Unmarshal(body, &finding)
		}
		return finding, err
	})
}

func (s *Service) insert(ctx context.Context, p access.Principal, i Import) error {
	_, err := s.platform.DB.ExecContext(ctx, `
		INSERT INTO imports (id, account, filename, size, digest, encoding, state, created_at, used_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $8)`,
		i.ID, p.Account, i.Filename, i.Size, i.digest, i.encoding, i.State, i.CreatedAt.UnixMilli())
	return err
}

// begin makes an idle import busy.
func begin(ctx context.Context, tx *sql.Tx, id, state string, settings Settings) error {
	encoded, err := json.Marshal(settings)
	if err != nil {
		return err
	}
	err = tx.QueryRowContext(ctx, `
		UPDATE imports SET state = $2, settings = $3, done = 0, total = 0, result = '{}', used_at = $4
		WHERE id = $1 AND state NOT IN ($5, $6) RETURNING id`,
		id, state, string(encoded), time.Now().UnixMilli(), Checking, Importing).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		return errBusy.New()
	}
	return err
}

func (s *Service) setTotal(ctx context.Context, id string, total int) error {
	_, err := s.platform.DB.ExecContext(ctx, "UPDATE imports SET done = 0, total = $2 WHERE id = $1", id, total)
	return err
}

func (s *Service) advance(ctx context.Context, id string, entries int) error {
	_, err := s.platform.DB.ExecContext(ctx, "UPDATE imports SET done = done + $2 WHERE id = $1", id, entries)
	return err
}

func (s *Service) finish(ctx context.Context, id string, r *run) error {
	if _, err := s.platform.DB.ExecContext(ctx, "DELETE FROM import_findings WHERE import = $1", id); err != nil {
		return err
	}
	serial := 0
	for findings := range slices.Chunk(r.conclude(), findingsPerCommit) {
		err := store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) error {
			for _, finding := range findings {
				body, err := json.Marshal(finding)
				if serial++; err == nil {
					_, err = tx.ExecContext(ctx, "INSERT INTO import_findings (import, serial, body) VALUES ($1, $2, $3)",
						id, serial, s.platform.Keys.Seal(sealPurpose, body))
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
	if r.preview {
		return s.end(ctx, id, Checked, result{Report: &r.report})
	}
	return s.end(ctx, id, Imported, result{Report: &r.report})
}

func (s *Service) fail(ctx context.Context, id string, failure *fault.Error) error {
	return s.end(ctx, id, Failed, result{Failure: failure})
}

func (s *Service) end(ctx context.Context, id, state string, left result) error {
	encoded, err := json.Marshal(left)
	if err == nil {
		_, err = s.platform.DB.ExecContext(ctx, "UPDATE imports SET state = $2, result = $3, done = total WHERE id = $1", id, state, string(encoded))
	}
	return err
}
