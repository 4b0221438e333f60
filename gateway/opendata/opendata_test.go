package opendata_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/opendata"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/need"
)

const (
	address = "https://catalog.test"
	awkward = "企业 <名录> & \"登记\" ]]>"
)

// city has two published data entries, one with a revision under way, and others that must not show.
type city struct {
	*gatewaytest.Node
	who           access.Principal // an insider, who may see more elsewhere
	firms         string
	draft, closed string
}

func newCity(t *testing.T) city {
	n := gatewaytest.Start(t)
	market, civil := n.Agency("市场监管局"), n.Agency("民政局")
	item := func() *ledgerpb.Item {
		return &ledgerpb.Item{Name: "成立日期", Field: "founded", Type: "date", Required: true}
	}
	firms, homes := gatewaytest.Content(awkward, item()), gatewaytest.Content("养老机构", item())
	firms.Tags = []string{"法人", "open data"}
	homes.Opening, homes.Tags = rules.OpenFreely, []string{"法人"}
	c := city{Node: n, who: market.Cataloger, firms: n.Publish(market, firms)}
	n.Publish(civil, homes)
	c.closed = n.Publish(market, gatewaytest.Content("已下线", item()))
	n.Review(market, c.closed, rules.RequestOffline)
	draft, err := n.Catalog.Save(t.Context(), c.who, catalog.Draft{Content: gatewaytest.Content("草稿", item())})
	n.Must(err)
	c.draft = draft.Code
	live, err := n.Catalog.Get(t.Context(), c.who, c.firms)
	n.Must(err)
	_, err = n.Catalog.Save(t.Context(), c.who, catalog.Draft{Code: c.firms, Revision: live.Revision, Content: gatewaytest.Content("修订中", item())})
	n.Must(err)
	return c
}

func (c city) document(t *testing.T, format opendata.Format, f opendata.Filter) []byte {
	var out bytes.Buffer
	c.Must(c.OpenData.Write(t.Context(), c.who, &out, address, format, f))
	return out.Bytes()
}

func TestFormats(t *testing.T) {
	c := newCity(t)
	t.Run("DCAT", c.testDCAT)
	t.Run("GB/T 21063.3", c.testXML)
	t.Run("package_search", c.testSearch)
	t.Run("package_show", c.testShow)
	var out bytes.Buffer
	err := c.OpenData.Write(t.Context(), c.who, &out, address, opendata.DCAT, opendata.Filter{Agency: "没有的局"})
	if !fault.ErrNotFound.Is(err) || out.Len() > 0 {
		t.Errorf("an unknown agency gives %d bytes and %v", out.Len(), err)
	}
	if err := c.OpenData.Write(t.Context(), access.Principal{}, &out, address, opendata.DCAT, opendata.Filter{}); !fault.ErrRole.Is(err) {
		t.Errorf("not signed in: %v", err)
	}
}

func (c city) testDCAT(t *testing.T) {
	var got struct {
		Context  map[string]any   `json:"@context"`
		Datasets []map[string]any `json:"dcat:dataset"`
	}
	text := c.document(t, opendata.DCAT, opendata.Filter{})
	if err := json.Unmarshal(text, &got); err != nil || len(got.Datasets) != 2 {
		t.Fatalf("%v in %s", err, text)
	}
	for property, want := range map[string]string{
		"@id": address + "/entries/" + strings.Replace(c.firms, "/", "-", 1) + "#dataset", "dct:title": awkward, "dcat:version": "1",
		"dcat:keyword": "[法人 open data]", "dct:accrualPeriodicity": "http://purl.org/cld/freq/daily", "dct:accessRights": "/NON_PUBLIC",
		"dct:publisher": "foaf:name:市场监管局", "dct:conformsTo": "csvw:datatype:xsd:date csvw:name:founded", "dcat:distribution": "dcat:accessURL:" + address,
	} {
		if value := fmt.Sprint(got.Datasets[0][property]); !strings.Contains(value, want) {
			t.Errorf("%s is %s", property, value)
		}
	}
	// A JSON-LD processor takes a name with an undeclared prefix for an address, and says nothing.
	for _, name := range regexp.MustCompile(`"(\w+):\w+"`).FindAllSubmatch(text, -1) {
		if got.Context[string(name[1])] == nil {
			t.Errorf("%s has no namespace", name[0])
		}
	}
	t.Run("as W3C's examples", func(t *testing.T) {
		var examples []byte
		for _, name := range []string{"basic-example.jsonld", "service1.jsonld"} {
			example, err := os.ReadFile(need.Corpus(t, "dcat3", name))
			if err != nil {
				t.Fatal(err)
			}
			examples = append(examples, example...)
		}
		for _, term := range []string{"dcat:dataset", "dcat:distribution", "dcat:keyword", "dct:title", "dct:publisher", "dct:issued", "dct:accrualPeriodicity"} {
			prefix, name, _ := strings.Cut(term, ":")
			if !bytes.Contains(text, []byte(`"`+term+`":`)) || !bytes.Contains(examples, fmt.Appendf(nil, `"%s%s"`, got.Context[prefix], name)) {
				t.Errorf("%s is unused, or is not the examples' property", term)
			}
		}
	})
	for filter, want := range map[opendata.Filter]int{{Opening: rules.OpenFreely}: 1, {Text: "没有的词"}: 0} {
		if err := json.Unmarshal(c.document(t, opendata.DCAT, filter), &got); err != nil || len(got.Datasets) != want {
			t.Errorf("%+v gives %d, %v", filter, len(got.Datasets), err)
		}
	}
}

func (c city) testXML(t *testing.T) {
	var got struct {
		Entries []struct {
			Title    string   `xml:"resTitle"`
			ID       string   `xml:"resID"`
			Date     string   `xml:"pubDate"`
			Provider string   `xml:"IdPoC>rpOrgName"`
			Keywords []string `xml:"DescKeys>keyword"`
			Category string   `xml:"TpCat>cateName"`
		} `xml:"metadata"`
	}
	text := c.document(t, opendata.GBT21063, opendata.Filter{})
	if err := xml.Unmarshal(text, &got); err != nil || len(got.Entries) != 2 {
		t.Fatalf("%v in %s", err, text)
	}
	e := got.Entries[0]
	if e.Title != awkward || e.ID != c.firms || len(e.Date) != 10 || e.Provider != "市场监管局" || len(e.Keywords) != 2 || e.Category != "部门信息资源" {
		t.Errorf("got %+v", e)
	}
}

func (c city) search(query string) (opendata.Found, error) {
	parameters, err := url.ParseQuery(strings.ReplaceAll(query, "+", "%2B"))
	c.Must(err)
	return c.OpenData.Search(c.who, address, parameters)
}

func (c city) testSearch(t *testing.T) {
	for query, want := range map[string][]string{
		"": {"养老机构", awkward}, "q=*:*&sort=id asc": {awkward, "养老机构"}, "sort=name asc&start=1&rows=5000": {"养老机构"}, "rows=0": nil,
		"q=yanglao AND 机构": {"养老机构"}, `fq=+tags:"open data" +dataset_type:dataset`: {awkward}, "q=organization:民政局": {"养老机构"},
		"fq=opening:none&include_private=true": {awkward}, "q=修订中": nil, "q=" + c.draft: nil,
	} {
		found, err := c.search(query)
		var titles []string
		for _, p := range found.Results {
			titles = append(titles, p.Title)
		}
		if err != nil || !slices.Equal(titles, want) {
			t.Errorf("%s finds %q, %v", query, titles, err)
		}
	}
	found, err := c.search(`rows=0&facet.field=["tags","organization"]&facet.limit=1`)
	if err != nil || found.Count != 2 || fmt.Sprint(found.Facets["tags"]) != "map[法人:2]" || found.SearchFacets["organization"].Items[0].DisplayName != "市场监管局" {
		t.Errorf("counts: %+v, %v", found, err)
	}
	for _, query := range []string{
		"q=a OR b", "q=-养老", "q=养*", "fq=metadata_modified:[2020 TO *]", "fq=tags:a tags:b", "fq=state:draft", "sort=title_string asc",
		"rows=-1", "start=x", "facet.field=res_format", "fl=id",
	} {
		if _, err := c.search(query); !opendata.ErrUnsupported.Is(err) {
			t.Errorf("%s: %v", query, err)
		}
	}
}

func (c city) testShow(t *testing.T) {
	p, err := c.OpenData.Show(t.Context(), c.who, address, strings.Replace(c.firms, "/", "-", 1))
	if err != nil || p.Title != awkward || !p.Private || p.NumResources != 1 || p.Organization.Title != "市场监管局" {
		t.Errorf("got %+v, %v", p, err)
	}
	for _, code := range []string{c.draft, c.closed, "absent"} {
		if _, err := c.OpenData.Show(t.Context(), c.who, address, code); !fault.ErrNotFound.Is(err) {
			t.Errorf("%s: %v", code, err)
		}
	}
}
