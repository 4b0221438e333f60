package api

import (
	"context"
	"encoding/json"
	"net/url"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/serving"
	"github.com/catalogchain/catalogchain/proto/fault"
)

var errQuestionBody = fault.Define(fault.Malformed, "question.body",
	"every value in the body must be a string, or a list of strings", "请求体中的值必须是字符串或字符串列表")

// Answered is what a person's question gets.
type Answered struct {
	Call   string          `json:"call" doc:"Its id in the log of calls"`
	Answer json.RawMessage `json:"answer" doc:"As the grant's openapi.json describes it"`
}

// RegisterQuestions lets people ask what an application asks under /data.
func (a *API) RegisterQuestions(h huma.API) {
	op(area(h, "Service interface"), "POST /grants/{id}/data/{operation}", "Ask under a grant for checks or intersections",
		func(ctx context.Context, p access.Principal, in *struct {
			ID        string `path:"id"`
			Operation string `path:"operation" doc:"check; or intersection, set and evaluate"`
			Body      map[string]any
		}) (Answered, error) {
			parameters := url.Values{}
			if !addMembers(parameters, in.Body) {
				return Answered{}, errQuestionBody.New()
			}
			answer, err := a.Serving.Ask(ctx, p, in.ID, in.Operation, serving.Parameters(parameters))
			return Answered{answer.Call, answer.Body}, err
		}, maxBody(dataMaxBody))
}
