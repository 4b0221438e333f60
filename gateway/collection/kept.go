package collection

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/quality"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// FileType is the media type of a kept file, whatever it is, so that no browser shows or runs it.
const FileType = "application/octet-stream"

var fileNoun = fault.Text{EN: "file", ZH: "文件"}

// kept gives the attachments of an entry's current rows, each once, or else all the files of one batch.
func (s *Service) kept(ctx context.Context, who access.Principal, code string, batch uint64) ([]lake.Attachment, *ledgerpb.Entry, error) {
	entry, err := s.ownEntry(who, code)
	if err != nil {
		return nil, nil, err
	}
	if batch != 0 {
		found, err := s.Ledger.Read(ctx, ledgerpb.BatchKey(entry.Code, batch))
		if err != nil {
			return nil, nil, err
		} else if found[0].GetBatch() == nil {
			return nil, nil, fault.ErrNotFound.New(rules.BatchNoun, fmt.Sprint(batch)).At("batch")
		}
		files, err := s.Lake.Kept(ctx, found[0].GetBatch())
		return files, entry, err
	}
	records, err := s.CurrentBatches(ctx, entry.Code)
	if err != nil {
		return nil, nil, err
	}
	state, err := s.Lake.State(ctx, records)
	if err != nil {
		return nil, nil, err
	}
	attachments, err := s.Attachments(ctx, state.Records)
	if err != nil || attachments.Len() == 0 {
		return nil, entry, err
	}
	var files []lake.Attachment
	for row, err := range state.Rows(ctx) {
		if err != nil {
			return nil, nil, err
		}
		files = append(files, attachments.Of(row)...)
	}
	slices.SortFunc(files, func(a, b lake.Attachment) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(b.Batch, a.Batch))
	})
	return slices.CompactFunc(files, func(a, b lake.Attachment) bool { return a.Path == b.Path && a.Digest == b.Digest }), entry, nil
}

// Files lists, to an entry's own agency, the attachments of its current rows. With a batch's number
// it lists that batch's originals and attachments instead.
func (s *Service) Files(ctx context.Context, who access.Principal, code string, batch uint64, r page.Request) (page.Of[lake.Attachment], error) {
	files, _, err := s.kept(ctx, who, code, batch)
	return page.Slice(files, r), err
}

// FileRequest asks for a copy of a file that Files lists.
type FileRequest struct {
	Path   string `json:"path"`
	Batch  uint64 `json:"batch,omitempty" doc:"The batch that keeps it; by default the file is a current row's attachment"`
	Reason string `json:"reason"`
}

// ExportFile writes one of an agency's own files, verified. As with Export, the ledger learns of it first.
func (s *Service) ExportFile(ctx context.Context, who access.Principal, code string, in FileRequest, w io.Writer) error {
	files, entry, err := s.kept(ctx, who, code, in.Batch)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(files, func(a lake.Attachment) bool { return a.Path == in.Path })
	if i < 0 {
		return fault.ErrNotFound.New(fileNoun, quality.Excerpt(in.Path)).At("path")
	}
	file := files[i]
	record := &ledgerpb.Export{Entry: entry.Code, FirstBatch: file.Batch, LastBatch: file.Batch, File: file.Digest, Size: uint64(file.Size)}
	if record.Reason, err = s.saveReason(ctx, in.Reason); err != nil {
		return err
	}
	if err := s.recordExport(ctx, who, record); err != nil {
		return err
	}
	return file.Copy(ctx, w)
}
