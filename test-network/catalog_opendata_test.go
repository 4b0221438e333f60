package testnetwork

import (
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/test-network/harness"
)

func catalogOpenData(t *testing.T, c catalogCity) {
	user := c.owner.Cataloger
	c.publish("data", completeData("农贸市场名录", "编号"))
	draft := c.create("data", completeData("农贸市场摊位", "编号"))
	published := user.Get("/entries?state=published&level=data").Int("total")

	dcat := harness.Parse(t, user.CLI("open-data", "dcat", "-o", "-")).List("dcat:dataset")
	xml := user.CLI("open-data", "gbt21063", "-o", "-")
	found := user.Call("POST /ckan/api/action/package_search", harness.Fields{"rows": 1, "sort": "id asc", "facet.field": []string{"organization"}})
	if published == 0 || len(dcat) != published || strings.Count(xml, "<metadata>") != published || found.Int("result.count") != published {
		t.Fatalf("%d are published; DCAT has %d, and CKAN answers %s", published, len(dcat), found)
	}
	found.Want(t, "success=true", "result.results.0.url="+dcat[0].Text("dcat:landingPage"), "result.search_facets.organization.title=organization")
	user.CLIJSON("open-data", "ckan", "package_show", "id="+found.Text("result.results.0.name")).Want(t, "result.title="+dcat[0].Text("dct:title"))
	user.Refused("not_found", "GET /ckan/api/3/action/package_show?id=absent", nil)
	user.Refused("not_found", "GET /ckan/api/3/action/package_show?id="+draft, nil)
	user.Refused("ckan.unsupported", "GET /ckan/api/3/action/package_search?fl=id", nil)

	for _, route := range []string{"GET /open-data/catalog.jsonld", "GET /open-data/catalog.xml", "GET /ckan/api/3/action/package_search", "POST /ckan/api/action/package_show"} {
		if answer, err := c.node.Anonymous().Try(route, nil); err == nil || !strings.Contains(err.Error(), "token") {
			t.Errorf("%s without a token: %s, %v", route, answer, err)
		}
	}
}
