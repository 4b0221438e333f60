package lake

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// MaxAttachments is the limit for one batch, whose manifest is read whole.
const MaxAttachments = 250_000

// ErrAttachments refuses a batch with more.
var ErrAttachments = fault.Define(fault.TooLarge, "lake.attachments",
	"a batch may have at most %d attachments; send them in several", "一个批次最多 %d 个附件，请分批报送")

// Mark names a row by its order and values, however those are spelled. Unlike a position, it is the
// same after a compaction.
func (c Columns) Mark(row *Row) string {
	b := (&Row{Order: row.Order}).AppendEncoding(nil)
	for i, value := range row.Values {
		value.Null = value.Null || strings.TrimSpace(value.Text) == ""
		b = c[i].appendValue(b, value)
	}
	sum := sha256.Sum256(b)
	return hex.EncodeToString(sum[:16])
}

// AttachTo keeps a file that belongs to the row with a mark. A path that the batch has already is
// not opened again.
func (w *Writer) AttachTo(ctx context.Context, mark, path string, open func() (io.ReadCloser, error)) error {
	m := &w.manifest
	if w.erased[mark] {
		return nil
	}
	if w.paths == nil {
		w.paths = map[string]int{}
		for i, file := range m.Attachments {
			if file.Owners != nil {
				w.paths[file.Title] = i
			}
		}
	}
	i, kept := w.paths[path]
	if w.owned++; w.owned > MaxAttachments {
		return ErrAttachments.New(MaxAttachments)
	}
	if !kept {
		content, err := open()
		if err != nil {
			return err
		}
		defer func() { _ = content.Close() }() // only read
		if err := w.Attach(ctx, path, content); err != nil {
			return err
		}
		i = len(m.Attachments) - 1
		w.paths[path] = i
	}
	m.Attachments[i].Owners = append(m.Attachments[i].Owners, mark)
	return nil
}

func (m *Manifest) countOwned() (files uint64) {
	for _, file := range m.Attachments {
		if file.Owners != nil {
			files++
		}
	}
	return files
}

// Attachment is a file that a batch keeps as it came.
type Attachment struct {
	Path     string `json:"path" doc:"As the provider has it"`
	Size     int64  `json:"size"`
	Digest   string `json:"digest"`
	Batch    uint64 `json:"batch"`
	Original bool   `json:"original" doc:"Rows were read from it; otherwise it belongs to a row"`

	holder *Batch
	file   File
}

// Copy writes the file, each part only once it has passed its digest.
func (a Attachment) Copy(ctx context.Context, w io.Writer) error {
	return a.holder.Copy(ctx, w, a.file)
}

// Kept lists a batch's originals and its rows' attachments.
func (l *Lake) Kept(ctx context.Context, record *ledgerpb.Batch) ([]Attachment, error) {
	b, err := l.Batch(ctx, record)
	if err != nil {
		return nil, err
	}
	kept := make([]Attachment, len(b.Attachments))
	for i, file := range b.Attachments {
		kept[i] = Attachment{file.Title, file.Size, file.Digest, record.Number, file.Owners == nil, b, file}
	}
	err = b.eachParcel(ctx, func(list []packed) error {
		for _, file := range list {
			kept = append(kept, Attachment{file.Title, file.Size, file.Digest, file.Batch, false, b, file.File})
		}
		return nil
	})
	return kept, err
}

// Attachments finds the files that belong to rows. It holds the manifests of the batches that have any.
type Attachments struct {
	shapes []Columns // nearly always one; a column outside the key may change its type
	byMark map[string][]Attachment
}

// Attachments opens those of some batches, given oldest first.
func (l *Lake) Attachments(ctx context.Context, records []*ledgerpb.Batch) (*Attachments, error) {
	a := &Attachments{byMark: map[string][]Attachment{}}
	for _, record := range records {
		kept, err := l.Kept(ctx, record)
		if err != nil {
			return nil, err
		}
		for _, attachment := range kept {
			columns := attachment.holder.Columns
			if !slices.ContainsFunc(a.shapes, func(c Columns) bool { return slices.Equal(c, columns) }) {
				a.shapes = append(a.shapes, columns)
			}
			for _, mark := range attachment.file.Owners {
				// A row with a key that is sent again replaces its earlier self, files and all.
				others := slices.DeleteFunc(a.byMark[mark], func(other Attachment) bool {
					return other.Path == attachment.Path || other.Batch != attachment.Batch && columns.Keyed()
				})
				a.byMark[mark] = append(others, attachment)
			}
		}
	}
	return a, nil
}

// Len counts the rows, current or not, that have files.
func (a *Attachments) Len() int { return len(a.byMark) }

// Of returns the files of a row that has all its values, as the lake gave it.
func (a *Attachments) Of(row *Row) []Attachment {
	for _, columns := range slices.Backward(a.shapes) {
		if found := a.byMark[columns.Mark(row)]; found != nil && row.Op != Delete {
			return found
		}
	}
	return nil
}
