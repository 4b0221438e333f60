package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// What a sheet can hold besides the entries of one level.
const (
	HoldsItems   = "items"
	HoldsNothing = "skip"
)

// Holdings lists what a sheet can hold.
var Holdings = append(slices.Clone(rules.Levels),
	rules.Term{Value: HoldsItems, Label: fault.Text{EN: "Items", ZH: "信息项"}},
	rules.Term{Value: HoldsNothing, Label: fault.Text{EN: "Do not read", ZH: "不读取"}})

// Layout is how a file is understood.
type Layout struct {
	Sheets []*Sheet `json:"sheets"`
}

// Sheet is one filled, visible sheet, or the whole of a text file.
type Sheet struct {
	Name       string   `json:"name"`
	Holds      string   `json:"holds" enum:"duty,system,data,items,skip" doc:"A level column overrules it row by row"`
	HeaderLine int      `json:"header_line"`
	Columns    []Column `json:"columns"`

	source   *tabular.Sheet
	isText   bool
	header   []tabular.Row
	names    [][]string
	columnOf map[string]int // by field
	mapped   []mapped       // the fields that are copied, in their order
}

// Column is one column of a sheet.
type Column struct {
	Letter  string   `json:"letter"`
	Name    string   `json:"name"`
	Field   string   `json:"field" doc:"A field's key, or extra, item.extra or ignore"`
	Samples []string `json:"samples,omitempty"`

	kept string // its name off chain
}

// Unmatched reports whether the column holds no field, and is only kept off chain.
func (c Column) Unmatched() bool { return c.Field == Extra || c.Field == ItemExtra }

type mapped struct {
	*field
	column int
}

// column returns the column of a field, or -1.
func (s *Sheet) column(key string) int {
	if column, found := s.columnOf[key]; found {
		return column
	}
	return -1
}

func (s *Sheet) find(key string) int {
	return slices.IndexFunc(s.Columns, func(c Column) bool { return c.Field == key })
}

// understand maps a book's sheets by their headers, and then by what the settings say.
func understand(book *tabular.Book, settings Settings) (Layout, error) {
	var layout Layout
	for _, source := range book.Sheets {
		if source.Hidden {
			continue
		}
		sheet, err := readHeader(source)
		if err != nil {
			return Layout{}, err
		} else if sheet != nil {
			sheet.isText = book.Format == tabular.CSV
			layout.Sheets = append(layout.Sheets, sheet)
		}
	}
	if len(layout.Sheets) == 0 {
		return Layout{}, tabular.ErrEmpty.New()
	}
	for _, sheet := range layout.Sheets {
		sheet.mapColumns(false)
	}
	// Beside a sheet of data entries without items, a sheet of little else than items lists theirs.
	entries := slices.IndexFunc(layout.Sheets, func(s *Sheet) bool { return s.Holds == rules.LevelData && s.find(fieldItemName) < 0 })
	for i, sheet := range layout.Sheets {
		if entries >= 0 && i != entries && sheet.listsItems() {
			sheet.mapColumns(true)
		}
	}
	return layout, layout.choose(settings)
}

// readHeader returns nil for an empty sheet.
func readHeader(source *tabular.Sheet) (*Sheet, error) {
	var rows []tabular.Row
	for row, err := range source.Rows() {
		if err != nil {
			return nil, err
		}
		if rows = append(rows, row); len(rows) == headerRows {
			break
		}
	}
	merges, err := source.Merges()
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	first, end, shape := findHeader(rows, merges[:min(len(merges), tabular.MaxColumns)])
	sheet := &Sheet{Name: source.Name, HeaderLine: rows[first].Line, source: source, header: rows[first:end]}
	if sheet.names = tabular.Names(sheet.header, shape); len(sheet.names) > MaxColumns {
		return nil, tooLarge()
	}
	taken := map[string]bool{}
	for i, parts := range sheet.names {
		c := Column{Letter: tabular.ColumnName(i), Name: strings.Join(parts, "/")}
		if len(parts) > 0 {
			c.kept = strings.Trim(strings.TrimPrefix(strings.TrimPrefix(parts[len(parts)-1], extraPrefix), itemExtraPrefix), "*＊ ")
		}
		// An export can have one name for a field, for what an entry keeps and for what its items keep.
		scope := fmt.Sprint(strings.HasPrefix(c.Name, extraPrefix), strings.HasPrefix(c.Name, itemExtraPrefix), c.kept)
		if c.kept == "" || taken[scope] {
			c.kept += "(" + c.Letter + ")"
		}
		taken[scope] = true
		for _, row := range rows[end:] {
			if sample := tabular.Excerpt(cellText(row, i)); sample != "" && len(c.Samples) < 3 && !slices.Contains(c.Samples, sample) {
				c.Samples = append(c.Samples, sample)
			}
		}
		sheet.Columns = append(sheet.Columns, c)
	}
	return sheet, nil
}

func (s *Sheet) mapColumns(ofItems bool) {
	for i, key := range guess(s.names, ofItems) {
		s.Columns[i].Field = key
	}
	if ofItems {
		s.Holds = HoldsItems
		return
	}
	if s.Holds = levelTerms.values[tabular.Key(s.Name)]; s.Holds == "" {
		s.Holds = rules.LevelData
	}
	// Without entries' names, a column of systems or duties is itself what the sheet lists.
	for _, above := range [][2]string{{fieldSystems, rules.LevelSystem}, {fieldDuties, rules.LevelDuty}} {
		if column := s.find(above[0]); column >= 0 && s.find(fieldName) < 0 && s.find(fieldItemName) < 0 {
			s.Columns[column].Field, s.Holds = fieldName, above[1]
		}
	}
	if s.find(fieldName) < 0 {
		s.Holds = HoldsNothing
	}
	names, itemColumns := s.find(fieldItemName), s.count(func(key string) bool { return strings.HasPrefix(key, itemPrefix) })
	if names >= 0 && itemColumns == 1 && !strings.Contains(strings.ToLower(s.Columns[names].Name), "name") && !strings.Contains(s.Columns[names].Name, "名") {
		s.Columns[names].Field = fieldItemNames // a bare "数据项" lists them all in one cell
	}
	for i, c := range s.Columns {
		if names < 0 && strings.HasPrefix(c.Field, itemPrefix) {
			s.Columns[i].Field = Extra
		}
	}
}

func (s *Sheet) count(is func(key string) bool) (n int) {
	for _, c := range s.Columns {
		if is(c.Field) {
			n++
		}
	}
	return n
}

func (s *Sheet) listsItems() bool {
	keys := guess(s.names, true)
	entryFields := s.count(func(key string) bool {
		f := fieldOf(key)
		return f != nil && !f.isItem() && !namesEntry(key) && fieldOf(itemPrefix+key) == nil
	})
	named := s.find(fieldItemName) >= 0 || slices.Contains(keys, fieldItemName) && slices.Contains(keys, fieldItemType)
	return named && (slices.Contains(keys, fieldName) || slices.Contains(keys, fieldCode)) && entryFields <= 2
}
