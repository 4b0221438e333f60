package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Finding entries, in the catalog as it is and as it was.
func init() {
	get("/entries", searchEntries)
	get("/past", showPastCatalog)
	navigate(navItem{Section: sectionCatalog, Order: 10, Label: "search.title", Icon: "search", Path: "/entries"})
	navigate(navItem{Section: sectionCatalog, Order: 30, Label: "past.title", Icon: "clock", Path: "/past"})
}

// catalogQuery reads a search from the page's address.
func (r *request) catalogQuery() catalog.Query {
	return catalog.Query{
		Text: r.query("q"), State: r.query("state"), Level: r.query("level"), Agency: r.query("agency"),
		Category: r.query("category"), Sharing: r.query("sharing"), Opening: r.query("opening"),
		Grade: r.query("grade"), Tag: r.query("tag"), Request: r.page(),
	}
}

// facet is one group of filters beside the results.
type facet struct {
	Name, Label string
	// Values is cut in two: the rest are shown on request.
	Values, Rest []facetValue
}

type facetValue struct {
	Value, Label string
	Count        int
	Chosen       bool
	Nested       bool
}

const facetValuesShown = 8

var facetVocabularies = map[string]string{
	"level": "Levels", "state": "States", "sharing": "Sharing", "opening": "Opening", "grade": "Grades",
}

func (r *request) facet(name string, counts []catalog.Count) facet {
	chosen, vocabulary := r.query(name), facetVocabularies[name]
	values := make([]facetValue, len(counts))
	for i, count := range counts {
		values[i] = facetValue{Value: count.Value, Label: cmp.Or(count.Name, count.Value), Count: count.Count, Chosen: count.Value == chosen}
		if vocabulary != "" {
			values[i].Label = r.label(vocabulary, count.Value)
		} else if at := strings.LastIndexByte(count.Value, '/'); at >= 0 {
			values[i].Label, values[i].Nested = count.Value[at+1:], true
		}
	}
	// Agencies stay in order of count. Categories go under their parents.
	if order := vocabularies[vocabulary]; name != "agency" {
		slices.SortFunc(values, func(a, b facetValue) int {
			return cmp.Or(order.Rank(a.Value)-order.Rank(b.Value), slices.Compare(strings.Split(a.Value, "/"), strings.Split(b.Value, "/")))
		})
	}
	shown := min(facetValuesShown, len(values))
	return facet{name, r.label("facet", name), values[:shown], values[shown:]}
}

// chosenFilters lists what narrows the search, so that each can be seen and removed.
func (r *request) chosenFilters() []option {
	var filters []option
	for _, name := range append(slices.Clone(catalog.Facets), "tag") {
		value := r.query(name)
		switch {
		case value == "" || name == "level":
			continue
		case name == "agency":
			value = r.gw.Agencies.Name(value)
		case facetVocabularies[name] != "":
			value = r.label(facetVocabularies[name], value)
		}
		filters = append(filters, option{name, r.t("form.problem", "Place", r.label("facet", name), "Text", value)})
	}
	return filters
}

func searchEntries(r *request) error {
	found, err := r.gw.Catalog.Search(r.ctx, r.who, r.catalogQuery())
	if err := r.keepPage(err); err != nil {
		return err
	}
	var facets []facet
	for _, name := range catalog.Facets {
		if name != "level" && len(found.Counts[name]) > 0 {
			facets = append(facets, r.facet(name, found.Counts[name]))
		}
	}
	return r.render("search/search", dict("Found", found, "Facets", facets, "Filters", r.chosenFilters(),
		"Levels", rules.Levels.Values(), "LevelCounts", countsByValue(found.Counts["level"])))
}

func countsByValue(counts []catalog.Count) map[string]int {
	byValue := map[string]int{}
	for _, count := range counts {
		byValue[count.Value] = count.Count
	}
	return byValue
}

// keepPage shows a wrong filter above its list, where it can be put right, and returns other errors.
func (r *request) keepPage(err error) error {
	if err != nil && fault.From(err).Kind == fault.Invalid {
		r.refuse(err)
		return nil
	}
	return err
}

func showPastCatalog(r *request) error {
	q := catalog.PastQuery{Date: r.query("date"), Text: r.query("q"), Agency: r.query("agency"), Level: r.query("level"), Request: r.page()}
	q.Date = cmp.Or(q.Date, today())
	entries, err := r.gw.Catalog.AsOf(r.ctx, r.who, q)
	if err := r.keepPage(err); err != nil {
		return err
	}
	return r.render("search/past", dict("Entries", entries, "Date", q.Date))
}
