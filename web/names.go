package web

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/agencies"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// agencyOptions offers the agencies of every node, or only those of this node that can still act.
func (v *view) agencyOptions(own bool) ([]option, error) {
	all, err := v.gw.Agencies.All()
	var options []option
	for _, agency := range all {
		if !own || agency.Own && agency.State == agencies.Active {
			options = append(options, option{agency.ID, agency.Name})
		}
	}
	return options, err
}

// nodeName returns a node's name, or its id if it is not registered.
func (v *view) nodeName(id string) string {
	return cmp.Or(v.gw.Index.Reader().Record(ledgerpb.NodeKey(id)).GetNode().GetName(), id)
}

// actorName names whoever wrote a record. Another node's people are known only by their role.
func (v *view) actorName(actor *ledgerpb.Actor) (string, error) {
	names, err := v.gw.Accounts.Names(v.ctx, actor.GetAccount())
	if name := names[actor.GetAccount()]; name != "" {
		return name, err
	}
	return v.label("role", actor.GetRole()), err
}

var itemPlace = regexp.MustCompile(`^items\[(\d+)]\.?(\w*)$`)

// explain gives a problem away from its field. A place in an entry is named as its form names it.
func (r *request) explain(problem *fault.Error) string {
	field, _, _ := strings.Cut(problem.Field, "[")
	place := r.t("field." + field)
	if m := itemPlace.FindStringSubmatch(problem.Field); m != nil {
		index, _ := strconv.Atoi(m[1])
		place = strings.TrimSpace(r.t("item.numbered", "Number", index+1) + " " + r.label("item", m[2]))
	}
	if strings.Contains(place, missingMark) {
		return problem.In(r.lang)
	}
	return r.t("form.problem", "Place", place, "Text", problem.Text.In(r.lang))
}
