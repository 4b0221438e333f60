package importer

import (
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// linkColumn is a column that names other entries, by code or by their name within the agency.
type linkColumn struct {
	key string
	// level is that of the entries named; related entries are looked for at the entry's own.
	level string
}

var linkColumns = []linkColumn{{fieldDuties, rules.LevelDuty}, {fieldSystems, rules.LevelSystem}, {fieldRelated, ""}}

// list returns the list that the column belongs to, and those of its codes that the column shows.
func (c linkColumn) list(reader *index.Reader, content *ledgerpb.Content) (list *[]string, shown []string) {
	if c.level == "" {
		return &content.Related, slices.Clone(content.Related)
	}
	for _, code := range content.Links {
		if reader.Record(ledgerpb.EntryKey(code)).GetEntry().GetLevel() == c.level {
			shown = append(shown, code)
		}
	}
	return &content.Links, shown
}

func (c linkColumn) levelFor(own string) string {
	if c.level == "" {
		return own
	}
	return c.level
}

func (b *builder) applyLinks() {
	b.waits = false
	for _, c := range linkColumns {
		sheet := b.rows[0].sheet
		column := sheet.column(c.key)
		if column < 0 {
			continue
		}
		if first, other := b.filled(sheet, column); other != nil {
			b.differ(column, *first, *other)
		} else if first != nil && !isNothing(first.get(c.key)) {
			b.applyLink(c, *first)
		}
	}
}

func (b *builder) applyLink(c linkColumn, l line) {
	text, level := l.get(c.key), c.levelFor(b.level)
	list, before := c.list(b.index, b.Content)
	// A duty's name often holds commas, so the whole cell is tried first.
	names := []string{text}
	if _, found := b.target(level, text); !found {
		names = strings.FieldsFunc(text, func(c rune) bool { return c == ';' || c == '；' || c == '\n' })
		if len(names) == 1 {
			names = splitList(text)
		}
	}
	var codes, unknown []string
	for _, name := range names[:min(len(names), 2*rules.MaxLinks)] {
		name = strings.TrimSpace(name)
		code, found := name, slices.Contains(before, name)
		if !found {
			code, found = b.target(level, name)
		}
		switch {
		case !found:
			unknown = append(unknown, name)
		case code == "":
			b.waits = true
		case !slices.Contains(codes, code):
			codes = append(codes, code)
		}
	}
	if len(unknown) > 0 {
		why := rules.ErrUnknown.New(rules.Levels.Label(level), tabular.Excerpt(joinList(unknown)))
		b.keepInstead(l, l.sheet.column(c.key), text, why)
	}
	if len(codes) > 0 && !slices.Equal(codes, before) {
		*list = append(slices.DeleteFunc(*list, func(code string) bool { return slices.Contains(before, code) }), codes...)
	}
}

// target finds the entry that a cell names. One that the file has yet to create is found without a code.
func (b *builder) target(level, name string) (code string, found bool) {
	if entry := b.byIdentity[identity{b.record.provider, level, name}]; entry != nil && (entry.code != "" || !b.rejected[entry]) {
		return entry.code, true
	}
	code = catalog.ParseCode(name)
	if named := b.named(b.index, b.record.provider.id, level, name); len(named) == 1 {
		code = named[0]
	}
	entry := b.visible(b.index, code)
	return code, entry != nil && rules.State(entry) != rules.StateDiscarded
}

// linkText names the linked entries: by name where that is sure to find them again, so that the file
// means the same on another chain, and otherwise by code.
func (e *export) linkText(reader *index.Reader, c linkColumn, entry *ledgerpb.Entry, content *ledgerpb.Content) string {
	_, codes := c.list(reader, content)
	for i, code := range codes {
		target := reader.Record(ledgerpb.EntryKey(code)).GetEntry()
		if target == nil || rules.State(target) == rules.StateDiscarded || !e.catalog.Insider(e.who, target) {
			continue
		}
		name := rules.Proposed(target).GetName()
		if !strings.ContainsAny(name, listSeparators) && !isNothing(name) && name == plain(name) &&
			slices.Equal(e.named(reader, entry.Agency, c.levelFor(entry.Level), name), []string{code}) {
			codes[i] = name
		}
	}
	return joinList(codes)
}
