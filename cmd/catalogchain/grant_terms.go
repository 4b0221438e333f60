package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/view"
)

func purposeFlags(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().String("basis", "", "the law or duty that calls for the data")
	cmd.Flags().String("scenario", "", "what the data will be used for")
	return cmd
}

func expiryFlag(cmd *cobra.Command, unsaid string) *cobra.Command {
	cmd.Flags().String("expires-at", "", "the last day, as 2030-12-31 (default: "+unsaid+")")
	return cmd
}

// termFlags adds the items and terms that both sides may set.
func termFlags(cmd *cobra.Command, unsaid string) *cobra.Command {
	flags := cmd.Flags()
	flags.StringSlice("items", nil, "item names, separated by commas (default: "+unsaid+")")
	flags.StringArray("filter", nil, `a condition that rows must meet, such as "区划代码 starts 310104,310105"; repeat it for more, or give "" for none`)
	flags.StringArray("mask", nil, "ITEM=MASK, with one of "+rules.Unmasked+", "+sharing.DefaultMask+", "+strings.Join(view.Masks.Values(), ", ")+"; repeat it for more")
	flags.StringSlice("roles", nil, "who may use the grant: "+strings.Join(rules.UserRoles.Values(), ", "))
	flags.StringSlice("addresses", nil, "the IP addresses and networks that may have the data")
	flags.Uint64("daily-calls", 0, "calls a day; 0 for no limit")
	flags.Uint64("daily-rows", 0, "rows a day; 0 for no limit")
	flags.Uint64("rate", 0, "calls a second; 0 for no limit")
	flags.Bool("onward", false, "the data may go into thematic entries, and so on to third parties; only the provider's word counts")
	flags.Bool("unmarked", false, "files and tables go without the watermark column; only the provider's word counts")
	flags.StringSlice("hidden-mark", nil, `the items whose values a hidden watermark alters, or "" for none; only the provider's word counts`)
	return cmd
}

// applicantFlags adds, besides, what only an applicant sets.
func applicantFlags(cmd *cobra.Command, unsaid string) *cobra.Command {
	cmd.Flags().String("app", "", "the id or name of the calling application")
	cmd.Flags().String("environment", "", strings.Join(rules.Environments.Values(), " or "))
	return purposeFlags(termFlags(cmd, unsaid))
}

// terms returns the terms that were given, as JSON fields.
func (c *call) terms() (map[string]any, error) {
	terms := c.fields("app", "environment", "roles", "addresses", "daily-calls", "daily-rows", "rate", "onward", "unmarked", "hidden-mark", "filter", "mask")
	if texts, ok := terms["filter"].([]string); ok {
		filter := []view.Condition{}
		for _, text := range texts {
			if text == "" {
				continue
			}
			condition, err := view.ParseCondition(text)
			if err != nil {
				return nil, fmt.Errorf("--filter %q: %w", text, err)
			}
			filter = append(filter, condition)
		}
		terms["filter"] = filter
	}
	if texts, ok := terms["mask"].([]string); ok {
		masks := map[string]string{}
		for _, text := range texts {
			at := strings.LastIndex(text, "=")
			if at < 1 || at == len(text)-1 {
				return nil, fmt.Errorf("--mask %q: write ITEM=MASK", text)
			}
			masks[text[:at]] = text[at+1:]
		}
		terms["masks"] = masks
		delete(terms, "mask")
	}
	return terms, nil
}

// describeTerms gives a grant's terms as lines for people.
func describeTerms(terms sharing.Scope) (lines [][]string) {
	add := func(label, text string) {
		if text != "" && text != "0" {
			lines = append(lines, []string{label + ":", text})
		}
	}
	add("application", strings.TrimSpace(terms.App+" "+terms.AppName))
	add("roles", strings.Join(terms.Roles, ", "))
	add("environment", terms.Environment)
	for _, item := range terms.Items {
		add("mask of "+item, terms.Masks[item])
	}
	for _, condition := range terms.Filter {
		add("filter", condition.String())
	}
	for _, condition := range terms.Imposed {
		add("provider's filter", condition.String())
	}
	if terms.Withheld {
		add("provider's filter", "withheld")
	}
	add("addresses", strings.Join(terms.Addresses, ", "))
	add("calls a day", fmt.Sprint(terms.DailyCalls))
	add("rows a day", fmt.Sprint(terms.DailyRows))
	add("calls a second", fmt.Sprint(terms.Rate))
	if terms.Onward {
		add("onward use", "in thematic entries")
	}
	if terms.Unmarked {
		add("watermark column", "waived")
	}
	add("hidden watermark in", strings.Join(terms.HiddenMark, ", "))
	return lines
}
