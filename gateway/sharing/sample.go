package sharing

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/synthetic"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// The sizes of a sample, in rows.
const (
	SampleRows    = 20
	MaxSampleRows = 1000
)

// SampleFormats lists what a sample can be saved as.
var SampleFormats = []string{string(tabular.CSV), string(tabular.XLSX), string(tabular.JSONL)}

// SampleRequest asks for made-up rows in the shape of an entry, or of one grant on it.
type SampleRequest struct {
	Entry  string `query:"entry" doc:"An entry's code: all that can be granted, masked as by default"`
	Grant  string `query:"grant" doc:"In place of an entry: the items and masks of this application or grant"`
	Rows   int    `query:"rows" minimum:"0" maximum:"1000" doc:"20 by default"`
	Format string `query:"format" enum:"csv,xlsx,jsonl" doc:"csv by default"`
}

// Sample is made from the catalog alone. No collected row has any part in it.
type Sample struct {
	Entry, Name string
	Columns     []string
	Rows        [][]string
}

// Sample lets a programmer start before there is a grant. The same request gives the same rows.
func (s *Service) Sample(_ context.Context, p access.Principal, in SampleRequest) (Sample, error) {
	if err := mayRead(p); err != nil {
		return Sample{}, err
	}
	if in.Rows < 0 || in.Rows > MaxSampleRows {
		return Sample{}, fault.ErrTooMany.New(MaxSampleRows).At("rows")
	}
	grant, err := s.sampled(p, in)
	if err != nil {
		return Sample{}, err
	}
	reader := s.platform.Index.Reader()
	live := liveOf(reader, grant.Entry)
	spec := specOf(proposed(reader, grant, live), live, reader.Norms(grant.Entry), privateTerms{})
	spec.Items = slices.DeleteFunc(slices.Clone(spec.Items), func(item string) bool { return !rules.HasItem(live, item) })
	shown, err := view.Compile(view.Columns(live.Items), spec, nil)
	if err != nil {
		return Sample{}, err
	}
	sample := Sample{Entry: grant.Entry, Name: live.Name}
	for _, column := range shown.Columns {
		sample.Columns = append(sample.Columns, column.Name)
	}
	for values := range synthetic.Rows(live.Items, reader.Record, cmp.Or(in.Rows, SampleRows)) {
		var row []string
		for _, value := range shown.Show(nil, values) {
			row = append(row, value.Text)
		}
		sample.Rows = append(sample.Rows, row)
	}
	return sample, reader.Err
}

func (s *Service) sampled(p access.Principal, in SampleRequest) (*ledgerpb.Grant, error) {
	switch {
	case in.Grant != "":
		item, err := s.find(p, in.Grant)
		return item.GetGrant(), err
	case in.Entry == "":
		return nil, fault.ErrRequired.New().At("entry")
	}
	offer, err := s.offer(p, in.Entry)
	return &ledgerpb.Grant{Entry: offer.Entry, Items: offer.Items}, err
}

// SampleFile is Sample as a download, under a name that says what it is.
func (s *Service) SampleFile(ctx context.Context, p access.Principal, in SampleRequest) (File, error) {
	format := tabular.Format(cmp.Or(in.Format, SampleFormats[0]))
	if !slices.Contains(SampleFormats, string(format)) {
		return File{}, fault.ErrChoice.New(format, strings.Join(SampleFormats, ", ")).At("format")
	}
	sample, err := s.Sample(ctx, p, in)
	name := fmt.Sprintf("synthetic-%s.%s", strings.Replace(sample.Entry, "/", "-", 1), format)
	return File{Name: name, Type: format.ContentType(), Write: func(w io.Writer) error {
		out, err := tabular.NewWriter(w, format, sample.Columns)
		if err != nil {
			return err
		}
		for _, row := range sample.Rows {
			if err := out.Write(row); err != nil {
				return err
			}
		}
		return out.Close()
	}}, err
}
