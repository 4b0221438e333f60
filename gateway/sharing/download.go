package sharing

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// MaxWait is how long a call waits for a file: less than proxies commonly wait for an answer.
const MaxWait = 20 * time.Second

// Why a delivery's file cannot be had.
var (
	ErrPreparing = fault.Define(fault.Conflict, "delivery.preparing",
		"the file of delivery %s is still being prepared", "交付 %s 的文件仍在生成中")
	ErrExpired = fault.Define(fault.Conflict, "delivery.expired",
		"the file of delivery %s is no longer offered; ask for a new one", "交付 %s 的文件已过期，请重新获取数据")
)

// File is a download. Write checks the file's digest before it writes anything.
type File struct {
	Name, Type string
	Size       int64
	Write      func(io.Writer) error
}

// Open returns a delivery's file, after waiting up to MaxWait for it. However lately the file was
// prepared, the grant, the source batches and the file are each checked against the ledger again.
func (s *Service) Open(ctx context.Context, p access.Principal, id string) (File, error) {
	view, err := s.Await(ctx, p, id, MaxWait)
	if err != nil {
		return File{}, err
	}
	t, err := s.permit(ctx, p, view.Grant)
	if err := cmp.Or(err, view.unfinished()); err != nil {
		return File{}, err
	}
	records, err := s.platform.Ledger.Read(ctx, ledgerpb.DeliveryKey(id))
	if err != nil {
		return File{}, err
	}
	record := records[0].GetDelivery()
	if view.State != Ready || record.GetGrant() != t.grant.Id || record.GrantRevision != t.revision {
		return File{}, ErrExpired.New(id)
	}
	batches, err := s.soundBatches(ctx, record.Entry, record.FirstBatch, record.LastBatch)
	if err != nil {
		return File{}, err
	}
	// A file that was made before a withdrawal may hold the withdrawn rows.
	if slices.ContainsFunc(batches, func(b *ledgerpb.Batch) bool { return b.WithdrawnAt >= records[0].Stamp.Time }) {
		return File{}, ErrExpired.New(id)
	}
	return File{Name: fileName(t.live.Name, record), Type: tabular.Format(record.Format).ContentType(), Size: int64(record.Size), Write: func(w io.Writer) error {
		blob, err := s.platform.Lake.OpenBlob(ctx, BlobName(id), record.File)
		if err != nil {
			return err
		}
		defer func() { _ = blob.Close() }() // only read
		s.platform.Log.Info("download", "delivery", id, "grant", record.Grant, "account", p.Account)
		_, err = io.Copy(w, blob)
		return err
	}}, nil
}

// fileName makes of an entry's name one that any file system takes.
func fileName(entry string, record *ledgerpb.Delivery) string {
	entry = strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(`<>:"/\|?*.`, r) {
			return '-'
		}
		return r
	}, entry)
	return fmt.Sprintf("%.50s_%s.%s", entry, record.Id, record.Format)
}
