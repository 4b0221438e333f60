package importer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/tabular"
)

// meaning is a field that a header can stand for. A lower rank is a surer one.
type meaning struct {
	field *field
	rank  int
}

// Prefixes by which an export marks what it keeps off chain, so that no such column is taken for a field.
const (
	extraPrefix     = "附加："
	itemExtraPrefix = "信息项附加："
)

var (
	plainMeanings, itemMeanings = indexMeanings()

	rowNumbers = []string{"序号", "行号", "no", "#"}
	remark     = regexp.MustCompile(`\(.*\)$`)
	itemGroup  = regexp.MustCompile(`(?i)信息项|数据项|字段|item`)
)

// headerKey also drops the marks that only join words.
func headerKey(name string) string { return joiners.Replace(tabular.Key(name)) }

var joiners = strings.NewReplacer("_", "", "-", "", ".", "", ":", "", "*", "")

// indexMeanings gives what each header means anywhere, and what it means among an item's columns.
func indexMeanings() (plain, item map[string]meaning) {
	plain, item = map[string]meaning{}, map[string]meaning{}
	for _, f := range fields {
		names := append([]string{f.label.ZH, f.label.EN}, strings.Fields(f.names)...)
		if f.key != fieldCode { // another system's "code" is not ours
			names = append(names, strings.TrimPrefix(f.key, "private."))
		}
		for rank, name := range names {
			if _, taken := plain[headerKey(name)]; !taken {
				plain[headerKey(name)] = meaning{f, rank}
			}
			if short := strings.TrimPrefix(strings.TrimPrefix(headerKey(name), "信息项"), "item"); f.isItem() && short != "" && item[short].field == nil {
				item[short] = meaning{f, rank + len(names)}
			}
		}
	}
	for name, m := range plain {
		if twin := fieldOf(itemPrefix + m.field.key); twin != nil && m.field.terms != nil {
			item[name] = meaning{twin, 50 + m.rank}
		}
	}
	return plain, item
}

// meaningOf looks a header up with its group, then alone, then without a remark in brackets.
func meaningOf(parts []string, ofItem bool) meaning {
	if len(parts) == 0 {
		return meaning{}
	}
	leaf := headerKey(parts[len(parts)-1])
	for _, key := range []string{headerKey(strings.Join(parts[max(0, len(parts)-2):], "")), leaf, remark.ReplaceAllString(leaf, "")} {
		if m, known := itemMeanings[key]; known && ofItem {
			return m
		}
		if m, known := plainMeanings[key]; known {
			return m
		}
	}
	return meaning{}
}

func isKnownHeader(cell string) bool {
	return cell != "" && len(cell) < 200 && meaningOf([]string{cell}, true).field != nil
}

// guess maps each column by its header. With ofItems the sheet lists only items.
func guess(names [][]string, ofItems bool) []string {
	keys, ranks := make([]string, len(names)), make([]int, len(names))
	for column, parts := range names {
		grouped := len(parts) > 1 && itemGroup.MatchString(strings.Join(parts[:len(parts)-1], ""))
		m := meaningOf(parts, grouped)
		// An item sheet's "名称" is the item's, but its "目录名称" still the entry's. Elsewhere a header
		// that comes again after the items' names is the items'.
		repeats := m.field != nil && slices.Contains(keys, m.field.key) && slices.Contains(keys, fieldItemName)
		if ofItems || repeats || m.field == nil && column > 0 && strings.HasPrefix(keys[column-1], itemPrefix) {
			m = meaningOf(parts, true)
		}
		if keys[column] = Extra; grouped || ofItems {
			keys[column] = ItemExtra
		}
		switch name := strings.Join(parts, "/"); {
		case strings.HasPrefix(name, extraPrefix):
			keys[column] = Extra
		case strings.HasPrefix(name, itemExtraPrefix):
			keys[column] = ItemExtra
		case slices.Contains(rowNumbers, headerKey(name)):
			keys[column] = Ignore
		case m.field == nil, ofItems && !m.field.isItem() && !namesEntry(m.field.key):
		default:
			rival := slices.Index(keys, m.field.key)
			if rival >= 0 && m.rank < ranks[rival] {
				keys[rival] = keys[column]
			}
			// Equal rivals are the same header twice, which is left for the layout to refuse.
			if rival < 0 || m.rank <= ranks[rival] {
				keys[column], ranks[column] = m.field.key, m.rank
			}
		}
	}
	return keys
}

// namesEntry reports whether a field is one that an item sheet may have.
func namesEntry(key string) bool {
	return key == fieldCode || key == fieldName || key == fieldAgency || key == fieldSecret
}

// headerRows is how far down a sheet the header is looked for.
const headerRows = 40

// findHeader returns which of a sheet's first rows are the header, and the merges that shape it.
func findHeader(rows []tabular.Row, merges []tabular.Range) (first, end int, shape []tabular.Range) {
	known := make([]int, len(rows))
	for i, row := range rows {
		for _, cell := range row.Cells {
			if isKnownHeader(cell) {
				known[i]++
			}
		}
	}
	best := slices.Index(known, slices.Max(known))
	// One known word in a row of many is more likely an item's name than a header.
	if shaped, depth := tabular.Header(rows, merges); known[best] < 2 && (known[best] == 0 || best > shaped) {
		return shaped, shaped + depth, merges
	}
	first, end = best, best+1
	if best > 0 && isUpperHeader(rows[best-1], rows[best], known[best-1], merges) {
		first--
	} else if end < len(rows) && 2*known[end] >= rows[end].Filled() && isLowerHeader(rows[best], rows[end]) {
		end++
	}
	shape = slices.DeleteFunc(slices.Clone(merges), func(m tabular.Range) bool { return m.Top != rows[first].Line })
	if end-first == 2 && len(shape) == 0 {
		shape = impliedMerges(rows[first], rows[first+1])
	}
	return first, end, shape
}

// isUpperHeader tells a row of group names from a title, or from "填报单位：…" above the header.
func isUpperHeader(row, header tabular.Row, known int, merges []tabular.Range) bool {
	if row.Filled() < 2 || strings.ContainsAny(strings.Join(row.Cells, ""), ":：") {
		return false
	}
	return known > 0 && isLowerHeader(row, header) || slices.ContainsFunc(row.Cells, itemGroup.MatchString) ||
		slices.ContainsFunc(merges, func(m tabular.Range) bool { return m.Top == row.Line })
}

// isLowerHeader reports whether a row of known words names columns that the row above leaves open.
func isLowerHeader(upper, row tabular.Row) bool {
	for column, cell := range row.Cells {
		if upper.Cell(column) == "" && isKnownHeader(cell) {
			return true
		}
	}
	return false
}

// impliedMerges restores what saving as CSV has lost: a group's name spans the empty cells after it.
func impliedMerges(upper, lower tabular.Row) (merges []tabular.Range) {
	for left := 0; left < len(lower.Cells); left++ {
		right := left
		for lower.Cell(right) != "" && lower.Cell(right+1) != "" && upper.Cell(right+1) == "" {
			right++
		}
		merges, left = append(merges, tabular.Range{Top: upper.Line, Bottom: upper.Line, Left: left, Right: right}), right
	}
	return merges
}
