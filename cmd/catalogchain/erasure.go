package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/erasure"
)

var erasureFields = []string{"id", "entry", "name=entry_name", "state", "ground", "erased=rows", "batches"}

func init() {
	erasures := group("erasure", "Erase people's rows from an entry, and from all that was made of it")
	details := slices.Concat(erasureFields, []string{"reason", "item", "values", "matches", "barred", "waits=problem.en", "you may=actions"})

	request := remote(erasures, "request CODE", "Ask for the rows to be erased whose item has one of the values on standard input, one a line", func(c *call) error {
		text, err := io.ReadAll(c.InOrStdin())
		if err != nil {
			return err
		} else if !utf8.Valid(text) || slices.Contains(text, 0) { // such values would match nothing
			return errors.New("the values must be text in UTF-8; save the file so")
		}
		body := c.fields("item", "ground", "reason", "allow-later")
		body["entry"], body["values"] = c.args[0], strings.Split(strings.TrimPrefix(string(text), "\ufeff"), "\n")
		return c.show("POST", "/erasures", body, details...)
	})
	request.Example = "  catalogchain erasure request 307004001/000012 --item 公民身份号码 --ground request --reason 申请书2027-014 < ids.txt"
	request.Flags().String("item", "", "the item that tells who a row is about (required)")
	request.Flags().String("ground", "", strings.Join(rules.ErasureGrounds.Values(), ", ")+" (required)")
	request.Flags().String("reason", "", "the request or order that it rests on (required)")
	request.Flags().Bool("allow-later", false, "take rows with these values that arrive afterwards")

	list := paged(remote(erasures, "list", "List erasures", func(c *call) error {
		return c.list(c.path("/erasures", "entry", "state"), erasureFields...)
	})).Flags()
	list.String("entry", "", "only those from the entry with this `CODE`")
	list.String("state", "", strings.Join(rules.ErasureStates.Values(), ", "))

	remote(erasures, "show ID", "Show an erasure, with the count of the rows that it would erase", func(c *call) error {
		return c.show("GET", c.path("/erasures/{}"), nil, details...)
	})
	for action, summary := range map[string]string{
		rules.ErasureApprove:  "As a second person, have the rows erased; this cannot be undone",
		rules.ErasureReject:   "As a second person, refuse an erasure",
		rules.ErasureWithdraw: "Take back a request",
		erasure.Lift:          "As the agency's approver, let the entry take the erased values again",
	} {
		step := remote(erasures, action+" ID", summary, func(c *call) error {
			body := erasure.Step{Action: action}
			if action == rules.ErasureReject {
				body.Reason = c.flag("reason")
			}
			return c.show("POST", c.path("/erasures/{}/steps"), body, details...)
		})
		if action == rules.ErasureReject {
			step.Flags().String("reason", "", "why (required)")
		}
	}

	tasks := group("task", "")
	remote(tasks, "retention TASK DAYS", "Have collected data deleted from the front machine after so many days, or \"off\"", func(c *call) error {
		days, err := strconv.Atoi(c.args[1])
		if err != nil && c.args[1] != "off" {
			return fmt.Errorf("%q is neither a number of days nor off", c.args[1])
		}
		return c.show("PUT", c.path("/tasks/{}/retention"), collection.Retention{Clean: err == nil, KeepDays: days},
			"id", "clean=fetching.retention.clean", "days=fetching.retention.keep_days")
	})
	trigger(tasks, "clean", collection.Clean, "Delete from the front machine now what its retention allows")
}
