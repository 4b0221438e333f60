package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/apps"
	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/gateway/lookup"
	service "github.com/catalogchain/catalogchain/gateway/serving"
)

func init() {
	remote(group("data", ""), "check GRANT ITEM=VALUE...", "Ask whether a row has these values, one for each of the grant's items; an account's token will do", func(c *call) error {
		claim := map[string]any{}
		for _, arg := range c.args[1:] {
			item, value, ok := strings.Cut(arg, "=")
			if _, repeated := claim[item]; !ok || repeated {
				return fmt.Errorf("give each item once, as ITEM=VALUE, not %q", arg)
			}
			claim[item] = value
		}
		var answer struct {
			Match    bool   `json:"match"`
			Batch    uint64 `json:"batch"`
			SetAside uint64 `json:"set_aside"`
		}
		if err := c.ask(c.Context(), service.Check, claim, &answer); err != nil {
			return err
		}
		return c.print(answer, func() { c.say("%s", map[bool]string{true: "yes", false: "no"}[answer.Match]) })
	}).Example = "  catalogchain data check 310-9 身份证号=11010519491231002X 姓名=张三"
}

// ask puts a question under the grant that is the first argument, as an application or as a person.
// It waits for as long as the provider's node says that it is preparing.
func (c *call) ask(ctx context.Context, operation string, parameters map[string]any, answer any) (err error) {
	for {
		if strings.HasPrefix(client.FromEnvironment().Token, apps.SecretPrefix) {
			err = c.api.Call(ctx, "POST", c.path("/data/{}/"+operation), parameters, answer)
		} else {
			var asked struct{ Answer json.RawMessage }
			if err = c.api.Call(ctx, "POST", c.path("/grants/{}/data/"+operation), parameters, &asked); err == nil {
				err = json.Unmarshal(asked.Answer, answer)
			}
		}
		if !client.HasCode(err, lookup.ErrPreparing.Code) || ctx.Err() != nil {
			return err
		}
		c.PrintErrln("The provider's node is still preparing its data.")
	}
}
