package testnetwork

import (
	"maps"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/test-network/browser"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

var homeCards = map[string][]string{
	"cataloger": {"待办事项", "归集行数", "交付与调用"},
	"approver":  {"待办事项", "归集行数", "交付与调用"},
	"reviewer":  {"待办事项", "归集行数", "交付与调用"},
	"auditor":   {"完整性核验", "归集行数", "交付与调用"},
	"sysadmin":  {"未办结告警", "账号角色", "账号状态"},
	"secadmin":  {"未办结告警", "账号角色", "账号状态"},
}

// tallestMenu is the height that the side navigation needs with its longest section open.
const tallestMenu = `Math.max(...[...document.querySelectorAll(".sidebar details")].map((section) => {
	section.open = true;
	return document.querySelector(".sidebar nav").getBoundingClientRect().bottom;
}))`

// tour opens each role's home page, and every page of the side navigation once, in both languages.
func (c catalogPages) tour(users map[string]*harness.User) {
	seen := map[string]bool{"/": true}
	look := func(path, name string) {
		c.LookAt(path, name)
		if barriers := c.Barriers(); len(barriers) > 0 {
			c.t.Errorf("%s: %q", name, barriers)
		}
	}
	for _, role := range slices.Sorted(maps.Keys(users)) {
		c.as(users[role])
		look("/", "home-"+role)
		for _, card := range homeCards[role] {
			if headings := c.Text(".card h2"); !strings.Contains(headings, card) {
				c.t.Errorf("the %s's home page has no %s, but:\n%s", role, card, headings)
			}
		}
		if height := browser.Eval[float64](c.Browser, tallestMenu); height > 768 {
			c.t.Errorf("the %s's menu is %v pixels high", role, height)
		}
		for _, path := range browser.Eval[[]string](c.Browser, `[...document.querySelectorAll(".sidebar nav a")].map((a) => a.pathname)`) {
			if !seen[path] {
				seen[path] = true
				look(path, "tour"+strings.ReplaceAll(path, "/", "-"))
			}
		}
	}
}

func (c catalogPages) useKeyboard() {
	focusedOn := func(selector string) {
		c.t.Helper()
		if !browser.Eval[bool](c.Browser, "document.activeElement.matches(`"+selector+"`)") {
			c.t.Fatalf("the keyboard is on %.200s, not on %s", browser.Eval[string](c.Browser, "document.activeElement.outerHTML"), selector)
		}
	}
	c.as(c.clerk)
	c.Keys("\t")
	focusedOn(".skip:focus-visible")
	c.Keys("\r\t")
	focusedOn("main input[type=search]")

	// Past the link that skips, the name and three links, the first section folds and the next one opens.
	c.Open("/")
	c.Keys("\t\t\t\t\t\t\r\t\r\t")
	focusedOn(".sidebar a[href='/tasks']:focus-visible")
	c.shows(".sidebar [open] > summary", "数据归集")
}

// explore goes from an entry's code to its record, its transaction and its block.
func (c catalogPages) explore(auditor *harness.User) {
	code := c.clerk.Get("/entries?state=draft").Text("entries.0.code")
	c.as(auditor)
	c.Open("/ledger")
	c.Look("ledger-blocks")
	c.Fill("q", code)
	c.Press("查询")
	c.shows("h1", "entry/"+code)
	c.Look("ledger-record")
	c.Press(".revisions .digest a")
	transaction := strings.TrimPrefix(c.Path(), "/ledger/transactions/")
	c.Expect("entry/"+code, "version/"+code)
	c.Look("ledger-transaction")
	c.Press(".facts a")
	block := strings.TrimPrefix(c.Path(), "/ledger/blocks/")
	c.Expect(transaction)
	c.Look("ledger-block")
	c.Open("/ledger/blocks/0")
	c.Expect("配置区块")

	c.as(c.other)
	c.Open("/ledger?q=" + transaction)
	c.Expect("没有找到")

	for want, command := range map[string][]string{
		"HASH": {"ledger", "blocks"}, transaction: {"ledger", "block", block}, "version/" + code: {"ledger", "transaction", transaction},
		"REVISION": {"ledger", "record", "entry/" + code}, "entry/" + code: {"ledger", "search", code}, "COLLECTED": {"assessment", "trend"},
	} {
		if output := auditor.CLI(command...); !strings.Contains(output, want) {
			c.t.Errorf("%q does not print %q, but:\n%s", command, want, output)
		}
	}
}
