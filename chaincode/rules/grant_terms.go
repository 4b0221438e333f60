package rules

import (
	"cmp"
	"math"
	"regexp"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// The ways of delivering, besides DeliverFile.
const (
	DeliverTable     = "table"
	DeliverInterface = "interface"
	DeliverQueue     = "queue"
)

// Values in a grant's terms.
const (
	// RoleApplication stands, among the roles that may use a grant, for its calling application.
	RoleApplication = "application"
	// Unmasked is the rule by which an item leaves as it is.
	Unmasked = "none"

	Production  = "production"
	Development = "development"

	// MaxLimit is the greatest quota or rate.
	MaxLimit = 1_000_000_000_000
)

// The vocabularies of a grant's terms (DB31/T 1240, 9.3 a).
var (
	UserRoles = Vocabulary{
		NewTerm(cataloger, "Cataloger", "经办人"),
		NewTerm(approver, "Approver", "部门负责人"),
		NewTerm(RoleApplication, "Calling application", "调用应用"),
	}
	Environments = Vocabulary{NewTerm(Production, "Production", "生产环境"), NewTerm(Development, "Development and test", "开发测试环境")}
)

// Faults in a grant's terms.
var (
	ErrWider = fault.Define(fault.Invalid, "grant.wider",
		"the provider can give less than was asked for, not more", "提供方只能缩小申请范围，不能扩大")
	ErrLimit = fault.Define(fault.Invalid, "grant.limit",
		"a limit is at most %d; leave it out for none", "限额最大为 %d；不限请留空")
	ErrMaskItem = fault.Define(fault.Invalid, "grant.mask_item",
		"%q is not among the grant's items", "%q 不在授权的信息项中")
	ErrDevelopment = fault.Define(fault.Invalid, "grant.development",
		"%q is sensitive, and goes to a development environment only masked", "%q 是敏感信息项，提供给开发测试环境时必须脱敏")
	ErrRevealing = fault.Define(fault.Invalid, "grant.revealing_filter",
		"the applicant's row filter tests %q and would reveal its hidden values; grant that item unmasked, or have the filter changed",
		"申请方的行范围条件使用了 %q，会泄露其被隐藏的取值；请以明文提供该信息项，或要求申请方修改条件")
)

var (
	appForm  = regexp.MustCompile(`^[A-Za-z0-9_.:-]{1,64}$`)
	ruleForm = regexp.MustCompile(`^[a-z][a-z0-9_:,.-]{0,39}$`)
)

// SensitiveItem reports whether an item is masked unless its provider says otherwise: personal
// information, and whatever is graded above level 2. An ungraded item has its entry's grade.
func SensitiveItem(content *ledgerpb.Content, item *ledgerpb.Item) bool {
	grade := cmp.Or(item.Grade, content.Grade)
	return item.Personal != "" || grade != GradeGeneral1 && grade != GradeGeneral2
}

// MaskRule is the rule that terms set for an item, or "" if they leave it to the default.
func MaskRule(terms *ledgerpb.Terms, item string) string {
	for _, mask := range terms.GetMasks() {
		if mask.Item == item {
			return mask.Rule
		}
	}
	return ""
}

// Masked reports whether an item's values are hidden under terms. Nothing sensitive reaches a
// development environment, even if it became sensitive only after the approval.
func Masked(terms *ledgerpb.Terms, content *ledgerpb.Content, item *ledgerpb.Item) bool {
	switch MaskRule(terms, item.Name) {
	case "":
		return SensitiveItem(content, item)
	case Unmasked:
		return terms.Environment == Development && SensitiveItem(content, item)
	}
	return true
}

// WithDefaults returns a copy of terms for production use by every role, where they do not say.
func WithDefaults(terms *ledgerpb.Terms) *ledgerpb.Terms {
	filled := new(ledgerpb.Terms)
	if terms != nil {
		filled = proto.CloneOf(terms)
	}
	filled.Environment = cmp.Or(filled.Environment, Production)
	if len(filled.Roles) == 0 {
		if filled.Roles = []string{cataloger, approver}; filled.App != "" {
			filled.Roles = append(filled.Roles, RoleApplication)
		}
	}
	return filled
}

// NeedsApp reports whether only an application can take a mode's data.
func NeedsApp(mode string) bool { return mode == DeliverInterface || mode == DeliverQueue }

func (c *checker) terms(grant *ledgerpb.Grant) {
	terms, items := grant.Terms, setOf(grant.Items)
	c.need("app", terms.App != "" || !NeedsApp(grant.Mode) && !slices.Contains(terms.Roles, RoleApplication))
	if terms.App != "" && !appForm.MatchString(terms.App) {
		c.add("app", ErrForm.New(appForm.String()))
	}
	c.choice("environment", terms.Environment, Environments)
	c.digest("addresses", terms.Addresses)
	each(c, "roles", terms.Roles, len(UserRoles), itself, func(role string) { c.needChoice("", role, UserRoles) })
	each(c, "masks", terms.Masks, MaxItems, (*ledgerpb.Mask).GetItem, func(mask *ledgerpb.Mask) {
		if !items[mask.Item] {
			c.add("item", ErrMaskItem.New(clip(mask.Item)))
		}
		if !ruleForm.MatchString(mask.Rule) {
			c.add("rule", ErrForm.New(ruleForm.String()))
		}
	})
	each(c, "hidden_mark", terms.HiddenMark, MaxItems, itself, func(item string) {
		if !items[item] {
			c.add("", ErrMaskItem.New(clip(item)))
		}
	})
	// Without a quota, questions could go through every possible value.
	c.need("daily_rows", terms.DailyRows > 0 || !Tests(grant.Mode))
	for _, filter := range []*ledgerpb.RowFilter{terms.Filter, terms.Imposed} {
		if filter != nil {
			c.needDigest("filter", filter.Note)
			c.need("filter", len(filter.Items) > 0)
			each(c, "filter", filter.Items, MaxItems, itself, func(item string) { c.text("", item, MaxItemName) })
		}
	}
	for _, limit := range limits(terms) {
		if limit.value > MaxLimit {
			c.add(limit.field, ErrLimit.New(MaxLimit))
		}
	}
}

type limit struct {
	field string
	value uint64
}

func limits(terms *ledgerpb.Terms) []limit {
	return []limit{{"daily_calls", terms.DailyCalls}, {"daily_rows", terms.DailyRows}, {"rate", terms.Rate}}
}

// narrow gives a grant the items, expiry and terms of a provider's step, none of which may give
// more than it has. Masks, watermarks, the imposed filter and consent to onward use are the provider's alone to set.
func narrow(grant *ledgerpb.Grant, step *ledgerpb.StepGrant, now int64) error {
	var c checker
	if kept := setOf(step.Items); len(kept) > 0 {
		if grant.Items = slices.DeleteFunc(grant.Items, func(item string) bool { return !kept[item] }); len(grant.Items) < len(kept) {
			return ErrWider.New().At("items")
		}
	}
	switch {
	case step.ExpiresAt == 0:
	case step.ExpiresAt > grant.ExpiresAt:
		c.add("expires_at", ErrWider.New())
	case step.ExpiresAt <= now:
		c.add("expires_at", ErrTerm.New(MaxTermYears))
	default:
		grant.ExpiresAt = step.ExpiresAt
	}
	if step.Terms != nil {
		terms := WithDefaults(step.Terms)
		c.narrower(terms, grant.Terms)
		grant.Terms = terms
	}
	items := setOf(grant.Items)
	grant.Terms.Masks = slices.DeleteFunc(grant.Terms.Masks, func(mask *ledgerpb.Mask) bool { return !items[mask.Item] })
	grant.Terms.HiddenMark = slices.DeleteFunc(grant.Terms.HiddenMark, func(item string) bool { return !items[item] })
	c.terms(grant)
	return c.err()
}

// narrower cannot look into notes: the provider's gateway compares the addresses.
func (c *checker) narrower(terms, than *ledgerpb.Terms) {
	wider := func(field string, is bool) {
		if is {
			c.add(field, ErrWider.New())
		}
	}
	wider("app", terms.App != than.App)
	wider("environment", terms.Environment != than.Environment)
	wider("roles", slices.ContainsFunc(terms.Roles, func(role string) bool { return !slices.Contains(than.Roles, role) }))
	wider("addresses", terms.Addresses == "" && than.Addresses != "")
	wider("filter", !proto.Equal(terms.Filter, than.Filter))
	for i, limit := range limits(terms) {
		wider(limit.field, cmp.Or(limit.value, math.MaxUint64) > cmp.Or(limits(than)[i].value, math.MaxUint64))
	}
}

// CheckHidden refuses terms under which the consumer would learn values that they mean to hide.
func CheckHidden(grant *ledgerpb.Grant, live *ledgerpb.Content) error {
	if err := checkRevealing(grant, live); err != nil {
		return err
	}
	for _, item := range live.Items {
		if Masked(grant.Terms, live, item) && MaskRule(grant.Terms, item.Name) == Unmasked {
			return ErrDevelopment.New(item.Name).At("masks")
		}
	}
	return checkQuestion(grant, live)
}

// checkRevealing keeps the applicant's filter to the items that it gets in clear.
func checkRevealing(grant *ledgerpb.Grant, live *ledgerpb.Content) error {
	tested := setOf(grant.Terms.GetFilter().GetItems())
	for _, item := range live.Items {
		switch {
		case !tested[item.Name]:
		case !slices.Contains(grant.Items, item.Name):
			return ErrRevealing.New(item.Name).At("items")
		case Masked(grant.Terms, live, item):
			return ErrRevealing.New(item.Name).At("masks")
		}
	}
	return nil
}

// TermsUnsaid gives the terms of an approval that names none. An applicant can only wish for a
// sensitive item's mask, for watermarks or for onward use, and what the provider set in the terms in force stays.
func TermsUnsaid(request *ledgerpb.Grant, inForce *ledgerpb.Terms, live *ledgerpb.Content) *ledgerpb.Terms {
	terms, asked := WithDefaults(request.Terms), setOf(request.Items)
	terms.Masks, terms.Imposed, terms.Onward = nil, inForce.GetImposed(), inForce.GetOnward()
	terms.Unmarked = inForce.GetUnmarked()
	terms.HiddenMark = slices.DeleteFunc(slices.Clone(inForce.GetHiddenMark()), func(item string) bool { return !asked[item] })
	for _, item := range live.GetItems() {
		rule := MaskRule(inForce, item.Name)
		if wish := MaskRule(request.Terms, item.Name); rule == "" && wish != Unmasked && !SensitiveItem(live, item) {
			rule = wish
		}
		if rule != "" && asked[item.Name] {
			terms.Masks = append(terms.Masks, &ledgerpb.Mask{Item: item.Name, Rule: rule})
		}
	}
	return terms
}
