package main

import (
	"net/url"
	"strings"

	"github.com/spf13/cobra"
)

var (
	entryColumns  = []string{"code", "level", "state", "stage", "agency=agency_name", "name"}
	searchFilters = []string{"state", "level", "agency", "category", "sharing", "opening", "grade", "tag"}
)

func init() {
	entries := group("catalog", "Search, draft, review and trace catalog entries")

	searchFlags(paged(remote(entries, "search [TEXT...]", "Find entries by any part of their text, by pinyin or by initials", func(c *call) error {
		return answer(c, "GET", c.path("/entries"+c.textQuery(), searchFilters...), nil, func(found struct {
			Total   int   `json:"total"`
			Entries []any `json:"entries"`
		}) {
			c.table(found.Entries, entryColumns...)
			c.say("%d of %d", len(found.Entries), found.Total)
		})
	})))

	remote(entries, "similar [CODE]", "List the entries that resemble one, or a name", func(c *call) error {
		return c.list(c.path("/entries/similar?"+url.Values{"code": c.args}.Encode(), "name"), append([]string{"score"}, entryColumns...)...)
	}).Flags().String("name", "", "the name of an entry that does not exist yet")

	past := paged(remote(entries, "as-of DATE [TEXT]", "List the catalog as it was published at the end of a day", func(c *call) error {
		query := url.Values{"date": c.args[:1], "q": c.args[1:]}
		return c.list(c.path("/entries/as-of?"+query.Encode(), "agency", "level"), "code", "level", "version", "agency=agency_name", "name")
	}))
	past.Flags().String("agency", "", "only this agency's, by id or name")
	past.Flags().String("level", "", "duty, system or data")
}

func searchFlags(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().String("state", "", "draft, submitted, signed, returned, published, offline or discarded")
	cmd.Flags().String("level", "", "duty, system or data")
	cmd.Flags().String("agency", "", "only this agency's, by id or name")
	cmd.Flags().String("category", "", "only this category and those below it")
	cmd.Flags().String("sharing", "", "unconditional, conditional or none")
	cmd.Flags().String("opening", "", "unconditional, conditional or none")
	cmd.Flags().String("grade", "", "general-1 to general-4, important or core")
	cmd.Flags().String("tag", "", "only entries with this tag")
	return cmd
}

// textQuery makes the arguments the q parameter.
func (c *call) textQuery() string {
	return "?" + url.Values{"q": {strings.Join(c.args, " ")}}.Encode()
}
