package probe

import (
	"cmp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Defaults are what a structure cannot tell. They fill only what an entry still lacks.
type Defaults struct {
	Category string `json:"category,omitempty" query:"category"`
	System   string `json:"system,omitempty" query:"system" doc:"Code of the system entry to link to"`
	Grade    string `json:"grade,omitempty" query:"grade" doc:"For items with no sign of personal information; they stay ungraded without it"`
}

// shape is what was found out about a table or a sample file.
type shape struct {
	source.Table
	tallies []tally // by column
	file    bool
	// early is set while the entry is a draft that was never published, whose items' gaps may be filled.
	early bool
}

// judges reports whether a column is looked at for personal information. Its item may be nil.
func (s shape) judges(item *ledgerpb.Item) bool {
	return item == nil || s.early && item.Grade == "" && item.Personal == ""
}

// describe returns content whose items fit the shape, and the suggestions that it applied. What
// people have written in base stays, except for the types and constraints that no longer fit.
func describe(base *ledgerpb.Content, s shape, d Defaults) (*ledgerpb.Content, []Suggestion) {
	content := proto.CloneOf(base)
	described, taken := s.pair(content.Items), map[string]bool{}
	content.Items = slices.DeleteFunc(content.Items, func(item *ledgerpb.Item) bool { return !slices.Contains(described, item) })
	for _, item := range content.Items {
		taken[strings.ToLower(item.Name)] = true
	}
	var suggestions []Suggestion
	for i, column := range s.Columns {
		item := described[i]
		if item == nil && !s.file && bookkeeping(s.Table, column) {
			continue
		}
		judged, kept := s.judges(item), item != nil
		if !kept {
			item = newItem(column, s.file, taken)
			content.Items = append(content.Items, item)
		}
		if judged {
			item.Grade = d.Grade
			text := column.Class == source.Text || column.Class == source.LongText
			if found := suggest(column.Name, column.Comment, text, &s.tallies[i]); found != nil {
				item.Personal, item.Grade = found.Personal, rules.HigherGrade(d.Grade, found.Grade)
				suggestions = append(suggestions, *found)
			}
		}
		if kept && s.file {
			continue // a guess from a sample does not overrule an item
		}
		if s.early && !s.file {
			item.Field = cmp.Or(item.Field, column.Name)
		}
		if !sameType(item, column) {
			item.Type, item.Length, item.Scale = itemTypes[column.Class][0], column.Length, column.Scale
		}
		if !s.View {
			item.Key, item.Required = column.Key, item.Required && column.Required
		}
	}
	content.Grade = rules.HigherGrade(content.Grade, rules.HighestGrade(content.Items))
	content.Abstract = cmp.Or(content.Abstract, fit(s.Comment, rules.MaxText))
	if s.file {
		content.Format = cmp.Or(content.Format, "spreadsheet")
	}
	content.Format = cmp.Or(content.Format, "database")
	content.Category = cmp.Or(content.Category, d.Category)
	if d.System != "" && len(content.Links) == 0 {
		content.Links = []string{d.System}
	}
	return content, suggestions
}

// newItem names an item by its column's comment if that name is still free.
func newItem(column source.Column, file bool, taken map[string]bool) *ledgerpb.Item {
	item := &ledgerpb.Item{Name: cmp.Or(label(column.Comment), column.Name), Required: column.Required}
	if comment := fit(column.Comment, rules.MaxDescription); comment != item.Name {
		item.Description = comment
	}
	if taken[strings.ToLower(item.Name)] {
		item.Name = qualified(item.Name, column.Name)
	}
	taken[strings.ToLower(item.Name)] = true
	if !file {
		item.Field = column.Name
	}
	return item
}

func qualified(name, by string) string { return name + "（" + by + "）" }

const longestLabel = 60

// label is the part of a comment that names the thing: 状态 of "状态：1 在业，2 注销". A unit in
// brackets belongs to the name; a list of codes does not.
func label(comment string) string {
	if end := strings.IndexAny(comment, ":：,，;；。\n"); end >= 0 {
		comment = comment[:end]
	}
	if open := strings.IndexAny(comment, "(（"); open >= 0 {
		if rest := comment[open:]; !strings.ContainsAny(rest, ")）") || strings.ContainsAny(rest, "0123456789") {
			comment = comment[:open]
		}
	}
	return fit(comment, longestLabel)
}

// fit makes a comment fit for the chain. One that quotes a citizen id or a mobile number, as
// comments do for an example, is left out: the cataloger cannot change the database to get on.
func fit(comment string, longest int) string {
	text := []rune(strings.TrimSpace(printable(comment)))
	if comment = string(text[:min(len(text), longest)]); rules.CheckText(comment) != nil {
		return ""
	}
	return comment
}
