// Package importer brings catalog entries in from agencies' spreadsheets, and writes them out again.
//
// A file is uploaded once and can then be previewed and imported any number of times, each as a
// durable job. Every entry lands as a draft through the catalog's own use cases.
package importer

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/agencies"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/jobs"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/gateway/wait"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// The states of an import.
const (
	Uploaded  = "uploaded"
	Checking  = "checking"
	Checked   = "checked"
	Importing = "importing"
	Imported  = "imported"
	Failed    = "failed"
)

// Import is an uploaded file and its latest preview or import. Only its uploader sees it.
type Import struct {
	ID        string    `json:"id"`
	Filename  string    `json:"filename"`
	Size      int64     `json:"size"`
	State     string    `json:"state" enum:"uploaded,checking,checked,importing,imported,failed"`
	Settings  Settings  `json:"settings"`
	Done      int       `json:"done" doc:"Entries dealt with so far"`
	Total     int       `json:"total" doc:"Entries in the file; 0 while it is being read"`
	Report    *Report   `json:"report,omitempty"`
	CreatedAt time.Time `json:"created_at"`
	// Failure is why the state is failed.
	Failure *fault.Error `json:"-"`

	digest, encoding string
}

// Busy reports whether a preview or an import is under way.
func (i Import) Busy() bool { return i.State == Checking || i.State == Importing }

// Service holds the use cases of import and export.
type Service struct {
	platform *platform.Platform
	agencies *agencies.Service
	catalog  *catalog.Service
}

// New registers the importer's jobs.
func New(p *platform.Platform, a *agencies.Service, c *catalog.Service) (*Service, error) {
	s := &Service{p, a, c}
	jobs.Handle(p.Jobs, s.work)
	jobs.Handle(p.Jobs, s.purge)
	p.Jobs.Every(time.Hour, purgeArgs{})
	// Imports take turns, so that two of one file cannot both find an entry missing and create it.
	return s, errors.Join(p.Jobs.AddQueue(importQueue, 1), p.Jobs.AddQueue(previewQueue, 2))
}

func blobName(id string) string { return "imports/" + id }

// File is an upload.
type File struct {
	Name    string
	Content io.Reader
	// Encoding is needed only for a text file whose own cannot be told.
	Encoding string
}

// Upload keeps a file, encrypted, once its sheets and headers can be read.
func (s *Service) Upload(ctx context.Context, p access.Principal, file File) (Import, error) {
	if err := p.Require(catalog.Drafters...); err != nil {
		return Import{}, err
	}
	upload := Import{
		ID: strings.ToLower(rand.Text()[:16]), Filename: strings.ToValidUTF8(file.Name, "?"), State: Uploaded,
		CreatedAt: time.Now().UTC().Truncate(time.Millisecond), encoding: file.Encoding,
	}
	blob, err := s.platform.Lake.CreateBlob(ctx, blobName(upload.ID))
	if err != nil {
		return Import{}, err
	}
	defer blob.Abort()
	if size, err := io.Copy(blob, io.LimitReader(file.Content, MaxFileBytes+1)); err != nil {
		return Import{}, err
	} else if size > MaxFileBytes {
		return Import{}, tooLarge()
	}
	if upload.digest, upload.Size, err = blob.Commit(); err == nil {
		err = s.withLayout(ctx, upload, func(Layout) error { return s.insert(ctx, p, upload) })
	}
	if err != nil {
		return Import{}, errors.Join(err, s.platform.Lake.RemoveBlob(context.WithoutCancel(ctx), blobName(upload.ID)))
	}
	return upload, nil
}

// withLayout keeps the file open while use reads its sheets.
func (s *Service) withLayout(ctx context.Context, upload Import, use func(Layout) error) error {
	file, err := s.platform.Lake.OpenBlob(ctx, blobName(upload.ID), upload.digest)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // only read
	book, err := tabular.Open(file, file.Size(), tabular.Options{Encoding: upload.encoding})
	if err != nil {
		return err
	}
	layout, err := understand(book, upload.Settings)
	if err != nil {
		return err
	}
	return use(layout)
}

// Layout tells how the file's sheets and columns are understood, under its latest settings.
func (s *Service) Layout(ctx context.Context, p access.Principal, id string) (layout Layout, err error) {
	upload, err := s.Get(ctx, p, id)
	if err != nil {
		return Layout{}, err
	}
	err = s.withLayout(ctx, upload, func(l Layout) error {
		layout = l
		return nil
	})
	return layout, err
}

// Preview starts to find out what importing the file would do. Nothing in the catalog changes.
func (s *Service) Preview(ctx context.Context, p access.Principal, id string, settings Settings) (Import, error) {
	return s.start(ctx, p, id, settings, Checking)
}

// Run starts to import the file. Each entry is saved or rejected by itself.
func (s *Service) Run(ctx context.Context, p access.Principal, id string, settings Settings) (Import, error) {
	return s.start(ctx, p, id, settings, Importing)
}

func (s *Service) start(ctx context.Context, p access.Principal, id string, settings Settings, state string) (Import, error) {
	upload, err := s.Get(ctx, p, id)
	if err == nil {
		err = s.checkSettings(ctx, p, settings)
	}
	if err != nil {
		return Import{}, err
	}
	upload.Settings = settings
	if err := s.withLayout(ctx, upload, Layout.check); err != nil {
		return Import{}, err
	}
	err = store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) error {
		if err := begin(ctx, tx, id, state, settings); err != nil {
			return err
		}
		return s.platform.Jobs.EnqueueTx(ctx, tx, workArgs{ID: id, Who: p, Preview: state == Checking})
	})
	if err != nil {
		return Import{}, err
	}
	return s.Get(ctx, p, id)
}

func (s *Service) checkSettings(ctx context.Context, p access.Principal, settings Settings) error {
	if settings.CreateAgencies || settings.CreateCategories {
		if err := p.Require(access.Reviewer); err != nil {
			return err
		}
	}
	if settings.Agency != "" && !settings.CreateAgencies {
		if _, err := s.agencies.Active(ctx, settings.Agency); err != nil {
			return fault.From(err).At("agency")
		}
	}
	return nil
}

// Wait returns the import once it is no longer busy, or as it is when patience runs out.
func (s *Service) Wait(ctx context.Context, p access.Principal, id string, patience time.Duration) (Import, error) {
	deadline := time.Now().Add(patience)
	for {
		upload, err := s.Get(ctx, p, id)
		if err != nil || !upload.Busy() || !time.Now().Before(deadline) {
			return upload, err
		}
		if !wait.For(ctx, 20*time.Millisecond) {
			return upload, ctx.Err()
		}
	}
}
