package collection

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/tabular"
)

// abandonedAfter is how long a staged file that no run needs may lie unchanged. Until then it may
// be an upload that is still arriving.
const abandonedAfter = time.Hour

// uploads is the source whose runs each read one staged file.
type uploads struct {
	blobs *lake.Lake
}

func (u *uploads) stage(ctx context.Context, id string, file io.Reader) (digest string, size int64, err error) {
	staged, err := u.blobs.Stage(ctx, id, io.LimitReader(file, MaxUploadGB<<30+1))
	switch {
	case err != nil:
	case staged.Size == 0:
		err = tabular.ErrEmpty.New().At("file")
	case staged.Size > MaxUploadGB<<30:
		err = ErrUploadSize.New(MaxUploadGB).At("file")
	default:
		return staged.Digest, staged.Size, nil
	}
	_ = u.blobs.Unstage(context.WithoutCancel(ctx), id) // the sweep takes what this leaves
	return "", 0, err
}

func (u *uploads) release(ctx context.Context, r *run) error {
	return errors.Join(u.blobs.Unstage(ctx, r.ID), u.blobs.Unstage(ctx, r.ID+"-table"))
}

// sweep deletes what a crash left between staging a file and queueing its run.
func (u *uploads) sweep(ctx context.Context, needed []string) error {
	return u.blobs.SweepStaged(ctx, time.Now().Add(-abandonedAfter), func(name string) bool {
		run, _, _ := strings.Cut(name, "-") // a run may stage several files
		return slices.Contains(needed, run)
	})
}

func (u *uploads) open(ctx context.Context, r *run, p *plan) (feed, error) {
	file, err := u.blobs.OpenStaged(ctx, r.ID, r.Input.Digest)
	if err != nil {
		return nil, err
	}
	f := &fileFeed{file: file, name: r.Input.Name, options: r.Input.Options, declared: r.Input.declared(), plan: p}
	if f.bundle, err = openBundle(file, file.Size()); f.bundle != nil {
		err = u.unpackTable(ctx, r.ID+"-table", f)
	}
	if err != nil {
		f.close()
		return nil, err
	}
	return f, f.start()
}

// unpackTable turns a feed from an archive to the table in it.
func (u *uploads) unpackTable(ctx context.Context, name string, f *fileFeed) error {
	content, err := f.bundle.open(f.bundle.table)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }() // only read
	staged, err := u.blobs.Stage(ctx, name, content)
	if err != nil {
		return err
	}
	table, err := u.blobs.OpenStaged(ctx, name, staged.Digest)
	if err != nil {
		return err
	}
	f.file, f.archive, f.name = table, f.file, f.bundle.table
	if len(f.bundle.files) > 1 {
		f.attach = f.bundle.open
	}
	return nil
}
