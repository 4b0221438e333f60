package opendata

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// ErrUnsupported refuses a part of CKAN's search that would otherwise be answered wrongly.
var ErrUnsupported = fault.Define(fault.Malformed, "ckan.unsupported",
	"%q is not supported; this takes %s", "不支持 %q，可用的有：%s")

// Parameters lists what package_search takes. The last three change nothing: there are no drafts
// here, and every caller is signed in.
var Parameters = []string{
	"q", "fq", "sort", "rows", "start", "facet", "facet.field", "facet.limit", "facet.mincount",
	"include_private", "include_drafts", "use_default_schema",
}

var (
	// facets has the catalog's name for each field to filter and count by.
	facets = map[string]string{
		"organization": "agency", "owner_org": "agency", "groups": "category", "tags": "tag",
		"sharing": "sharing", "opening": "opening", "grade": "grade",
	}
	// constants hold for every dataset. Clients add them by habit.
	constants = []string{"*:*", "*", "AND", "dataset_type:dataset", "type:dataset", "state:active"}
	sorts     = map[string]string{
		defaultSort: "relevance", "score desc": "relevance", "metadata_modified desc": "latest", "id asc": "code", "name asc": "code",
	}
	// A term is a word or a quoted phrase, with or without a field before it.
	terms = regexp.MustCompile(`([+-]?)(?:(\w+):)?(?:"([^"]*)"|(\S+))`)
)

const defaultSort = "score desc, metadata_modified desc"

// Found is the result of package_search.
type Found struct {
	Count        int                       `json:"count"`
	Sort         string                    `json:"sort"`
	Results      []Package                 `json:"results"`
	Facets       map[string]map[string]int `json:"facets"`
	SearchFacets map[string]Facet          `json:"search_facets"`
}

// Facet counts the matches by one field.
type Facet struct {
	Title string       `json:"title"`
	Items []FacetValue `json:"items"`
}

// FacetValue is one value's count.
type FacetValue struct {
	Name        string `json:"name"`
	DisplayName string `json:"display_name"`
	Count       int    `json:"count"`
}

// Search answers as CKAN's package_search does.
func (s *Service) Search(p access.Principal, address string, parameters url.Values) (Found, error) {
	if err := p.Require(access.Roles...); err != nil {
		return Found{}, err
	}
	r := parse(parameters)
	if err := r.problems.Err(); err != nil {
		return Found{}, err
	}
	var counted []string
	for _, field := range r.fields {
		counted = append(counted, facets[field])
	}
	found, err := s.catalog.SearchCounting(p, r.Query, counted)
	if err != nil {
		return Found{}, err
	}
	result := Found{Count: found.Total, Sort: r.sort, Results: []Package{}, Facets: map[string]map[string]int{}, SearchFacets: map[string]Facet{}}
	reader := s.platform.Index.Reader()
	for _, hit := range found.Entries[:min(len(found.Entries), r.Limit)] {
		if d, ok := describe(reader, hit.Summary); ok {
			result.Results = append(result.Results, d.ckan(site{url: address}))
		}
	}
	for _, field := range r.fields {
		facet, counts := Facet{field, []FacetValue{}}, map[string]int{}
		for _, c := range found.Counts[facets[field]] {
			if c.Count >= r.fewest && len(counts) != r.mostValues {
				facet.Items, counts[c.Value] = append(facet.Items, FacetValue{c.Value, cmp.Or(c.Name, c.Value), c.Count}), c.Count
			}
		}
		result.SearchFacets[field], result.Facets[field] = facet, counts
	}
	return result, reader.Err
}

// request is package_search's parameters in the catalog's terms.
type request struct {
	catalog.Query
	sort               string
	fields             []string // to count by
	mostValues, fewest int
	problems           fault.List
}

func (r *request) refuse(parameter, given string, supported ...string) {
	r.problems.Add(ErrUnsupported.New(given, strings.Join(supported, ", ")).At(parameter))
}

func parse(parameters url.Values) *request {
	r := &request{Query: Filter{}.query(), sort: cmp.Or(parameters.Get("sort"), defaultSort)}
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		if !slices.Contains(Parameters, name) {
			r.refuse(name, name, Parameters...)
		}
	}
	number := func(name string, otherwise, least int) int {
		n, err := strconv.Atoi(cmp.Or(parameters.Get(name), strconv.Itoa(otherwise)))
		if err != nil || n < least {
			r.refuse(name, parameters.Get(name), strconv.Itoa(least), strconv.Itoa(least+1), "…")
		}
		return n
	}
	r.Offset, r.Limit = number("start", 0, 0), min(number("rows", 10, 0), page.MaxLimit)
	r.mostValues, r.fewest = number("facet.limit", 50, -1), number("facet.mincount", 1, 0)
	if r.Sort = sorts[r.sort]; r.Sort == "" {
		r.refuse("sort", r.sort, slices.Sorted(maps.Keys(sorts))...)
	}
	if list := parameters.Get("facet.field"); list != "" && !strings.EqualFold(parameters.Get("facet"), "false") {
		if json.Unmarshal([]byte(list), &r.fields) != nil {
			r.fields = parameters["facet.field"]
		}
	}
	for _, field := range r.fields {
		if facets[field] == "" {
			r.refuse("facet.field", field, slices.Sorted(maps.Keys(facets))...)
		}
	}
	for _, name := range []string{"q", "fq"} {
		for _, term := range terms.FindAllStringSubmatch(strings.Join(parameters[name], " "), -1) {
			if !r.add(term[0], term[1], term[2], term[3], term[4]) {
				r.refuse(name, term[0], "word", `"phrase"`, "FIELD:value ("+strings.Join(slices.Sorted(maps.Keys(facets)), " ")+")")
			}
		}
	}
	return r
}

// add narrows the query by one term, and reports whether it could: every term must hold, and a
// field takes one value.
func (r *request) add(term, sign, field, quoted, bare string) bool {
	value := quoted + bare
	filter := map[string]*string{
		"agency": &r.Agency, "category": &r.Category, "tag": &r.Tag, "sharing": &r.Sharing, "opening": &r.Opening, "grade": &r.Grade,
	}[facets[field]]
	switch {
	case slices.Contains(constants, strings.ReplaceAll(strings.TrimPrefix(term, "+"), `"`, "")):
	case sign == "-" || bare == "OR" || bare == "NOT" || strings.ContainsAny(bare, `*?[]{}()^~"`):
		return false
	case field == "":
		r.Text = strings.TrimSpace(r.Text + " " + value)
	case filter == nil || value == "" || *filter != "" && *filter != value:
		return false
	default:
		*filter = value
	}
	return true
}
