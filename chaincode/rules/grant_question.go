package rules

import (
	"slices"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// The modes by which no row leaves. The consumer brings values of all the grant's items, and learns
// only whether some row has them.
const (
	DeliverCheck        = "check"
	DeliverIntersection = "intersection"
)

// Faults of a grant that gives no rows.
var (
	ErrUntestable = fault.Define(fault.Invalid, "grant.untestable",
		"%q is masked, and an answer would confirm a guess at its value; set its mask to none, or leave it out",
		"%q 已脱敏，而比对结果可用来猜测其取值；请将其设为不脱敏，或不授权该信息项")
	ErrCheckKey = fault.Define(fault.Invalid, "grant.check_key",
		"a check finds its row by the entry's key, so the entry must have one and the grant must include all of it",
		"核验按目录的主键查找数据，目录须设有主键，且授权须包含全部主键信息项")
	ErrNoRows = fault.Define(fault.Forbidden, "grant.no_rows",
		"the grant %s answers questions and gives no rows", "共享授权 %s 只提供比对结果，不提供数据")
)

// Tests reports whether a mode only tests values that the consumer has already.
func Tests(mode string) bool { return mode == DeliverCheck || mode == DeliverIntersection }

// Called reports whether a mode is used by calls, which the provider's node answers and logs.
func Called(mode string) bool { return mode == DeliverInterface || Tests(mode) }

// checkTestable refuses a grant that would test an item that is hidden.
func checkTestable(grant *ledgerpb.Grant, live *ledgerpb.Content, hides func(*ledgerpb.Terms, *ledgerpb.Content, *ledgerpb.Item) bool) error {
	if !Tests(grant.Mode) {
		return nil
	}
	granted := setOf(grant.Items)
	for _, item := range live.Items {
		if granted[item.Name] && hides(grant.Terms, live, item) {
			return ErrUntestable.New(item.Name).At("masks")
		}
	}
	return nil
}

// checkQuestion refuses a grant under which no question could be answered.
func checkQuestion(grant *ledgerpb.Grant, live *ledgerpb.Content) error {
	if grant.Mode == DeliverCheck {
		granted := setOf(grant.Items)
		if !slices.ContainsFunc(live.Items, (*ledgerpb.Item).GetKey) ||
			slices.ContainsFunc(live.Items, func(item *ledgerpb.Item) bool { return item.Key && !granted[item.Name] }) {
			return ErrCheckKey.New().At("items")
		}
	}
	return checkTestable(grant, live, Masked)
}
