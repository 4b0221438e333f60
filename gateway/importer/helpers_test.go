package importer_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/importer"
	"github.com/catalogchain/catalogchain/gateway/page"
)

// desk is a node with one agency, whose cataloger imports unless a test says otherwise.
type desk struct {
	*gatewaytest.Node
	t        *testing.T
	agency   gatewaytest.Agency
	who      access.Principal
	settings importer.Settings
	last     importer.Import
}

func newDesk(t *testing.T) *desk {
	t.Parallel()
	n := gatewaytest.Start(t)
	agency := n.Agency("民政局")
	return &desk{Node: n, t: t, agency: agency, who: agency.Cataloger}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (d *desk) upload(file string) (importer.Import, error) {
	return d.Imports.Upload(d.t.Context(), d.who, importer.File{Name: "目录", Content: strings.NewReader(file)})
}

// outcome waits for the import, and gives its counts and each problem's cell and code.
func (d *desk) outcome(id string) string {
	d.last = must(d.Imports.Wait(d.t.Context(), d.who, id, 2*time.Minute))
	r := d.last.Report
	if r == nil {
		return fmt.Sprint(d.last.State, " ", d.last.Failure)
	}
	text := fmt.Sprintf("+%d ~%d =%d !%d", r.Created, r.Updated, r.Unchanged, r.Rejected)
	for _, finding := range must(d.Imports.Findings(d.t.Context(), d.who, id, page.Request{Limit: 100})).Items {
		for _, problem := range finding.Problems {
			text += ", " + strings.TrimSpace(problem.Field+" "+problem.Code)
		}
	}
	return text
}

// imports checks that the preview writes nothing and foretells the import, and that importing once
// more writes nothing either.
func (d *desk) imports(file, want string) {
	d.t.Helper()
	ctx, id := d.t.Context(), must(d.upload(file)).ID
	height := d.Index.Head().Height
	must(d.Imports.Preview(ctx, d.who, id, d.settings))
	if got := d.outcome(id); got != want || d.Index.Head().Height != height {
		d.t.Fatalf("preview, %d blocks:\n got %s\nwant %s", d.Index.Head().Height-height, got, want)
	}
	must(d.Imports.Run(ctx, d.who, id, d.settings))
	if got := d.outcome(id); got != want {
		d.t.Fatalf("import:\n got %s\nwant %s", got, want)
	}
	first, height := d.last, d.Index.Head().Height
	must(d.Imports.Run(ctx, d.who, id, d.settings))
	if got := d.outcome(id); !strings.HasPrefix(got, "+0 ~0 ") || d.Index.Head().Height != height {
		d.t.Fatalf("second import: %s", got)
	}
	d.last = first
}

func (d *desk) entry(name string) catalog.Entry {
	d.t.Helper()
	for _, hit := range must(d.Catalog.Search(d.t.Context(), d.who, catalog.Query{Text: name})).Entries {
		if hit.Name == name {
			return must(d.Catalog.Get(d.t.Context(), d.who, hit.Code))
		}
	}
	d.t.Fatalf("no entry %q", name)
	return catalog.Entry{}
}

// has compares an entry's proposed version, written as "field=value" and "item.field=value" pairs.
func (d *desk) has(name, want string) {
	d.t.Helper()
	version := d.entry(name).Proposed
	var pairs []string
	for _, change := range catalog.Compare(nil, version.Content) {
		if change.Field != "name" && change.Field != "private" && change.Item == "" {
			pairs = append(pairs, change.Field+"="+change.After)
		}
	}
	for _, item := range version.Content.Items {
		pairs = append(pairs, "{"+strings.Join(strings.Fields(strings.ReplaceAll(item.String(), `"`, "")), " ")+"}")
	}
	if private := version.Private; private != nil {
		pairs = append(pairs, strings.Fields(private.Contact+" "+private.Phone)...)
		for _, column := range private.Extra {
			pairs = append(pairs, fmt.Sprintf("[%s%s=%s]", column.Item, column.Name, column.Value))
		}
	}
	if got := strings.Join(pairs, " "); got != want {
		d.t.Errorf("%s:\n got %s\nwant %s", name, got, want)
	}
}

// fill writes rows, given as "a|b|c", into a sheet from a line on.
func fill(book *excelize.File, sheet string, line int, rows ...string) {
	must(book.NewSheet(sheet))
	for i, row := range rows {
		must(0, book.SetSheetRow(sheet, fmt.Sprint("A", line+i), new(strings.Split(row, "|"))))
	}
}

func saved(book *excelize.File) string { return must(book.WriteToBuffer()).String() }

func (d *desk) export(request importer.ExportRequest) string {
	var file bytes.Buffer
	d.Must(d.Imports.Export(d.t.Context(), d.who, request, &file))
	return file.String()
}
