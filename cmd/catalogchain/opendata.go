package main

import (
	"net/url"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/opendata"
)

func init() {
	open := group("open-data", "Get the published catalog as DCAT, GB/T 21063.3 or CKAN")
	document := func(usage, summary string, format opendata.Format) {
		cmd := saving(remote(open, usage, summary, func(c *call) error {
			return c.save("GET", c.path("/open-data/"+format.Filename+c.textQuery(), "agency", "category", "opening", "tag"), nil)
		}))
		cmd.Flags().String("agency", "", "only this agency's, by id or name")
		cmd.Flags().String("category", "", "only this category and those below it")
		cmd.Flags().String("opening", "", "unconditional, conditional or none")
		cmd.Flags().String("tag", "", "only entries with this tag")
	}
	document("dcat [TEXT...]", "Save the published data entries as DCAT 3 in JSON-LD", opendata.DCAT)
	document("gbt21063 [TEXT...]", "Save them as XML in the core metadata of GB/T 21063.3", opendata.GBT21063)

	remote(open, "ckan ACTION [NAME=VALUE...]", "Print the answer to package_search or package_show", func(c *call) error {
		parameters := url.Values{}
		for _, pair := range c.args[1:] {
			name, value, _ := strings.Cut(pair, "=")
			parameters.Add(name, value)
		}
		var answer any
		if err := c.do("GET", "/ckan/api/3/action/"+url.PathEscape(c.args[0])+"?"+parameters.Encode(), nil, &answer); err != nil {
			return err
		}
		return printJSON(c.OutOrStdout(), answer)
	}).Example = "  catalogchain open-data ckan package_search q=养老 rows=5"
}
