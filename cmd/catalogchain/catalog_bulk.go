package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/api"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/page"
)

// stepStates is where --all looks for the entries that a step applies to, unless --state says.
var stepStates = map[string]string{
	rules.Submit: rules.StateDraft, rules.Discard: rules.StateDraft, rules.Sign: rules.StateSubmitted, rules.Withdraw: rules.StateSubmitted,
	rules.Publish: rules.StateSigned, rules.TakeOffline: rules.StateSigned, rules.Republish: rules.StateOffline, rules.RequestOffline: rules.StatePublished,
}

// stepIntents tells apart the two steps that start from the same state.
var stepIntents = map[string]string{rules.Publish: rules.IntentPublish, rules.TakeOffline: rules.IntentOffline}

var (
	editedTexts = []string{"abstract", "category", "office", "legal-basis", "network", "format", "cycle", "sharing", "sharing-conditions",
		"no-sharing-reason", "no-sharing-basis", "opening", "opening-conditions", "grade"}
	editedLists = []string{"tags", "links", "related", "sharing-modes"}
	editedMarks = []string{"secrecy-assessed", "privacy-assessed"}
)

func init() {
	entries := group("catalog", "")
	for _, step := range rules.Steps {
		selecting(remote(entries, strings.ReplaceAll(step.Value, "_", "-")+" [CODE...]", step.Label.EN+" ("+step.Label.ZH+")", func(c *call) error {
			state := stepStates[step.Value]
			if state == "" && c.flag("all") == "true" && c.flag("state") == "" {
				return errors.New("with --all, give --state submitted or --state signed")
			}
			return c.inBulk("step", state, stepIntents[step.Value], map[string]any{"action": step.Value, "reason": c.flag("reason")})
		})).Flags().String("reason", "", "why; it stays off chain")
	}

	edit := selecting(remote(entries, "edit [CODE...]", "Make the same change to many entries", func(c *call) error {
		patch, set := c.fields("clear", "only-empty"), map[string]any{}
		for _, name := range slices.Concat(editedTexts, editedLists, editedMarks) {
			for _, value := range c.fields("set-" + name) {
				set[strings.ReplaceAll(name, "-", "_")] = value
			}
		}
		patch["set"], patch["item_defaults"] = set, catalog.ItemDefaults{Type: c.flag("item-type"), Grade: c.flag("item-grade")}
		return c.inBulk("edit", rules.StateDraft, "", patch)
	}))
	for _, name := range editedTexts {
		edit.Flags().String("set-"+name, "", "the new value")
	}
	for _, name := range editedLists {
		edit.Flags().StringSlice("set-"+name, nil, "values to add")
	}
	for _, name := range editedMarks {
		edit.Flags().Bool("set-"+name, false, "declare that this assessment was done")
	}
	edit.Flags().StringSlice("clear", nil, "fields to empty first, such as tags")
	edit.Flags().Bool("only-empty", false, "set a field only where it is empty")
	edit.Flags().String("item-type", "", "the type of items that have none")
	edit.Flags().String("item-grade", "", "the grade of items that have none")

	selecting(remote(entries, "hand-over [CODE...]", "Give entries, with their drafts, tasks and grants, to another agency", func(c *call) error {
		return c.inBulk("hand-over", "", "", map[string]any{"agency": c.flag("to")})
	})).Flags().String("to", "", "the id or name of the new owner")
}

func selecting(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Bool("all", false, "instead of codes: every entry that the filters find")
	return searchFlags(cmd)
}

// selection returns the entries that the arguments name, or that --all finds, pinned as they were found.
func (c *call) selection(state, intent string) (refs []catalog.Ref, err error) {
	switch all := c.flag("all") == "true"; {
	case all == (len(c.args) > 0) || !all && len(c.fields(searchFilters...)) > 0:
		return nil, errors.New("give either codes, or --all with any filters")
	case !all:
		for _, code := range c.args {
			refs = append(refs, catalog.Ref{Code: code})
		}
		return refs, nil
	}
	for offset := 0; ; offset += page.MaxLimit {
		var found catalog.Found
		path := fmt.Sprintf("/entries?limit=%d&offset=%d", page.MaxLimit, offset)
		if state != "" {
			path += "&state=" + state
		}
		if err := c.do("GET", c.path(path, searchFilters...), nil, &found); err != nil || len(found.Entries) == 0 {
			return refs, err
		}
		for _, hit := range found.Entries {
			// Without a revision it is another agency's.
			if hit.Revision != 0 && (intent == "" || hit.Intent == intent) {
				refs = append(refs, catalog.Ref{Code: hit.Code, Revision: hit.Revision})
			}
		}
	}
}

type bulkReport struct {
	Rejected int `json:"rejected"`
	Results  []struct {
		catalog.Result
		Error *api.Problem `json:"error,omitempty"`
	} `json:"results"`
}

func (c *call) inBulk(operation, state, intent string, request map[string]any) error {
	refs, err := c.selection(state, intent)
	if err != nil {
		return err
	}
	var whole bulkReport
	for chunk := range slices.Chunk(refs, page.MaxLimit) {
		var part bulkReport
		request["entries"] = chunk
		if err = c.do("POST", "/entries/bulk/"+operation, request, &part); err != nil {
			if whole.Results == nil {
				return err
			}
			break
		}
		whole.Rejected, whole.Results = whole.Rejected+part.Rejected, append(whole.Results, part.Results...)
	}
	if err == nil && whole.Rejected > 0 {
		err = fmt.Errorf("%d of %d entries were rejected", whole.Rejected, len(whole.Results))
	}
	return errors.Join(c.print(whole, func() { c.printBulk(whole) }), err)
}

func (c *call) printBulk(report bulkReport) {
	counts := map[string]int{}
	for _, result := range report.Results {
		if counts[result.Outcome]++; result.Error == nil {
			continue
		}
		c.say("%s: %s", result.Code, strings.TrimPrefix(result.Error.Field+": "+result.Error.Message, ": "))
		for _, detail := range result.Error.Details {
			c.say("  %s: %s", detail.Field, detail.Message)
		}
	}
	c.say("%d updated, %d unchanged, %d rejected", counts[catalog.Updated], counts[catalog.Unchanged], counts[catalog.Rejected])
}
