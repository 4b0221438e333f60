package inbox_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/proto/fault"
)

func TestTodosOfOneKind(t *testing.T) {
	o := newOffice(t)
	o.submit("甲")
	o.submit("乙")
	o.step(o.agency.Approver, o.submit("丙"), rules.Sign)
	for _, c := range []struct {
		who access.Principal
		inbox.TodoFilter
		want int
	}{
		{o.agency.Approver, inbox.TodoFilter{Kind: "entry.sign"}, 2},
		{o.agency.Approver, inbox.TodoFilter{Kind: "entry.sign", Overdue: true}, 0},
		{o.agency.Approver, inbox.TodoFilter{Kind: "entry.review"}, 0},
		{o.agency.Cataloger, inbox.TodoFilter{Kind: "entry.sign"}, 0},
		{gatewaytest.Reviewer, inbox.TodoFilter{Kind: "entry.sign"}, 0},
		{gatewaytest.Reviewer, inbox.TodoFilter{Kind: "entry.sign", Node: true}, 2},
		{gatewaytest.Reviewer, inbox.TodoFilter{Kind: "entry.review", Node: true}, 1},
	} {
		got, err := o.Inbox.Todos(t.Context(), c.who, c.TodoFilter)
		o.Must(err)
		if got.Total != c.want || len(got.Items) != c.want || slices.ContainsFunc(got.Items, func(todo inbox.Todo) bool { return todo.Kind != c.Kind }) {
			t.Errorf("%s, with %+v, has %+v", c.who.Role, c.TodoFilter, got)
		}
	}
	_, err := o.Inbox.Todos(t.Context(), o.agency.Approver, inbox.TodoFilter{Kind: "entry"})
	o.refused(err, fault.ErrChoice)
}

// The trackers are spread over the gateway's packages, so their source is read.
func TestEveryKindOfTodoHasAName(t *testing.T) {
	given := regexp.MustCompile(`(?:\b(?:t|task)\.Kind\b[^=\n]* = .*?|Subject: \w+\.Key, Kind: )"(\w+\.\w+)"`)
	files, _ := filepath.Glob("../*/*.go") // the pattern is sound
	var opened []string
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range given.FindAllSubmatch(source, -1) {
			opened = append(opened, string(match[1]))
		}
	}
	slices.Sort(opened)
	if opened, named := slices.Compact(opened), slices.Sorted(slices.Values(inbox.TodoKinds.Values())); !slices.Equal(opened, named) {
		t.Errorf("trackers open %v, and TodoKinds names %v", opened, named)
	}
}
