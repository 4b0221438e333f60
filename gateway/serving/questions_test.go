package serving_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/gateway/matching"
	"github.com/catalogchain/catalogchain/gateway/serving"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// asking gives some items of one district's rows, to be tested only.
func asking(rows uint64, items ...string) sharing.Step {
	return sharing.Step{Items: items, Terms: &sharing.Terms{Filter: inXuhui.Terms.Filter, Masks: map[string]string{"电话": rules.Unmasked}, DailyRows: &rows}}
}

func TestCheck(t *testing.T) {
	c := newCity(t)
	c.collect(rules.ModeMerge, people)
	app := c.grantBy(rules.DeliverCheck, asking(8, "编号", "电话"))
	const yes, no = `{"match":true,"batch":1,"set_aside":0}` + "\n", `{"match":false,"batch":1,"set_aside":0}` + "\n"
	var last answer
	for claim, want := range map[string]string{
		`{"编号": "001", "电话": " 13800001111"}`: yes,
		`{"编号": 4, "电话": ""}`:                 yes,
		`{"编号": "1", "电话": "13800002222"}`:    no,
		`{"编号": "1", "电话": ""}`:               no,
		`{"编号": "3", "电话": "13800003333"}`:    no, // true, but out of scope
		`{"编号": "9", "电话": ""}`:               no,
	} {
		last = app.expect("", "check", claim)
		same(t, last.body, want)
	}
	app.expect("input.required", "check", `{"编号": "1", "电话": null}`)
	app.expect("interface.no_parameter", "check", `{"编号": "1", "电话": "", "姓名": "张三"}`)
	app.expect("question.value", "check", `{"编号": "一", "电话": ""}`)
	for _, operation := range []string{"row?key=1", "rows", "changes?since=0", "proxy", "intersection"} {
		app.expect("grant.other_mode", operation, "")
	}
	if described := app.get("openapi.json").body; !strings.Contains(described, `"/check"`) || strings.Contains(described, `"/rows"`) {
		t.Errorf("the description is %s", described)
	}
	call, err := c.Serving.Get(t.Context(), c.provider.Approver, last.call)
	c.Must(err)
	same(t, []any{call.Operation, call.Rows, call.LastBatch, call.Root != ""}, []any{serving.Check, 1, 1, true})

	// People share the application's quota.
	claim := serving.Parameters{"编号": {"2"}, "电话": {"13800002222"}}
	for range 2 {
		answer, err := c.Serving.Ask(t.Context(), c.consumer.Cataloger, app.grant, serving.Check, claim)
		c.Must(err)
		same(t, string(answer.Body), yes)
	}
	for who, want := range map[*access.Principal]*fault.Definition{
		&c.consumer.Cataloger: sharing.ErrQuota, &c.provider.Cataloger: rules.ErrOtherAgency, &gatewaytest.Auditor: fault.ErrRole,
	} {
		if answer, err := c.Serving.Ask(t.Context(), *who, app.grant, serving.Check, claim); !want.Is(err) || answer.Body != nil {
			t.Errorf("%s got %q, %v", who.Role, answer.Body, err)
		}
	}

	// Nor can the node read rows under it, or a person call for them under any grant.
	permit, err := c.Sharing.Permit(t.Context(), sharing.Use{Grant: app.grant, Who: access.Node})
	c.Must(err)
	_, err = c.Sharing.Read(t.Context(), permit, sharing.Reading{})
	same(t, rules.ErrNoRows.Is(err), true)
	rows := c.grant(inXuhui)
	_, err = c.Serving.Ask(t.Context(), c.consumer.Cataloger, rows.grant, serving.Rows, nil)
	same(t, fault.ErrNotFound.Is(err), true)
	rows.expect("grant.other_mode", "check", `{"编号": "1"}`)
	_, err = c.Sharing.Step(t.Context(), c.provider.Approver, app.grant, sharing.Step{
		Action: rules.Restrict, Reason: "脱敏", Terms: &sharing.Terms{Masks: map[string]string{"电话": "phone"}},
	})
	same(t, rules.ErrUntestable.Is(err), true)
}

func TestIntersection(t *testing.T) {
	c := newCity(t)
	c.collect(rules.ModeMerge, people+"5,张三,310104,13800001111,又一行,0\n")
	app := c.grantBy(rules.DeliverIntersection, asking(12, "电话"))
	var sent []string
	as := func(app caller) matching.Ask {
		return func(_ context.Context, operation string, parameters map[string]any, into any) error {
			body, err := json.Marshal(parameters)
			c.Must(err)
			sent = append(sent, string(body))
			a := app.try(operation, string(body))
			if a.Error.Code != "" {
				return errors.New(a.Error.Code)
			}
			return json.Unmarshal([]byte(a.body), into)
		}
	}
	open := func(app caller) (matching.Session, []byte) {
		session, err := matching.Open(t.Context(), as(app))
		c.Must(err)
		var page matching.Page
		c.Must(as(app)(t.Context(), matching.Fetch, map[string]any{"session": session.Token}, &page))
		return session, page.Tags
	}
	first, tags := open(app)
	var inputs []matching.Input
	for _, phone := range []string{"13800001111", "13800002222", "13800003333", "13800009999"} {
		values, _ := matching.Parse(first.Items, []string{phone})
		inputs = append(inputs, matching.InputOf(first.Items, values))
	}
	intersect := func(s matching.Session) []any {
		shared, size, err := s.Intersect(t.Context(), as(app), inputs)
		return []any{shared, size, err}
	}
	// The third is out of scope. A repeated value and an empty one add nothing to the set.
	same(t, intersect(first), "[[true true false false] 2 <nil>]")
	blinded := sent[len(sent)-1]

	// A session keeps its data. Later data and another grant have other keys.
	c.collect("", "2,李四,310104,13800009999,乙,0\n")
	same(t, intersect(first), "[[true true false false] 2 <nil>]")
	same(t, blinded == sent[len(sent)-1], false)
	second, later := open(app)
	same(t, intersect(second), "[[true false false true] 2 <nil>]")
	other := c.grantBy(rules.DeliverIntersection, asking(12, "电话"))
	third, others := open(other)
	all := slices.Collect(slices.Chunk(slices.Concat(tags, later, others), len(matching.Tag{})))
	slices.SortFunc(all, slices.Compare)
	same(t, len(slices.CompactFunc(all, slices.Equal)), 6)

	// A rotation gives new sessions another key, and leaves those under way theirs.
	c.Must(c.Keys.Rotate(keys.AES, keys.SHA256))
	time.Sleep(keys.Settle + time.Millisecond)
	rotated, fresh := open(other)
	same(t, slices.Equal(fresh, others), false)
	for _, session := range []matching.Session{third, rotated} {
		shared, _, err := session.Intersect(t.Context(), as(other), inputs[:2])
		same(t, []any{shared, err}, "[[true false] <nil>]")
	}

	same(t, intersect(second), "[[] 0 grant.quota]")
	evaluate := func(code, token, element string) {
		t.Helper()
		other.expect(code, matching.Evaluate, `{"session": "`+token+`", "elements": ["`+element+`"]}`)
	}
	evaluate("question.element", third.Token, strings.Repeat("A", 43)+"=") // the identity
	evaluate("question.element", third.Token, strings.Repeat("/", 43)+"=")
	evaluate("question.element", third.Token, "AAAA")
	evaluate("interface.token", first.Token, "AAAA")
	c.step(c.provider.Approver, other.grant, sharing.Step{Action: rules.Restrict, Reason: "扩大", Terms: &sharing.Terms{Filter: inXuhui.Terms.Filter[:0]}})
	evaluate("question.session", third.Token, "AAAA")
	c.step(c.provider.Approver, other.grant, sharing.Step{Action: rules.Revoke, Reason: "结束"})
	other.expect("grant.not_active", matching.Begin, "")

	usage, err := c.Serving.Usage(t.Context(), c.provider.Approver, serving.UsageRequest{UsageFilter: serving.UsageFilter{Grant: app.grant}})
	c.Must(err)
	var rows uint64
	for _, day := range usage.Items {
		rows += day.Rows
	}
	same(t, rows, 12)
}
