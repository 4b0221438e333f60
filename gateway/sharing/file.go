package sharing

import (
	"context"
	"io"

	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

const parquet = "parquet"

// Formats lists what a file can be delivered as.
var Formats = []string{string(tabular.XLSX), string(tabular.CSV), string(tabular.JSONL), parquet}

// BlobName is what the lake calls a delivery's file while it is kept.
func BlobName(delivery string) string { return "deliveries/" + delivery }

// writeFile seals a request's file in the lake, and returns the record that describes it.
func (s *Service) writeFile(ctx context.Context, r request) (*ledgerpb.Delivery, error) {
	t, err := s.permit(ctx, r.who, r.grant)
	if err != nil {
		return nil, err
	}
	rows, err := s.newReader(ctx, t)
	if err != nil {
		return nil, err
	}
	blob, err := s.platform.Lake.CreateBlob(ctx, BlobName(r.id))
	if err != nil {
		return nil, err
	}
	defer blob.Abort()
	out, err := fileSink(blob, r.format, rows.columns)
	if err != nil {
		return nil, err
	}
	record, err := rows.send(ctx, out, s.seed(r.id))
	if err != nil {
		return nil, err
	}
	digest, size, err := blob.Commit()
	record.Id, record.Format, record.File, record.Size = r.id, r.format, digest, uint64(size)
	return record, err
}

func fileSink(to io.Writer, format string, columns lake.Columns) (sink, error) {
	if format == parquet {
		return lake.NewExport(to, columns), nil
	}
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	out, err := tabular.NewWriter(to, tabular.Format(format), names)
	return textSink{out, make([]string, len(columns))}, err
}

// textSink writes the formats in which a null is an empty cell.
type textSink struct {
	out   tabular.Writer
	cells []string
}

func (s textSink) Write(values []lake.Value) error {
	for i := range values {
		s.cells[i], values[i].Null = values[i].Text, false
	}
	return s.out.Write(s.cells)
}

func (s textSink) Close() error { return s.out.Close() }
