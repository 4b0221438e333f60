package compliance

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// The results of a check. Unchecked is for what this node cannot see.
const (
	Pass      = "pass"
	Unchecked = "unchecked"
	Warn      = "warn"
	Fail      = "fail"
)

// The vocabularies of a report. Results go from best to worst.
var (
	Results = rules.Vocabulary{rules.NewTerm(Pass, "Passed", "通过"), rules.NewTerm(Unchecked, "Not checked", "未检查"), rules.NewTerm(Warn, "To improve", "待改进"), rules.NewTerm(Fail, "Failed", "不通过")}
	Checks  = rules.Vocabulary{
		rules.NewTerm("allow_list", "Allow-list", "IP 白名单"), rules.NewTerm("quota", "Quota", "调用限额"), rules.NewTerm("term", "Term", "有效期"),
		rules.NewTerm("encryption", "Encryption", "加密"), rules.NewTerm("policy", "Security policy", "安全策略"),
		rules.NewTerm("https", "Channel to users", "访问通道"), rules.NewTerm("certificates", "Certificates", "证书"), rules.NewTerm("integrity", "Integrity check", "完整性核验"),
		rules.NewTerm("alerts", "Handling of alerts", "告警处置"), rules.NewTerm("findings", "Audit findings", "审计发现"),
	}
)

// Report is the document that is anchored.
type Report struct {
	Head
	Grants []GrantReport `json:"grants"`
}

// Head is all of a report but its grants.
type Head struct {
	Document
	From      time.Time  `json:"from" doc:"Use and alerts are counted from here until it was made"`
	Scheduled bool       `json:"scheduled"`
	Height    uint64     `json:"height" doc:"The blocks that the node had applied"`
	Summary   Summary    `json:"summary"`
	Platform  []Check    `json:"platform,omitempty" doc:"The checks of the node itself"`
	Alerts    []AlertSum `json:"alerts,omitempty"`
}

// Summary counts a report's results.
type Summary struct {
	Grants         int    `json:"grants"`
	Failed         int    `json:"failed"`
	Warned         int    `json:"warned"`
	PlatformFailed int    `json:"platform_failed"`
	High           int    `json:"high" doc:"Grants of high risk"`
	Medium         int    `json:"medium"`
	Risk           string `json:"risk" doc:"The highest of any grant, and at least medium if a check of the node failed"`
}

// Check is one question with its answer.
type Check struct {
	Name   string     `json:"name"`
	Result string     `json:"result" enum:"pass,unchecked,warn,fail"`
	Text   fault.Text `json:"text"`
}

// AlertSum counts the alerts of a kind.
type AlertSum struct {
	Kind   string `json:"kind"`
	Raised int    `json:"raised"`
	Open   int    `json:"open"`
}

// GrantReport is one grant's checks and risk.
type GrantReport struct {
	Grant        string    `json:"grant"`
	Revision     uint64    `json:"revision"`
	State        string    `json:"state"`
	Mode         string    `json:"mode"`
	Grade        string    `json:"grade"`
	ExpiresAt    time.Time `json:"expires_at"`
	Entry        string    `json:"entry"`
	EntryName    string    `json:"entry_name"`
	Provider     string    `json:"provider"`
	ProviderName string    `json:"provider_name"`
	Consumer     string    `json:"consumer"`
	ConsumerName string    `json:"consumer_name"`

	Checks     []Check `json:"checks"`
	Result     string  `json:"result" doc:"The worst of them"`
	Incidents  int     `json:"incidents" doc:"Alerts of unauthorised calls or an unusual rate"`
	Impact     int     `json:"impact" doc:"1 to 3"`
	Likelihood int     `json:"likelihood" doc:"1 to 3"`
	Risk       string  `json:"risk" enum:"low,medium,high"`
}

// gather covers each grant of this node's agencies that was in force at any time of the period.
func (s *Service) gather(ctx context.Context, r *Report) error {
	r.Height, r.Grants = s.platform.Index.Head().Height, []GrantReport{}
	counts, err := s.sources.Alerts.Counts(ctx, r.From)
	if err != nil {
		return err
	}
	incidents := map[string]int{}
	for _, c := range counts {
		if c.Kind == alerts.Unauthorised || c.Kind == alerts.CallRate {
			incidents[c.About] += max(c.Raised, c.Open)
		}
	}
	used, err := s.dailyUse(ctx, r.From)
	if err != nil {
		return err
	}
	x := s.platform.Index.Reader()
	err = s.platform.Index.Each(ledgerpb.GrantKey(""), func(item index.Item) error {
		grant := item.GetGrant()
		if !s.ours(x, grant.Provider) && !s.ours(x, grant.Consumer) || !inForceSince(item, r.From) {
			return x.Err
		}
		report, err := s.checkGrant(ctx, item, used[grant.Id], r.MadeAt)
		report.ProviderName, report.ConsumerName, report.Incidents = x.AgencyName(grant.Provider), x.AgencyName(grant.Consumer), incidents[item.Key]
		report.rate()
		r.Grants = append(r.Grants, report)
		return err
	})
	if err := cmp.Or(err, x.Err); err != nil {
		return err
	}
	slices.SortStableFunc(r.Grants, func(a, b GrantReport) int {
		return cmp.Or(cmp.Compare(b.Impact*b.Likelihood, a.Impact*a.Likelihood), cmp.Compare(Results.Rank(b.Result), Results.Rank(a.Result)))
	})
	r.Alerts = sumAlerts(counts)
	r.Platform, err = s.checkPlatform(ctx, r.Head, counts)
	r.Summary = summarize(r.Platform, r.Grants)
	return err
}

func (s *Service) ours(x *index.Reader, agency string) bool {
	return x.Record(ledgerpb.AgencyKey(agency)).GetAgency().GetNode() == s.platform.NodeID
}

func inForceSince(item index.Item, from time.Time) bool {
	state := item.GetGrant().State
	return (state == rules.GrantActive || state == rules.GrantSuspended || state == rules.GrantRevoked) && endOf(item.GetGrant()).After(from)
}

// endOf is when a grant expires, or was revoked.
func endOf(grant *ledgerpb.Grant) time.Time {
	if grant.State == rules.GrantRevoked {
		return time.UnixMilli(min(grant.Since, grant.ExpiresAt))
	}
	return time.UnixMilli(grant.ExpiresAt)
}

func sumAlerts(counts []alerts.Count) (sums []AlertSum) {
	for _, kind := range alerts.Kinds.Values() {
		sum := AlertSum{Kind: kind}
		for _, c := range counts {
			if c.Kind == kind {
				sum.Raised, sum.Open = sum.Raised+c.Raised, sum.Open+c.Open
			}
		}
		if sum.Raised+sum.Open > 0 {
			sums = append(sums, sum)
		}
	}
	return sums
}

func summarize(platform []Check, grants []GrantReport) Summary {
	counts := map[string]int{}
	for _, g := range grants {
		counts[g.Result]++
		counts[g.Risk]++
	}
	sum := Summary{Grants: len(grants), Failed: counts[Fail], Warned: counts[Warn], High: counts[High], Medium: counts[Medium], Risk: Low}
	for _, check := range platform {
		if check.Result == Fail {
			sum.PlatformFailed++
		}
	}
	if sum.High > 0 {
		sum.Risk = High
	} else if sum.Medium+sum.PlatformFailed > 0 {
		sum.Risk = Medium
	}
	return sum
}
