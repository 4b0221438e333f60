package sharing

import (
	"cmp"

	"github.com/catalogchain/catalogchain/chaincode/rules"
)

// DefaultQuestions is the daily quota of a check or an intersection that asks for none.
const DefaultQuestions = 100_000

// questionDefaults completes what an applicant asks of a mode that gives no rows. Such a grant needs
// a quota, and its items unmasked, which for a sensitive one is still only a wish.
func (d *draft) questionDefaults(asked map[string]string) map[string]string {
	if d.provider || !rules.Tests(d.grant.Mode) {
		return asked
	}
	d.grant.Terms.DailyRows = cmp.Or(d.grant.Terms.DailyRows, DefaultQuestions)
	masks := map[string]string{}
	for _, item := range d.grant.Items {
		masks[item] = rules.Unmasked
	}
	for item, rule := range asked {
		if rule != "" && rule != DefaultMask {
			masks[item] = rule
		}
	}
	return masks
}
