package web

import (
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
)

func (c city) testNoMatch(t *testing.T) {
	v := c.as(access.Reviewer)
	for filtered, cleared := range map[string]string{
		"/grants?tab=waiting&entry=1&state=active&offset=20": "/grants?tab=waiting",
		"/tasks?entry=1":          "/tasks",
		"/deliveries?grant=1":     "/deliveries",
		"/lists/demands?q=nobody": "/lists/demands",
		"/applications?agency=1":  "/applications",
	} {
		if body := v.get(filtered).Body.String(); !strings.Contains(body, `href="`+cleared+`">清除筛选条件`) {
			t.Errorf("%s does not lead back to %s", filtered, cleared)
		}
	}
	if body := c.as(access.SysAdmin).get("/alerts?kind=&state=").Body.String(); !strings.Contains(body, `class="empty"`) || strings.Contains(body, "清除筛选条件") {
		t.Error("an empty list blames a filter that is not in use")
	}
}

func TestCountsInMessagesAreGrouped(t *testing.T) {
	messages, err := loadMessages()
	if err != nil {
		t.Fatal(err)
	}
	r := request{console: &console{messages: messages}, lang: "en"}
	for count, want := range map[int]string{1: "1 item", 2000: "2,000 items"} {
		if got := r.t("entry.item_count", "Count", count); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := formatNumber(new(uint64(1200))); got != "1,200" {
		t.Errorf("an optional count is written as %q", got)
	}
}
