package web

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/serving"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// The page of a grant that answers questions and gives no rows.
func init() {
	get("/grants/{id}/questions", showQuestions)
	post("/grants/{id}/data/check", askCheck, showQuestions)
}

// verdict is the answer to a check.
type verdict struct {
	Call     string
	Match    bool
	Batch    uint64
	SetAside uint64 `json:"set_aside"`
}

func showQuestions(r *request) error { return renderQuestions(r, nil) }

func renderQuestions(r *request, answer *verdict) error {
	described, err := r.gw.Serving.Interface(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	} else if !rules.Tests(described.Mode) {
		return r.redirect("/grants/" + url.PathEscape(described.Grant) + "/interface")
	}
	grant, err := r.gw.Sharing.Get(r.ctx, r.who, described.Grant)
	if err != nil {
		return err
	}
	example := "catalogchain data intersect " + described.Grant + " FILE -o result.xlsx"
	if described.Mode == rules.DeliverCheck {
		example = "catalogchain data check " + described.Grant
		for _, item := range described.Items {
			example += " '" + strings.ReplaceAll(item.Name, "'", `'\''`) + "=VALUE'"
		}
	}
	usable := r.mayOrder(grant) && slices.Contains(grant.Terms.Roles, string(r.who.Role))
	return r.render("grants/questions", dict("Interface", described, "Grant", grant, "Usable", usable, "Example", example, "Answer", answer,
		"Address", r.PublicURL+serving.Path+url.PathEscape(described.Grant)))
}

// askCheck answers with the page itself, so that neither the values nor the answer is in an address.
func askCheck(r *request) error {
	described, err := r.gw.Serving.Interface(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	claim := serving.Parameters{}
	for i, item := range described.Items {
		name := fmt.Sprintf("values[%d]", i)
		claim[item.Name] = []string{r.value(name)}
		r.defaults[name] = claim[item.Name]
	}
	answer, err := r.gw.Serving.Ask(r.ctx, r.who, described.Grant, serving.Check, claim)
	if err != nil {
		problem := fault.From(err)
		if i := slices.IndexFunc(described.Items, func(item serving.Item) bool { return item.Name == problem.Field }); i >= 0 {
			return problem.At(fmt.Sprintf("values[%d]", i))
		}
		return err
	}
	v := &verdict{Call: answer.Call}
	if err := json.Unmarshal(answer.Body, v); err != nil {
		return err
	}
	return renderQuestions(r, v)
}
