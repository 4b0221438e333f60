package compliance

import (
	"cmp"
	"context"
	"time"

	"github.com/riverqueue/river"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Make checks everything now, apart from the monthly schedule.
func (s *Service) Make(ctx context.Context, who access.Principal) (Shown, error) {
	if err := who.Require(Makers...); err != nil {
		return Shown{}, err
	}
	id, err := s.make(ctx, who, "", s.sources.Alerts.Now())
	if err != nil {
		return Shown{}, err
	}
	return s.Get(ctx, who, id, Filter{})
}

// make keeps a report, and raises an alert if anything failed. A scheduled one names its month.
func (s *Service) make(ctx context.Context, who access.Principal, month string, now time.Time) (string, error) {
	document, err := s.newDocument(ctx, reportKind, who, now)
	if err != nil {
		return "", err
	}
	report := Report{Head: Head{Document: document, From: now.AddDate(0, -1, 0).UTC(), Scheduled: month != ""}}
	if err := s.gather(ctx, &report); err != nil {
		return "", err
	}
	if err := s.keep(ctx, document, document.ID, month, report, report.Summary); err != nil {
		return "", err
	}
	var causes []alerts.Cause
	if sum := report.Summary; sum.Failed+sum.PlatformFailed > 0 {
		causes = []alerts.Cause{{About: "compliance", Subject: report.ID, Link: link(report.ID), Text: say(
			"The compliance report %s fails %d of %d grants, and %d checks of the node.", "合规报告 %s：%[3]d 项授权中有 %[2]d 项不合规，节点有 %[4]d 项检查未通过。",
			report.ID, sum.Failed, sum.Grants, sum.PlatformFailed)}}
	}
	return report.ID, cmp.Or(s.sources.Alerts.Set(ctx, alerts.Noncompliant, causes), s.tell(ctx, report))
}

func link(id string) string { return "/compliance/" + id }

// tell asks for a scheduled report's assessment, and has its agencies look at what failed.
func (s *Service) tell(ctx context.Context, report Report) error {
	if !report.Scheduled {
		return nil
	}
	n := inbox.Notice{Kind: "compliance.made", Cause: "compliance " + report.ID, Link: link(report.ID)}
	var notices []inbox.Notice
	for _, role := range Makers {
		n.Agency, n.Text = inbox.Box(access.Principal{Role: role}), say("This month's compliance report awaits its risk assessment.", "本月合规报告已生成，请填写风险评估结论。")
		notices = append(notices, n)
	}
	failed := map[string]int{}
	for _, g := range report.Grants {
		if g.Result == Fail {
			failed[g.Provider]++
			failed[g.Consumer]++
		}
	}
	for agency, count := range failed {
		n.Kind, n.Agency, n.Text = "compliance.failed", agency, say("Grants of your agency that fail this month's compliance check: %d.", "本月合规检查中，本部门有 %d 项授权不合规。", count)
		notices = append(notices, n)
	}
	return s.inbox.Post(ctx, notices...)
}

type tendArgs struct{}

func (tendArgs) Kind() string { return "compliance.tend" }

// InsertOpts leaves another try to the next hour.
func (tendArgs) InsertOpts() river.InsertOpts { return river.InsertOpts{MaxAttempts: 1} }

func (s *Service) tendJob(ctx context.Context, _ *river.Job[tendArgs]) error {
	return s.Tend(ctx, time.Now())
}

// Tend anchors what the ledger does not have yet, and makes the month's report if the node was there
// before the month began. The node calls it every hour.
func (s *Service) Tend(ctx context.Context, now time.Time) error {
	const layout = "2006-01"
	month := now.In(platform.Zone).Format(layout)
	registered, err := s.platform.Index.Revision(ledgerpb.NodeKey(s.platform.NodeID), 1)
	if err := cmp.Or(err, s.anchorAll(ctx)); err != nil || !registered.Found() || registered.Time().In(platform.Zone).Format(layout) >= month {
		return err
	}
	made, err := store.Value[bool](s.platform.DB.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM compliance_documents WHERE month = $1)", month))
	if err == nil && !made {
		_, err = s.make(ctx, access.Node, month, now)
	}
	return err
}
