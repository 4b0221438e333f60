package probe

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// MaxSampleMB bounds a sample file, which is held in memory so that none of it reaches the disk.
const MaxSampleMB = 32

// ErrSampleSize refuses a larger one.
var ErrSampleSize = fault.Define(fault.TooLarge, "probe.sample_size",
	"a sample file may have %d MB; its first rows are enough", "样例文件不能超过 %d MB，保留前若干行即可")

// Sample asks for an entry to be drafted from a file.
type Sample struct {
	Agency string `json:"agency" query:"agency" doc:"An id or name; a cataloger's own by default"`
	Name   string `json:"name" query:"name" doc:"The entry's; the file's by default"`
	Code   string `json:"code" query:"code" doc:"An entry to revise instead"`
	Sheet  string `json:"sheet" query:"sheet" doc:"Needed if a workbook has several"`
	Defaults
	DryRun bool `json:"dry_run" query:"dry_run" doc:"Report what would be drafted, and write nothing"`
}

// DraftFile drafts an entry from a CSV, XLSX or XLS file. Repeating it changes nothing.
func (s *Service) DraftFile(ctx context.Context, p access.Principal, r Sample, filename string, file io.Reader) (Report, error) {
	if err := cmp.Or(p.Require(catalog.Drafters...), r.check()); err != nil {
		return Report{}, err
	}
	agency, err := s.catalog.Owner(ctx, p, r.Agency)
	if err != nil {
		return Report{}, err
	}
	data, err := io.ReadAll(io.LimitReader(file, MaxSampleMB<<20+1))
	if err != nil {
		return Report{}, err
	} else if len(data) > MaxSampleMB<<20 {
		return Report{}, ErrSampleSize.New(MaxSampleMB).At("file")
	}
	table, err := tabular.Read(bytes.NewReader(data), int64(len(data)), tabular.Options{Sheet: r.Sheet})
	if err != nil {
		return Report{}, err
	}
	found, err := readSample(table)
	if err != nil {
		return Report{}, err
	}
	found.Name = filename
	ctx, release, err := s.lock(ctx, agency)
	if err != nil {
		return Report{}, err
	}
	defer release()
	d, planned := s.drafter(p, agency), &plan{shape: found}
	if r.Code != "" {
		err = d.revise(planned, r.Code)
	} else {
		err = d.name(ctx, planned, strings.TrimSpace(cmp.Or(r.Name, strings.TrimSuffix(filename, path.Ext(filename)))))
	}
	if err != nil {
		return Report{}, err
	}
	report, err := d.save(ctx, []*plan{planned}, r.Defaults, r.DryRun)
	if err != nil {
		return Report{}, err
	}
	return report, report.Entries[0].Err
}

var (
	// An identifier is text however it looks: by its heading, or by a leading zero or its length.
	identifierName  = regexp.MustCompile(`(?i)(码|编号|[证卡账帐]号|电话|手机|手机号|邮编|code|phone|mobile)$`)
	identifierValue = regexp.MustCompile(`^(0\d+|\d{17,})$`)
)

// guess is a class that a column may have, with the test that collection will apply to its values.
type guess struct {
	class   source.Class
	accepts func(string) bool
}

func accepted(column lake.Column) func(string) bool { return column.Accepts }

// guesses run from the narrowest. Numbers come first, since 20240105 is also a date.
var guesses = []guess{
	{source.Integer, func(v string) bool { return !strings.Contains(v, ".") && accepted(lake.Column{Type: lake.Integer})(v) }},
	{source.Decimal, accepted(lake.Column{Type: lake.Float})},
	{source.Date, accepted(lake.Column{Type: lake.Date})},
	{source.DateTime, accepted(lake.Column{Type: lake.DateTime})},
	{source.Boolean, accepted(lake.Column{Type: lake.Boolean})},
}

// readSample gives each column the narrowest class that all its values have. A sample cannot tell
// lengths, keys or what is required, so those stay open.
func readSample(table *tabular.Table) (shape, error) {
	s := shape{file: true, tallies: make([]tally, len(table.Columns))}
	possible, filled := make([][]guess, len(table.Columns)), make([]bool, len(table.Columns))
	for i, name := range table.Columns {
		if !identifierName.MatchString(name) {
			possible[i] = slices.Clone(guesses)
		}
	}
	for row, err := range table.Rows() {
		if err != nil {
			return shape{}, err
		}
		for i, value := range row.Cells {
			if value = strings.TrimSpace(value); value == "" {
				continue
			}
			if filled[i] = true; s.tallies[i].values < sampledRows {
				s.tallies[i].see(value)
			}
			if len(possible[i]) > 0 && identifierValue.MatchString(value) {
				possible[i] = nil
			}
			possible[i] = slices.DeleteFunc(possible[i], func(g guess) bool { return !g.accepts(value) })
		}
	}
	for i, name := range table.Columns {
		column := source.Column{Name: name, Type: source.Type{Class: source.Text}}
		if filled[i] && len(possible[i]) > 0 {
			column.Class = possible[i][0].class
		}
		s.Columns = append(s.Columns, column)
	}
	return s, nil
}
