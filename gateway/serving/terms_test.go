package serving_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/sharing"
)

func TestCallsUnderFurtherTerms(t *testing.T) {
	const count = 40
	c, rows := newCity(t), ""
	for i := range count {
		rows += fmt.Sprintf("%d,居民%d,310104,,甲,0\n", i, i)
	}
	c.collect(rules.ModeMerge, rows)

	t.Run("a condition finds values that the hidden mark has changed", func(t *testing.T) {
		app, marked := c.grant(sharing.Step{Terms: &sharing.Terms{HiddenMark: []string{"姓名"}}}), 0
		for i := range count {
			found := app.get("rows?where=" + url.QueryEscape(fmt.Sprint("姓名 = 居民", i))).Rows
			if same(t, len(found), 1); strings.HasSuffix(*found[0].Row["姓名"], "\u200b") {
				marked++
			}
		}
		same(t, marked > 0, true)
	})

	t.Run("the description counts as a call", func(t *testing.T) {
		app := c.grant(sharing.Step{Terms: &sharing.Terms{DailyCalls: new(uint64(1))}})
		app.get("openapi.json")
		app.expect("grant.quota", "row?key=1", "")
		app.expect("grant.quota", "openapi.json", "")
	})
}
