package tabular

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// lookahead is how many rows are examined to find the header, and held back to find the notes.
const lookahead = 100

// maxHeaderLines bounds a header of merged cells.
const maxHeaderLines = 8

// Key reduces a column name to what tells it from others: it drops white space and the marks for
// a required column, and folds letter case and full-width forms.
func Key(name string) string {
	name = strings.Map(func(c rune) rune {
		if unicode.IsSpace(c) || unicode.Is(unicode.Cf, c) {
			return -1
		}
		return unicode.ToLower(c)
	}, width.Fold.String(name))
	return strings.Trim(requiredMarks.Replace(name), "*")
}

var requiredMarks = strings.NewReplacer("(必填项)", "", "(必填)", "", "(选填项)", "", "(选填)", "", "(required)", "", "(optional)", "")

// CleanName removes the padding and line breaks that lay out a header cell. Between Chinese
// characters they leave nothing, and between words one space.
func CleanName(cell string) string {
	var name []rune
	for word := range strings.FieldsSeq(cell) {
		letters := []rune(word)
		if len(name) > 0 && (name[len(name)-1] < 0x2E80 || letters[0] < 0x2E80) {
			name = append(name, ' ')
		}
		name = append(name, letters...)
	}
	return string(name)
}

// Header tells, by their shape alone, which of a sheet's first rows are its header.
func Header(rows []Row, merges []Range) (first, depth int) {
	first = findHeader(rows, merges, nil)
	return first, headerDepth(rows[first:], merges)
}

// findHeader returns the index of the header's first row among the first rows of a sheet.
func findHeader(rows []Row, merges []Range, expected []string) int {
	if i := namedHeader(rows, expected); i >= 0 {
		return i
	}
	for i, row := range rows {
		if !isPreamble(row, rows[i+1:], merges) {
			return i
		}
	}
	return 0
}

func namedHeader(rows []Row, expected []string) int {
	keys := map[string]bool{}
	for _, name := range expected {
		keys[Key(name)] = true
	}
	if delete(keys, ""); len(keys) == 0 {
		return -1
	}
	return slices.IndexFunc(rows, func(row Row) bool {
		known := 0
		for _, cell := range row.Cells {
			if keys[Key(cell)] {
				known++
			}
		}
		return 2*known > row.Filled() && known >= min(2, len(keys))
	})
}

// isPreamble reports whether a row is a title or a remark above the table. A row that is merely
// narrower than those below it is not: it is a header whose rows have a surplus field.
func isPreamble(row Row, below []Row, merges []Range) bool {
	wide := slices.IndexFunc(below, func(r Row) bool { return r.Filled() > 1 })
	if wide < 0 {
		return false
	}
	usual := usualExtent(below[wide:])
	if row.Filled() == 1 {
		// Over a single column, one stray separator does not make the rows above it titles.
		return usual > 1 && (row.extent() < usual || !isData(below[0]))
	}
	if !slices.ContainsFunc(below, func(r Row) bool { return r.Filled() > row.Filled() && isText(r) }) {
		return false
	}
	if slices.ContainsFunc(merges, func(m Range) bool { return m.Top == row.Line && m.Bottom > m.Top }) {
		return false
	}
	if label, _, _ := strings.Cut(strings.ReplaceAll(row.first(), "：", ":"), ":"); label != row.first() {
		return true
	}
	if row.extent() >= usual {
		return false
	}
	// Lines of names and values stand apart from the table, or are far narrower, or hold values.
	header := slices.IndexFunc(below, func(r Row) bool { return r.extent() >= usual })
	apart := below[header].Line-row.Line > header+1
	return isText(below[header]) && (apart || 2*row.Filled() <= usual || !isText(row))
}

// usualExtent is the median width of the rows, leaving out the notes at their end.
func usualExtent(rows []Row) int {
	for len(rows) > 1 && isFootnote(rows[len(rows)-1]) {
		rows = rows[:len(rows)-1]
	}
	extents := make([]int, len(rows))
	for i, row := range rows {
		extents[i] = row.extent()
	}
	slices.Sort(extents)
	return extents[len(extents)/2]
}

// isValue reports whether a cell is a number or a date. Years are not: they often name columns.
func isValue(cell string) bool {
	cell = strings.TrimSpace(cell)
	if len(cell) == 4 && cell >= "1900" && cell <= "2100" {
		return false
	}
	return strings.ContainsAny(cell, "0123456789") && strings.Trim(cell, "0123456789+-.,:/ T") == ""
}

func isText(row Row) bool { return !slices.ContainsFunc(row.Cells, isValue) }

func isData(row Row) bool { return !isText(row) }

// isNameless reports whether a row holds only numbers and dates, and so cannot be a header.
func isNameless(row Row) bool {
	return !slices.ContainsFunc(row.Cells, func(cell string) bool { return !isBlank(cell) && !isValue(cell) })
}

var unit = regexp.MustCompile(`^([(（\[]\D{1,12}[)）\]]|[-$¥￥€%‰℃]|[百千万亿]*(元|美元|人|人次|户|个|家|件|次|吨|亩|米|公顷|公里|平方米|千克)|k?[gm]|USD|CNY|EUR)$`)

// isUnits reports whether the row under a header only gives the units of the figures below it.
func isUnits(row, below Row) bool {
	for column, cell := range row.Cells {
		if !isBlank(cell) && (!unit.MatchString(strings.TrimSpace(cell)) || !isValue(below.Cell(column))) {
			return false
		}
	}
	return row.Filled() < below.Filled()
}

// headerDepth counts the rows of a header whose first row starts the list. A cell merged downwards
// reaches further rows, and one merged sideways heads a group of names on the next.
func headerDepth(rows []Row, merges []Range) int {
	depth := 1
	for _, m := range merges {
		if m.Top > rows[depth-1].Line {
			break
		}
		if m.Top < rows[0].Line {
			continue
		}
		last := m.Bottom
		if below := slices.IndexFunc(rows, func(r Row) bool { return r.Line > m.Bottom }); below >= 0 && m.Right > m.Left {
			if row := rows[below]; isText(row) && !isBlank(row.Cell(m.Left)) && !isBlank(row.Cell(m.Left+1)) {
				last = row.Line
			}
		}
		for depth < min(len(rows), maxHeaderLines) && rows[depth].Line <= last {
			depth++
		}
	}
	return depth
}

// Names gives each column's name in a header of one or more rows, from the top down: a name under a
// merged group has two parts. A column without a name has none.
func Names(header []Row, merges []Range) [][]string {
	var names [][]string
	for i, row := range header {
		row.Cells = slices.Clone(row.Cells)
		for _, m := range merges {
			if m.Top > row.Line {
				break
			}
			if i+1 < len(header) && m.Bottom >= row.Line && m.Bottom < header[len(header)-1].Line {
				for column := m.Left + 1; column <= min(m.Right, MaxColumns-1); column++ {
					row.put(column, row.Cell(m.Left))
				}
			}
		}
		for column, cell := range row.Cells[:row.extent()] {
			if column == len(names) {
				names = append(names, nil)
			}
			if name := CleanName(cell); name != "" && !slices.Contains(names[column], name) {
				names[column] = append(names[column], name)
			}
		}
	}
	return names
}
