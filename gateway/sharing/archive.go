package sharing

import (
	"archive/zip"
	"cmp"
	"context"
	"io"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// writeArchive writes a ZIP of the rows, a list of which files belong to which row, and those files.
func (r *Reader) writeArchive(ctx context.Context, to io.Writer, id, format string) (*ledgerpb.Delivery, error) {
	archive, now := zip.NewWriter(to), time.Now()
	create := func(name string, method uint16) (io.Writer, error) {
		return archive.CreateHeader(&zip.FileHeader{Name: name, Method: method, Modified: now})
	}
	w, err := create("rows."+format, zip.Deflate)
	if err != nil {
		return nil, err
	}
	record, err := r.writeRows(ctx, w, id, format)
	if err != nil {
		return nil, err
	}
	if w, err = create("attachments.csv", zip.Deflate); err != nil {
		return nil, err
	}
	files, err := r.listFiles(ctx, w)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if w, err = create(archiveName(file), zip.Store); err != nil { // documents and pictures are compressed already
			return nil, err
		}
		if err := file.Copy(ctx, w); err != nil {
			return nil, err
		}
	}
	record.Attachments = uint64(len(files))
	// The comment is not compressed, so the archive can be traced as it is.
	return record, cmp.Or(archive.SetComment(string(r.service.watermark(r.permit, r.reading))), archive.Close())
}

// archiveName has the batch in it, since one path may name another file in a later batch.
func archiveName(file lake.Attachment) string {
	return path.Join("attachments", strconv.FormatUint(file.Batch, 10), path.Clean("/"+file.Path))
}

// listFiles writes a line for each file of each row that leaves, and returns each file once.
func (r *Reader) listFiles(ctx context.Context, to io.Writer) (files []lake.Attachment, err error) {
	list, err := tabular.NewWriter(to, tabular.CSV, []string{"row", "file", "digest"})
	if err != nil {
		return nil, err
	}
	place, listed := 0, map[string]bool{}
	err = r.withFiles(ctx, func(_ *lake.Row, own []lake.Attachment) error {
		place++
		for _, file := range own {
			name := archiveName(file)
			if err := list.Write([]string{strconv.Itoa(place), name, file.Digest}); err != nil {
				return err
			}
			if !listed[name] {
				listed[name], files = true, append(files, file)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return files, list.Close()
}

// withFiles passes on each row that leaves, as the lake has it, and its attachments.
func (r *Reader) withFiles(ctx context.Context, use func(*lake.Row, []lake.Attachment) error) error {
	all, err := r.attachmentsOf(ctx, r.state)
	if err != nil {
		return err
	}
	for row, err := range r.stored(ctx) {
		if err == nil && (row.Op == lake.Delete || r.view.Keep(row.Values)) {
			err = use(row, all.Of(row))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) attachmentsOf(ctx context.Context, state *lake.State) (*lake.Attachments, error) {
	if r.permit.Elsewhere {
		return state.Attachments(ctx)
	}
	return r.service.platform.Attachments(ctx, state.Records)
}

// describeFiles gives text that changes when a row's files do. all may be nil.
func describeFiles(all *lake.Attachments, row *lake.Row) string {
	if all == nil {
		return ""
	}
	var text strings.Builder
	for _, file := range all.Of(row) {
		text.WriteString(file.Path + "\x00" + file.Digest + "\x00")
	}
	return text.String()
}
