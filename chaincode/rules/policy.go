package rules

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Countersign is the action by which a reviewer adds the approval that the policy asks for.
const Countersign = "countersign"

// Faults of the security policy.
var (
	ErrLoosens = fault.Define(fault.Invalid, "policy.looser",
		"for %s this is looser than the city's policy; a district may only tighten it", "%s的此项设置宽于市级安全策略，区级节点只能从严")
	ErrModeBarred = fault.Define(fault.Forbidden, "policy.mode",
		"the security policy does not let data graded %q leave by: %s", "安全策略不允许“%s”以“%s”方式共享")
	ErrCountersign = fault.Define(fault.Forbidden, "policy.countersign",
		"the security policy needs a reviewer to countersign a grant of data graded %q", "按安全策略，“%s”的共享授权须经主管部门会签")
	ErrPolicyFilter = fault.Define(fault.Forbidden, "policy.filter",
		"%q must be masked, so the applicant's row filter may not test it", "%q 必须脱敏，申请方的行范围条件不能使用该信息项")
)

// Policy is the strictest of all that is said of a grade and of those below it. So a district's
// lines cannot loosen the city's even after the city has tightened its own.
func (n Norms) Policy(grade string) *ledgerpb.GradePolicy {
	policy := &ledgerpb.GradePolicy{Grade: grade}
	for _, line := range slices.Concat(n[0].GetPolicy(), n[1].GetPolicy()) {
		if Grades.Rank(line.Grade) <= Grades.Rank(grade) {
			policy.BarredModes = append(policy.BarredModes, line.BarredModes...)
			policy.Mask, policy.Encrypt = policy.Mask || line.Mask, policy.Encrypt || line.Encrypt
			policy.Countersign = policy.Countersign || line.Countersign
		}
	}
	slices.Sort(policy.BarredModes)
	policy.BarredModes = slices.Compact(policy.BarredModes)
	return policy
}

// ItemPolicy is the policy for an item. An ungraded one has its entry's grade, and so has every
// item of an entry that is graded above them all, as for its volume.
func (n Norms) ItemPolicy(live *ledgerpb.Content, item *ledgerpb.Item) *ledgerpb.GradePolicy {
	if len(n[0].GetPolicy())+len(n[1].GetPolicy()) == 0 {
		return new(ledgerpb.GradePolicy)
	}
	return n.Policy(cmp.Or(gradeAsWhole(live), item.Grade, live.Grade))
}

func gradeAsWhole(live *ledgerpb.Content) string {
	if slices.ContainsFunc(live.Items, func(item *ledgerpb.Item) bool { return item.Grade == live.Grade || item.Grade == "" }) {
		return ""
	}
	return live.Grade
}

// GrantGrade is the highest grade of what a grant gives, or lets its applicant test.
func GrantGrade(grant *ledgerpb.Grant, live *ledgerpb.Content) string {
	grade, reached := gradeAsWhole(live), setOf(slices.Concat(grant.Items, grant.Terms.GetFilter().GetItems()))
	for _, item := range live.Items {
		if reached[item.Name] {
			grade = HigherGrade(grade, cmp.Or(item.Grade, live.Grade))
		}
	}
	return grade
}

// Masks reports whether the norms hide an item: by the policy whatever the terms say, and by a
// published mask where they say nothing.
func (n Norms) Masks(terms *ledgerpb.Terms, live *ledgerpb.Content, item *ledgerpb.Item) bool {
	return n.ItemPolicy(live, item).Mask || n.Mask(item.Name) != "" && MaskRule(terms, item.Name) == ""
}

// Hides reports whether an item leaves masked, be it by the terms, by default or by the norms.
func (n Norms) Hides(terms *ledgerpb.Terms, live *ledgerpb.Content, item *ledgerpb.Item) bool {
	return Masked(terms, live, item) || n.Masks(terms, live, item)
}

// CheckAllowed refuses a grant that no approval could make fit the policy.
func (n Norms) CheckAllowed(grant *ledgerpb.Grant, live *ledgerpb.Content) error {
	if grade := GrantGrade(grant, live); slices.Contains(n.Policy(grade).BarredModes, grant.Mode) {
		return ErrModeBarred.New(Grades.Label(grade), SharingModes.Label(grant.Mode)).At("mode")
	}
	for _, item := range live.Items {
		if slices.Contains(grant.Terms.GetFilter().GetItems(), item.Name) && n.Masks(grant.Terms, live, item) {
			return ErrPolicyFilter.New(item.Name).At("filter")
		}
	}
	return checkTestable(grant, live, n.Masks)
}

// CheckGrant refuses data under a grant that does not meet the policy, by the grades of now.
func (n Norms) CheckGrant(grant *ledgerpb.Grant, live *ledgerpb.Content) error {
	if err := n.CheckAllowed(grant, live); err != nil {
		return err
	}
	if grade := GrantGrade(grant, live); n.Policy(grade).Countersign && Grades.Rank(grant.Countersigned) < Grades.Rank(grade) {
		return ErrCountersign.New(Grades.Label(grade))
	}
	return nil
}

// checkTighter refuses a new line that says less than the city's. One that the city has overtaken
// since may stay, as it does no harm.
func (t *transaction) checkTighter(norms, before *ledgerpb.Norms) error {
	if norms.Common {
		return nil
	}
	var c checker
	city := Norms{t.get(ledgerpb.CommonNormsKey).GetNorms()}
	c.tighterSignIn(norms.SignIn, before.GetSignIn(), city)
	for _, line := range norms.Policy {
		if slices.ContainsFunc(before.GetPolicy(), func(old *ledgerpb.GradePolicy) bool { return proto.Equal(old, line) }) {
			continue
		}
		least := city.Policy(line.Grade)
		looser := func(field string, is bool) {
			if is {
				c.add(field, ErrLoosens.New(Grades.Label(line.Grade)))
			}
		}
		looser("barred_modes", slices.ContainsFunc(least.BarredModes, func(mode string) bool { return !slices.Contains(line.BarredModes, mode) }))
		looser("mask", least.Mask && !line.Mask)
		looser("encrypt", least.Encrypt && !line.Encrypt)
		looser("countersign", least.Countersign && !line.Countersign)
	}
	return c.err()
}

// countersign approves a grant at its present grade, so a raised grade needs it again.
func (t *transaction) countersign(c *ledgerpb.Countersign) (*stored, error) {
	grant, entry, err := t.grant(c.Grant)
	if err != nil {
		return nil, err
	}
	key := ledgerpb.GrantKey(grant.Id)
	if err := cmp.Or(t.workFor(grant.Provider, reviewer), t.current(key, c.Revision)); err != nil {
		return nil, err
	}
	if state := GrantState(grant, t.Time); state != GrantActive {
		return nil, ErrNotActive.New(grant.Id, GrantStates.Label(state))
	}
	grant.Countersigned, grant.Reason = GrantGrade(grant, t.content(entry.Code, entry.Live)), ""
	return t.put(key, Countersign, grantRecord(grant)), nil
}
