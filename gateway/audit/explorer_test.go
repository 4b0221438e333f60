package audit_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/assessment"
	"github.com/catalogchain/catalogchain/gateway/audit"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/fault"
)

var everything = page.Request{Limit: page.MaxLimit}

// transactions walks the chain as an auditor would, and checks that its blocks link.
func (c *city) transactions() (ids []string) {
	chain, err := c.Audit.Blocks(c.t.Context(), gatewaytest.Auditor, everything)
	c.Must(err)
	slices.Reverse(chain.Items)
	if len(chain.Items) != chain.Total || !chain.Items[0].Config {
		c.t.Fatalf("the chain is %+v", chain)
	}
	for n, header := range chain.Items {
		block, err := c.Audit.Block(c.t.Context(), gatewaytest.Auditor, fmt.Sprint(n), everything)
		c.Must(err)
		if block.Block != header || n > 0 && header.PreviousHash != chain.Items[n-1].Hash {
			c.t.Errorf("block %d is %+v, and listed as %+v", n, block.Block, header)
		}
		for _, tx := range block.Transactions.Items {
			if tx.Writes {
				ids = append(ids, tx.ID)
			}
		}
	}
	return ids
}

func TestExplorer(t *testing.T) {
	c, ctx := newCity(t), t.Context()
	draft, err := c.Catalog.Save(ctx, c.provider.Cataloger, catalog.Draft{Content: gatewaytest.Content("草稿")})
	c.Must(err)
	ids := c.transactions()

	t.Run("each sees what is shown to it elsewhere", func(t *testing.T) {
		for who, want := range map[access.Principal]string{
			gatewaytest.Auditor:  "batch delivery entry grant resource task verification version",
			c.provider.Cataloger: "batch delivery entry grant resource task verification version",
			c.consumer.Cataloger: "delivery entry grant version",
			c.other.Approver:     "entry version",
			gatewaytest.SysAdmin: "entry version",
		} {
			var kinds []string
			var all strings.Builder
			for _, id := range ids {
				tx, err := c.Audit.Transaction(ctx, who, id, everything)
				if fault.ErrNotFound.Is(err) && who.Role.InAgency() {
					continue
				}
				c.Must(err)
				for _, r := range tx.Records.Items {
					fmt.Fprintln(&all, r.Key, r.Name, r.Summary, string(r.Content))
					if r.Summary.EN == r.Action || !strings.ContainsFunc(r.Summary.ZH, func(c rune) bool { return unicode.Is(unicode.Han, c) }) {
						t.Errorf("%s of %s has no words: %v", r.Action, r.Key, r.Summary)
					}
					if r.Entry != "" {
						kinds = append(kinds, r.Kind)
					} else if r.Kind == "network" && who != gatewaytest.Auditor {
						t.Errorf("%s sees %s", who.Name, r.Key)
					}
				}
			}
			slices.Sort(kinds)
			if got := strings.Join(slices.Compact(kinds), " "); got != want {
				t.Errorf("%s sees %s, want %s", who.Name, got, want)
			}
			// One is a draft's name, and the other that of a published entry's next version.
			for _, secret := range []string{"草稿", "养老机构名录"} {
				if insider := strings.Contains(want, "task"); strings.Contains(all.String(), secret) != insider {
					t.Errorf("%s, an insider: %v, is shown:\n%s", who.Name, insider, &all)
				}
			}
		}
	})

	t.Run("search", func(t *testing.T) {
		last := ids[len(ids)-1]
		for _, s := range []struct {
			who        access.Principal
			text, want string
		}{
			{gatewaytest.Auditor, " #1", "1"},
			{gatewaytest.Auditor, "99999", ""},
			{gatewaytest.Auditor, strings.ToUpper(last), last},
			{c.provider.Approver, draft.Code, "entry/" + draft.Code},
			{c.provider.Approver, "entry/" + draft.Code, "entry/" + draft.Code},
			{c.other.Approver, "agency/" + c.provider.ID, "agency/" + c.provider.ID},
			{c.other.Approver, "1", ""},
			{c.other.Approver, last, ""},
			{c.other.Approver, draft.Code, ""},
			{c.other.Approver, "\xff\x00", ""},
		} {
			found, err := c.Audit.Search(ctx, s.who, audit.LedgerSearch{Text: s.text})
			c.Must(err)
			got := ""
			for _, match := range found.Items {
				got += match.ID
			}
			if got != s.want {
				t.Errorf("for %s, %q finds %q, want %q", s.who.Name, s.text, got, s.want)
			}
		}
	})

	t.Run("pages of blocks", func(t *testing.T) {
		height := int(c.Index.Head().Height)
		for offset, want := range map[int]int{0: 3, height - 2: 2, height: 0} {
			found, err := c.Audit.Blocks(ctx, gatewaytest.SysAdmin, page.Request{Offset: offset, Limit: 3})
			c.Must(err)
			if len(found.Items) != want || want > 0 && int(found.Items[0].Number) != found.Total-1-offset {
				t.Errorf("from %d: %+v", offset, found)
			}
		}
	})

	t.Run("the trend counts the same chain", func(t *testing.T) {
		for who, want := range map[access.Principal]assessment.Traffic{
			c.provider.Cataloger: {Collected: 1, Provided: 1},
			c.consumer.Approver:  {Received: 1},
			c.other.Cataloger:    {},
			gatewaytest.Reviewer: {Collected: 1, Provided: 1, Received: 1},
		} {
			trend, err := c.Assessments.Trend(ctx, who)
			c.Must(err)
			var sum assessment.Traffic
			for _, d := range trend.Days {
				sum.Collected, sum.Provided, sum.Received = sum.Collected+d.Collected, sum.Provided+d.Provided, sum.Received+d.Received
			}
			if sum != want {
				t.Errorf("%s has %+v, want %+v", who.Name, sum, want)
			}
		}
	})
}
