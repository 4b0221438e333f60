package rules

import (
	"time"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// ReportBenefit is the action that writes or corrects a report.
const ReportBenefit = "report_benefit"

// MonthLayout is how a report's month is written.
const MonthLayout = "2006-01"

// Fields are the kinds of work that shared data serves.
var Fields = Vocabulary{
	NewTerm("service", "Government services", "政务服务"),
	NewTerm("regulation", "Regulation", "行业监管"),
	NewTerm("governance", "City governance", "城市治理"),
	NewTerm("welfare", "People's welfare", "民生保障"),
	NewTerm("decision", "Decision support", "辅助决策"),
	NewTerm("other", "Other", "其他"),
}

// Faults in a report.
var (
	ErrBenefitMonth = fault.Define(fault.Invalid, "benefit.month",
		"give a month, such as %s, that has begun and in which the grant was in force", "请填写已经开始且授权有效的月份，如 %s")
	ErrBenefitFigure = fault.Define(fault.Invalid, "benefit.figure", "a figure is at most %d", "数值不能超过 %d")
)

var chinaTime = time.FixedZone("", 8*60*60)

func monthOf(milliseconds int64) string {
	return time.UnixMilli(milliseconds).In(chinaTime).Format(MonthLayout)
}

// reportBenefit takes the entry and the parties from the grant. One record for each grant and month
// keeps a repeated report from counting twice.
func (t *transaction) reportBenefit(b *ledgerpb.Benefit) (*stored, error) {
	grant, _, err := t.grant(b.Grant)
	if err != nil {
		return nil, err
	}
	if err := t.workFor(grant.Consumer, cataloger, approver); err != nil {
		return nil, err
	}
	if !wasApproved(grant) {
		return nil, ErrNotActive.New(grant.Id, GrantStates.Label(GrantState(grant, t.Time)))
	}
	var c checker
	first, last := monthOf(grant.AnsweredAt), monthOf(min(t.Time, grant.ExpiresAt-1))
	if grant.State == GrantRevoked || grant.State == GrantWithdrawn {
		last = min(last, monthOf(grant.Since))
	}
	if _, err := time.Parse(MonthLayout, b.Month); err != nil || b.Month < first || b.Month > last {
		c.add("month", ErrBenefitMonth.New(last))
	}
	c.needChoice("field", b.Field, Fields)
	c.needDigest("account", b.Account)
	for _, figure := range []limit{{"cases", b.Cases}, {"documents", b.Documents}, {"visits", b.Visits}, {"hours", b.Hours}, {"yuan", b.Yuan}} {
		if figure.value > MaxLimit {
			c.add(figure.field, ErrBenefitFigure.New(MaxLimit))
		}
	}
	if err := c.err(); err != nil {
		return nil, err
	}
	b.Entry, b.Provider, b.Consumer = grant.Entry, grant.Provider, grant.Consumer
	return t.put(ledgerpb.BenefitKey(b.Grant, b.Month), ReportBenefit, &ledgerpb.Record{Body: &ledgerpb.Record_Benefit{Benefit: b}}), nil
}
