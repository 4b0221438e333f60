package importer

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// ExportRequest chooses entries as a search does; its paging is ignored.
type ExportRequest struct {
	catalog.Query
	Format   string `query:"format" enum:"xlsx,csv" doc:"xlsx by default; csv has one row for each item"`
	Language string `query:"language" enum:"zh,en" doc:"Of the headers and choices; zh by default"`
}

// Filename is what the export is saved as.
func (r ExportRequest) Filename() string { return "catalog." + cmp.Or(r.Format, string(tabular.XLSX)) }

// load returns the version that an import would change: the proposed one. Outsiders get the
// published one, and nothing that is kept off chain.
func (s *Service) load(ctx context.Context, p access.Principal, reader *index.Reader, entry *ledgerpb.Entry) (d draft, err error) {
	version := entry.Live
	if s.catalog.Insider(p, entry) {
		version = rules.Proposed(entry)
	}
	if d.Content = reader.Content(entry.Code, version); d.Content == nil {
		return d, cmp.Or[error](reader.Err, catalog.ErrCopy.New(version.GetNumber()))
	}
	d.private, err = s.catalog.PrivateOf(ctx, p, catalog.Summary{Node: entry.Node, Agency: entry.Agency, Content: d.Content})
	return d, err
}

// export holds the chosen entries' records, and reads their contents as it writes.
type export struct {
	*Service
	style
	who     access.Principal
	entries []*ledgerpb.Entry
	rows    int
	// extras are the names of the columns kept off chain, by level and for items.
	extras map[string][]string
}

// Export writes the entries that a search finds, in a form that imports again unchanged.
func (s *Service) Export(ctx context.Context, p access.Principal, request ExportRequest, to io.Writer) error {
	look, err := s.style(p, request.Language)
	if err != nil {
		return err
	}
	e := &export{Service: s, style: look, who: p, extras: map[string][]string{}}
	if err := e.choose(ctx, request.Query); err != nil {
		return err
	}
	switch tabular.Format(cmp.Or(request.Format, string(tabular.XLSX))) {
	case tabular.CSV:
		return e.writeText(ctx, to)
	case tabular.XLSX:
		return e.writeWorkbook(ctx, to)
	default:
		return fault.ErrChoice.New(request.Format, "xlsx, csv").At("format")
	}
}

// chosen is what the layout of an export depends on. It has no entry if the caller may no longer see it.
type chosen struct {
	entry *ledgerpb.Entry
	items int
	extra []catalog.Column
}

func (e *export) choose(ctx context.Context, q catalog.Query) error {
	codes, err := e.catalog.Codes(e.who, q)
	if err != nil {
		return err
	}
	return index.Walk(ctx, e.platform.Index, codes, func(reader *index.Reader, code string) (chosen, error) {
		entry := reader.Record(ledgerpb.EntryKey(code)).GetEntry()
		if entry == nil || entry.Live == nil && !e.catalog.Insider(e.who, entry) {
			return chosen{}, nil
		}
		d, err := e.load(ctx, e.who, reader, entry)
		return chosen{entry, len(d.GetItems()), d.private.Extra}, err
	}, func(c chosen) error {
		if c.entry != nil {
			e.add(c)
		}
		return nil
	})
}

func (e *export) add(c chosen) {
	e.entries, e.rows = append(e.entries, c.entry), e.rows+max(1, c.items)
	for _, column := range c.extra {
		holds := []string{c.entry.Level, anyLevel}
		if column.Item != "" {
			holds = []string{HoldsItems}
		}
		for _, h := range holds {
			if len(e.extras[h]) < maxExportExtras && !slices.Contains(e.extras[h], column.Name) {
				e.extras[h] = append(e.extras[h], column.Name)
			}
		}
	}
}

const (
	anyLevel = ""
	// maxExportExtras, for entries and again for items, keeps an export within MaxColumns.
	maxExportExtras = (MaxColumns - 100) / 2
)

// table is the columns of one written sheet.
type table struct {
	fields             []*field
	extras, itemExtras []string
}

func (e *export) columnsOf(t table) []tabular.Column {
	columns := e.columns(t.fields)
	for _, name := range t.extras {
		columns = append(columns, tabular.Column{Name: extraPrefix + name})
	}
	for _, name := range t.itemExtras {
		columns = append(columns, tabular.Column{Name: itemExtraPrefix + name})
	}
	return columns
}

func (e *export) writeWorkbook(ctx context.Context, to io.Writer) error {
	if err := tabular.CheckSheetRows(e.rows); err != nil {
		return err
	}
	book := tabular.NewWorkbook(to)
	for _, holds := range sheetOrder {
		t := table{fields: fieldsOf(holds), extras: e.extras[holds]}
		if holds == HoldsItems {
			t.extras, t.itemExtras = nil, t.extras
		}
		if err := book.AddSheet(e.sheetName(holds), e.columnsOf(t)); err != nil {
			return err
		}
		if err := e.writeRows(ctx, book, t, holds); err != nil {
			return err
		}
	}
	return book.Close()
}

func (e *export) writeText(ctx context.Context, to io.Writer) error {
	t := table{extras: e.extras[anyLevel], itemExtras: e.extras[HoldsItems]}
	t.fields = slices.DeleteFunc(slices.Clone(fields), func(f *field) bool { return f.levels == "" && f.key != fieldLevel })
	var names []string
	for _, column := range e.columnsOf(t) {
		names = append(names, column.Name)
	}
	out, err := tabular.NewWriter(to, tabular.CSV, names)
	if err != nil {
		return err
	}
	if err := e.writeRows(ctx, out, t, anyLevel); err != nil {
		return err
	}
	return out.Close()
}

func (e *export) writeRows(ctx context.Context, out tabular.Writer, t table, holds string) error {
	return index.Walk(ctx, e.platform.Index, e.entries, func(reader *index.Reader, entry *ledgerpb.Entry) (rows [][]string, _ error) {
		if holds != entry.Level && holds != anyLevel && holds != HoldsItems {
			return nil, nil
		}
		d, err := e.load(ctx, e.who, reader, entry)
		if err != nil {
			return nil, err
		}
		items := d.Items
		if holds == entry.Level || holds == anyLevel && len(items) == 0 {
			items = []*ledgerpb.Item{nil}
		}
		var cells []string
		for _, d.item = range items {
			cells = e.cells(reader, t, entry, &d, cells)
			rows = append(rows, cells)
		}
		return rows, nil
	}, func(rows [][]string) (err error) {
		for i := 0; i < len(rows) && err == nil; i++ {
			err = out.Write(rows[i])
		}
		return err
	})
}

// cells takes what is not the item's own from the entry's row before, if there is one.
func (e *export) cells(reader *index.Reader, t table, entry *ledgerpb.Entry, d *draft, before []string) []string {
	cells := make([]string, 0, len(t.fields)+len(t.extras)+len(t.itemExtras))
	for i, f := range t.fields {
		if before != nil && !f.isItem() {
			cells = append(cells, before[i])
		} else {
			cells = append(cells, e.cell(reader, f, entry, d))
		}
	}
	extra := func(name, item string) (value string) {
		if i := findExtra(d.private.Extra, name, item); i >= 0 {
			value = d.private.Extra[i].Value
		}
		return value
	}
	for _, name := range t.extras {
		cells = append(cells, extra(name, ""))
	}
	for _, name := range t.itemExtras {
		if cells = append(cells, ""); d.item != nil {
			cells[len(cells)-1] = extra(name, d.item.Name)
		}
	}
	return cells
}

func (e *export) cell(reader *index.Reader, f *field, entry *ledgerpb.Entry, d *draft) string {
	if i := slices.IndexFunc(linkColumns, func(c linkColumn) bool { return c.key == f.key }); i >= 0 {
		return e.linkText(reader, linkColumns[i], entry, d.Content)
	}
	switch {
	case f.key == fieldCode:
		return entry.Code
	case f.key == fieldLevel:
		return e.sheetName(entry.Level)
	case f.key == fieldAgency:
		return reader.AgencyName(entry.Agency)
	case f.isItem() && d.item == nil:
		return ""
	}
	return f.text(d, e.language)
}
