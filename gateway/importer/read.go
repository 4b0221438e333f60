package importer

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// readFile gathers the file's rows into records. It reads to the end before anything is written, so
// a damaged file changes nothing.
func (r *run) readFile(ctx context.Context, layout Layout) error {
	for _, ofItems := range []bool{false, true} {
		for _, sheet := range layout.Sheets {
			if (sheet.Holds == HoldsItems) != ofItems {
				continue
			}
			if sheet.Holds == HoldsNothing {
				r.remarks = append(r.remarks, Finding{Subject{Sheet: sheet.Name}, fault.List{warnSheet.New(sheet.Name)}})
				continue
			}
			lines, err := r.readLines(sheet)
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			var last *record
			for _, l := range lines {
				if ofItems {
					last = r.addItem(l, last)
				} else {
					last = r.addEntry(l, last)
				}
				last.checkCells(l)
			}
		}
	}
	return nil
}

var example = regexp.MustCompile(`(?i)^[(（【]?(示例|样例|例如?|填写示例|填写说明|填表说明|example)\d*([:：)）】]|$)`)

// readLines returns a sheet's rows without its titles, examples, repeated headers and closing notes.
func (r *run) readLines(sheet *Sheet) (lines []line, err error) {
	header := sheet.header[len(sheet.header)-1]
	for row, err := range sheet.source.Rows() {
		if err != nil {
			return nil, err
		}
		for _, cell := range row.Cells {
			r.cellBytes += len(cell) + 16
		}
		if r.rowCount++; r.rowCount > MaxRows || r.cellBytes > maxCellBytes {
			return nil, tooLarge()
		}
		l := line{sheet, row}
		switch {
		case row.Line >= sheet.HeaderLine && row.Line <= header.Line, row.Line > header.Line && l.isEmpty():
		case row.Line < sheet.HeaderLine, slices.Equal(row.Cells, header.Cells), len(lines) == 0 && example.MatchString(l.first()):
			r.setAside(l)
		default:
			lines = append(lines, l)
		}
	}
	end := len(lines)
	for end > 0 && len(sheet.Columns) > 1 && lines[end-1].isClosing() {
		end--
	}
	for _, l := range lines[end:] {
		r.setAside(l)
	}
	return lines[:end], nil
}

// isEmpty knows a template's row that has only its number.
func (l line) isEmpty() bool {
	for column := range l.Cells {
		ignored := column < len(l.sheet.Columns) && l.sheet.Columns[column].Field == Ignore
		if !ignored && cellText(l.Row, column) != "" {
			return false
		}
	}
	return len(l.Problems) == 0 && !l.IsRemark()
}

func (l line) first() string {
	return cellText(l.Row, slices.IndexFunc(l.Cells, func(cell string) bool { return strings.TrimSpace(cell) != "" }))
}

func (l line) isClosing() bool {
	return l.IsRemark() && l.first() != l.get(fieldItemName) || l.IsTotal() || l.Filled() == 1 && tabular.Key(l.first()) == "合计"
}

func (r *run) setAside(l line) {
	warning := warnSetAside.New(tabular.Excerpt(l.first())).At(l.place(0))
	r.remarks = append(r.remarks, Finding{Subject{Sheet: l.sheet.Name, Row: l.Line}, fault.List{warning}})
}

// continues reports whether a row goes on with the entry above it, whose cells are merged, repeated
// or left empty.
func (r *run) continues(l line, last *record) bool {
	name, code, agency := l.get(fieldName), catalog.ParseCode(l.get(fieldCode)), l.get(fieldAgency)
	if last == nil || name == "" && l.get(fieldItemName) == "" {
		return false
	}
	return (name == "" || name == last.name) && (code == "" || code == last.given) && (agency == "" || r.provider(agency) == last.provider) &&
		(l.get(fieldLevel) == "" || l.get(fieldLevel) == last.rows[0].get(fieldLevel))
}

func (r *run) addEntry(l line, last *record) *record {
	entry := last
	if !r.continues(l, last) {
		entry = r.recordFor(l)
	}
	hasItem := slices.ContainsFunc(l.sheet.mapped, func(m mapped) bool { return m.isItem() && cellText(l.Row, m.column) != "" })
	if hasItem {
		entry.items = append(entry.items, l)
	} else if len(entry.rows) > 0 {
		entry.warn(l.placeOf(fieldName), warnRepeated.New(entry.rows[0].Line))
	}
	entry.rows = append(entry.rows, l)
	return entry
}

// recordFor returns the record that an earlier row began for the same entry, or a new one.
func (r *run) recordFor(l line) *record {
	entry := &record{identity: identity{level: l.sheet.Holds, name: l.get(fieldName)}, given: catalog.ParseCode(l.get(fieldCode))}
	if text := l.get(fieldLevel); text != "" {
		level, problem := levelTerms.parse(text)
		if entry.level = cmp.Or(level, entry.level); problem != nil {
			entry.reject(l.placeOf(fieldLevel), problem)
		}
	}
	entry.provider = r.provider(cmp.Or(l.get(fieldAgency), r.ownerOf(entry.given), r.settings.Agency, r.who.Agency))
	if entry.name != "" && len(entry.problems) == 0 {
		if earlier := r.byIdentity[entry.identity]; earlier != nil && (entry.given == "" || entry.given == earlier.given) {
			return earlier
		}
		if earlier := r.byCode[entry.given]; earlier != nil && earlier.identity == entry.identity {
			return earlier
		}
		r.byIdentity[entry.identity] = entry
		if entry.given != "" {
			r.byCode[entry.given] = entry
		}
		if entry.level == rules.LevelData {
			r.byName[entry.name] = append(r.byName[entry.name], entry)
		}
	}
	r.records = append(r.records, entry)
	return entry
}

// addItem gives a row of an item sheet to its entry. A row without one becomes a rejected record.
func (r *run) addItem(l line, last *record) *record {
	name, code, agency := l.get(fieldName), catalog.ParseCode(l.get(fieldCode)), l.get(fieldAgency)
	entry := r.byCode[code]
	if name == "" && code == "" {
		entry = last
	}
	var named []*record
	if entry == nil {
		for _, candidate := range r.byName[name] {
			if agency == "" || candidate.provider == r.provider(agency) {
				named = append(named, candidate)
			}
		}
	}
	switch {
	case entry != nil:
	case len(named) == 1:
		entry = named[0]
	case len(named) > 1:
		// Imported without their items, they would look whole.
		for _, entry = range named {
			if len(entry.problems) == 0 {
				entry.reject(l.placeOf(fieldName), errItemAmbiguous.New(name))
			}
		}
		return entry
	default:
		entry = &record{identity: identity{name: name}, rows: []line{l}}
		entry.reject(l.placeOf(fieldName), errOrphan.New(tabular.Excerpt(cmp.Or(name, code))))
		r.records = append(r.records, entry)
	}
	entry.items = append(entry.items, l)
	return entry
}

// checkCells rejects a row with a cell that has lost its value, a shifted field, or a mark of secrecy.
func (r *record) checkCells(l line) {
	columns := l.sheet.Columns
	for _, p := range l.Problems {
		if p.Column < len(columns) && columns[p.Column].Field != Ignore {
			r.problems.Add(p.Fault)
		}
	}
	for column := len(columns); column < len(l.Cells); column++ {
		if text := tabular.Excerpt(cellText(l.Row, column)); text != "" && l.sheet.isText {
			r.reject(l.place(column), tabular.ErrSurplus.New(l.Line, text))
		} else if text != "" {
			r.warn(l.place(column), warnSetAside.New(text))
		}
	}
	if text := l.get(fieldSecret); !isNothing(text) {
		if secret, problem := secretTerms.parse(text); secret != no {
			r.reject(l.placeOf(fieldSecret), cmp.Or(problem, errSecret.New()))
		}
	}
}
