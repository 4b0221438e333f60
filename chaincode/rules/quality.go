package rules

import (
	"slices"

	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Limits on an entry's own rules. The length is in characters.
const (
	MaxRules      = 100
	MaxExpression = 1000
	MaxConsulted  = 20
)

// The dimensions of quality in GB/T 36344.
const (
	Conformity    = "conformity"
	Completeness  = "completeness"
	Accuracy      = "accuracy"
	Consistency   = "consistency"
	Timeliness    = "timeliness"
	Accessibility = "accessibility"
)

// The built-in checks of an item.
const (
	CheckCitizenID  = "citizen_id"
	CheckCreditCode = "credit_code"
	CheckDivision   = "division"
	CheckPhone      = "phone"
	CheckNone       = "none"
)

// Dimensions and Checks name them for people.
var (
	Dimensions = Vocabulary{
		NewTerm(Conformity, "Conformity", "规范性"),
		NewTerm(Completeness, "Completeness", "完整性"),
		NewTerm(Accuracy, "Accuracy", "准确性"),
		NewTerm(Consistency, "Consistency", "一致性"),
		NewTerm(Timeliness, "Timeliness", "时效性"),
		NewTerm(Accessibility, "Accessibility", "可访问性"),
	}
	Checks = Vocabulary{
		NewTerm(CheckCitizenID, "Citizen id", "公民身份号码"),
		NewTerm(CheckCreditCode, "Social credit code", "统一社会信用代码"),
		NewTerm(CheckDivision, "Division code", "行政区划代码"),
		NewTerm(CheckPhone, "Phone number", "电话号码"),
		NewTerm(CheckNone, "No check", "不校验"),
	}
)

// draftRules leaves the expressions' meaning to the gateway that runs them.
func (c *checker) draftRules(level string, all []*ledgerpb.Rule) {
	if level != LevelData && len(all) > 0 {
		c.add("rules", ErrDataOnly.New())
	}
	each(c, "rules", all, MaxRules, (*ledgerpb.Rule).GetName, func(rule *ledgerpb.Rule) {
		c.needText("name", rule.GetName())
		c.text("name", rule.GetName(), MaxName)
		c.needText("expression", rule.GetExpression())
		c.text("expression", rule.GetExpression(), MaxExpression)
		c.choice("dimension", rule.GetDimension(), Dimensions)
	})
}

func (c *checker) quality(batch *ledgerpb.Batch) {
	q := batch.Quality
	if q == nil {
		return
	}
	c.needDigest("quality.report", q.Report)
	c.need("quality.warned", q.Warned <= batch.Accepted)
	each(c, "quality.scores", q.Scores, len(Dimensions), (*ledgerpb.Score).GetDimension, func(score *ledgerpb.Score) {
		c.needChoice("dimension", score.GetDimension(), Dimensions)
		c.need("checked", score.GetChecked() >= max(score.GetFailed(), 1))
	})
	each(c, "quality.consulted", q.Consulted, MaxConsulted, func(*ledgerpb.Consulted) string { return "" }, func(other *ledgerpb.Consulted) {
		c.code("entry", other.GetEntry())
		c.text("grant", other.GetGrant(), MaxTag)
	})
}

// Percent is the share of a score's elements that passed. It is cut to two decimals, never rounded
// up, so that only a faultless dimension shows 100.
func Percent(score *ledgerpb.Score) float64 {
	if score.GetChecked() == 0 {
		return 100
	}
	return float64((score.Checked-score.Failed)*10_000/score.Checked) / 100
}

// Overall is the mean of a batch's scores, cut to two decimals. GB/T 36344 sets no weights. It is
// false for a batch in which nothing was checked.
func Overall(q *ledgerpb.Quality) (percent float64, scored bool) {
	var sum uint64
	for _, score := range q.GetScores() {
		sum += uint64(Percent(score)*100 + 0.5)
	}
	if len(q.GetScores()) == 0 {
		return 0, false
	}
	return float64(sum/uint64(len(q.Scores))) / 100, true
}

// HasItem reports whether an entry's content has an item of this name.
func HasItem(content *ledgerpb.Content, name string) bool {
	return slices.ContainsFunc(content.GetItems(), func(item *ledgerpb.Item) bool { return item.Name == name })
}
