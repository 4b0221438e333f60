package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// comparison sets two versions side by side, unchanged fields too, since a reviewer judges the whole.
type comparison struct {
	Before, After string // the columns' headings; Before is empty for a first version
	Fields, Items []comparedRow
}

// comparedRow is a field or an item. Kind is one of the catalog's kinds of change, or empty.
type comparedRow struct {
	Label, Kind   string
	Before, After []comparedPart
}

type comparedPart struct {
	Label, Text string
	Changed     bool
}

// Changed reports whether the versions differ in anything that is shown.
func (c comparison) Changed() bool {
	return slices.ContainsFunc(slices.Concat(c.Fields, c.Items), func(row comparedRow) bool { return row.Kind != "" })
}

// compareWork shows what a request under review would publish, beside what is published now.
func (r *request) compareWork(entry catalog.Entry) comparison {
	if entry.Live == nil || entry.Proposed == nil || entry.Intent == rules.IntentOffline {
		only := cmp.Or(entry.Live, entry.Proposed)
		c := r.compare(entry.Level, only, only, nil)
		c.Before = ""
		return c
	}
	c := r.compare(entry.Level, entry.Live, entry.Proposed, entry.Changes)
	c.Before, c.After = r.t("compare.live", "Number", entry.Live.Number), r.t("compare.proposed", "Number", entry.Proposed.Number)
	return c
}

func (r *request) compare(level string, before, after *catalog.Version, changes []catalog.Change) comparison {
	c := comparison{Before: r.t("history.version", "Number", before.Number), After: r.t("history.version", "Number", after.Number)}
	old := r.entryFacts(level, before)
	for i, fresh := range r.entryFacts(level, after) {
		if fresh.Usual || fresh.Values != nil || old[i].Values != nil {
			c.Fields = append(c.Fields, compareRow(fresh.Label, parts(old[i], ""), parts(fresh, "")))
		}
	}
	if was, now := extraParts(before), extraParts(after); was != nil || now != nil {
		c.Fields = append(c.Fields, compareRow(r.t("entry.extra"), was, now))
	}
	oldItems := map[string]*ledgerpb.Item{}
	for _, item := range before.Content.Items {
		oldItems[item.Name] = item
	}
	for _, item := range after.Content.Items {
		row := compareRow(item.Name, r.itemParts(oldItems[item.Name]), r.itemParts(item))
		if oldItems[item.Name] == nil {
			row.Kind = catalog.Added
		}
		c.Items = append(c.Items, row)
	}
	for _, change := range changes {
		if change.Kind == catalog.Removed && change.Field == "" {
			c.Items = append(c.Items, comparedRow{change.Item, change.Kind, markMissing(r.itemParts(oldItems[change.Item]), nil), nil})
		} else if change.Field == "items" {
			c.Items = append(c.Items, compareRow(r.t("compare.order"), []comparedPart{{Text: change.Before}}, []comparedPart{{Text: change.After}}))
		}
	}
	return c
}

func parts(f fact, label string) []comparedPart {
	var all []comparedPart
	for _, value := range f.Values {
		all = append(all, comparedPart{Label: label, Text: value.Text})
	}
	return all
}

func (r *request) itemParts(item *ledgerpb.Item) []comparedPart {
	var all []comparedPart
	for _, f := range itemFields {
		described := r.fact(item, "item", f)
		all = append(all, parts(described, described.Label)...)
	}
	return all
}

func extraParts(version *catalog.Version) []comparedPart {
	var all []comparedPart
	for _, column := range cmp.Or(version.Private, new(catalog.Private)).Extra {
		all = append(all, comparedPart{Label: strings.TrimSpace(column.Item + " " + column.Name), Text: column.Value})
	}
	return all
}

// compareRow marks the parts of each side that the other lacks.
func compareRow(label string, before, after []comparedPart) comparedRow {
	row := comparedRow{label, "", markMissing(before, after), markMissing(after, before)}
	if !slices.Equal(before, after) {
		row.Kind = catalog.Changed
	}
	return row
}

func markMissing(side, other []comparedPart) []comparedPart {
	has := make(map[comparedPart]bool, len(other))
	for _, part := range other {
		has[part] = true
	}
	marked := make([]comparedPart, len(side))
	for i, part := range side {
		marked[i] = comparedPart{part.Label, part.Text, !has[part]}
	}
	return marked
}
