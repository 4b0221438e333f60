package web

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	shown "github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// spareConditions is how many empty rows of a filter a form offers.
const spareConditions = 2

// termsForm is what the fields of a grant's terms need, whichever side fills them in.
type termsForm struct {
	Items      []itemChoice
	Filterable []string
	Carriers   []string // of a hidden watermark
	Conditions []int
	// Wishes is what was asked for, where a provider should see those masks beside its own.
	Wishes *sharing.Scope
}

type itemChoice struct {
	*ledgerpb.Item
	Offered, Sensitive bool
	// Usual is the mask that the item has if nobody sets one.
	Usual string
}

// termsForm also gives the fields their first values. The filter is the user's own side's.
func (r *request) termsForm(live *ledgerpb.Content, offered []string, terms sharing.Scope, filter []shown.Condition) (*termsForm, error) {
	norms, err := r.gw.Norms.Binding(r.gw.NodeID)
	if err != nil {
		return nil, err
	}
	form, available := new(termsForm), setOf(offered)
	values := dict("items", terms.Items, "app", terms.App, "environment", terms.Environment, "roles", terms.Roles, "addresses", strings.Join(terms.Addresses, "\n"))
	for _, item := range live.GetItems() {
		choice := itemChoice{item, available[item.Name], rules.SensitiveItem(live, item), rules.Unmasked}
		if choice.Sensitive || norms.Masks(nil, live, item) {
			choice.Usual = shown.MaskUnder(norms, item)
		}
		values["masks."+item.Name] = choice.Usual
		if slices.Contains(terms.Items, item.Name) && terms.Masks != nil {
			values["masks."+item.Name] = cmp.Or(terms.Masks[item.Name], rules.Unmasked)
		}
		if form.Items = append(form.Items, choice); choice.Offered || r.who.Is(access.Approver) {
			form.Filterable = append(form.Filterable, item.Name)
		}
		if choice.Offered && sharing.CarriesMark(item) {
			form.Carriers = append(form.Carriers, item.Name)
		}
	}
	for name, limit := range map[string]uint64{"daily_calls": terms.DailyCalls, "daily_rows": terms.DailyRows, "rate": terms.Rate} {
		if limit > 0 {
			values[name] = limit
		}
	}
	if terms.Onward {
		values["onward"] = "true"
	}
	if values["hidden_mark"] = append([]string{}, terms.HiddenMark...); terms.Unmarked {
		values["unmarked"] = "true"
	}
	for i, c := range filter {
		values[fmt.Sprintf("where[%d]", i)] = dict("item", c.Item, "op", c.Op, "values", strings.TrimSpace(shown.Condition{Values: c.Values}.String()))
	}
	for i := range min(max(len(filter), len(r.postedRows("where", "item")))+spareConditions, shown.MaxConditions) {
		form.Conditions = append(form.Conditions, i)
	}
	return form, r.fill(values)
}

// postedRows gives the names, such as "where[0]", of a table's rows, up to the last that has a value in a field.
func (r *request) postedRows(table, field string) (rows []string) {
	used := 0
	for i := 0; r.form.Has(fmt.Sprintf("%s[%d].%s", table, i, field)); i++ {
		if rows = append(rows, fmt.Sprintf("%s[%d]", table, i)); r.value(rows[i]+"."+field) != "" {
			used = i + 1
		}
	}
	return rows[:used]
}

// ticked is never nil, which would stand for all there are.
func (r *request) ticked(name string) []string { return append([]string{}, r.form[name]...) }

// listed splits what was typed as a list, at spaces, line breaks and the usual marks.
func listed(text string) []string {
	return append([]string{}, strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",，、;；", r) })...)
}

// postedTerms reads every term, so that one emptied on the page is lifted.
func (r *request) postedTerms(items []string) (*sharing.Terms, error) {
	var problems fault.List
	limit := func(name string) *uint64 {
		n, err := strconv.ParseUint(cmp.Or(r.value(name), "0"), 10, 64)
		if err != nil {
			problems.Add(errValue.New(r.value(name)).At(name))
		}
		return &n
	}
	terms := &sharing.Terms{
		App: r.value("app"), Environment: r.value("environment"), Roles: r.ticked("roles"), Addresses: listed(r.value("addresses")),
		DailyCalls: limit("daily_calls"), DailyRows: limit("daily_rows"), Rate: limit("rate"), Filter: []shown.Condition{}, Masks: map[string]string{},
		Onward: new(r.value("onward") == "true"), Unmarked: new(r.value("unmarked") == "true"), HiddenMark: r.ticked("hidden_mark"),
	}
	if terms.App == "" {
		terms.Roles = slices.DeleteFunc(terms.Roles, func(role string) bool { return role == rules.RoleApplication })
	}
	for _, item := range items {
		// A mask left at the usual one follows the item if that is graded anew.
		if terms.Masks[item] = r.value("masks." + item); terms.Masks[item] == r.value("usual."+item) {
			terms.Masks[item] = sharing.DefaultMask
		}
	}
	for i := 0; r.form.Has(fmt.Sprintf("where[%d].item", i)); i++ {
		row := fmt.Sprintf("where[%d].", i)
		condition, err := shown.ParseCondition("item = " + r.value(row+"values"))
		condition.Item, condition.Op = r.value(row+"item"), r.value(row+"op")
		switch {
		case err != nil:
			problems.Add(fault.From(err).At("filter"))
		case condition.Item != "":
			terms.Filter = append(terms.Filter, condition)
		case len(condition.Values) > 0:
			problems.Add(fault.ErrRequired.New().At(row + "item"))
		}
	}
	return terms, problems.Err()
}
