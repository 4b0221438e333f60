package compliance

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/audit"
	"github.com/catalogchain/catalogchain/gateway/calendar"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/monitor"
	"github.com/catalogchain/catalogchain/gateway/page"
)

func (s *Service) https() bool { return strings.HasPrefix(s.sources.Monitor.Front.URL, "https://") }

// checkPlatform checks the node itself (DB31/T 1240, 9.4 c).
func (s *Service) checkPlatform(ctx context.Context, r Head, counts []alerts.Count) ([]Check, error) {
	channel := answers("https")(Pass, "The console and the API are served over HTTPS.", "控制台和 API 通过 HTTPS 提供。")
	if !s.https() {
		channel = answers("https")(Warn, "The console and the API are served without TLS, to this machine only.", "控制台和 API 未使用 TLS，仅对本机提供。")
	}
	integrity, integrityErr := s.integrity(ctx, r)
	findings, findingsErr := s.findings()
	return []Check{channel, s.certificates(r), integrity, handling(counts), findings}, cmp.Or(integrityErr, findingsErr)
}

func (s *Service) certificates(r Head) Check {
	first := slices.MinFunc(s.sources.Monitor.Certificates(), func(a, b monitor.Certificate) int { return a.ExpiresAt.Compare(b.ExpiresAt) })
	result := Pass
	if first.ExpiresAt.Before(r.MadeAt) {
		result = Fail
	} else if first.ExpiresAt.Before(r.MadeAt.AddDate(0, 2, 0)) { // before the next report could warn in time
		result = Warn
	}
	return answers("certificates")(result, "The first to expire does so on %s: %s.", "最早到期的是%[2]s，到期日 %[1]s。",
		calendar.Date(first.ExpiresAt), monitor.CertificateUses.Label(first.Use))
}

func (s *Service) integrity(ctx context.Context, r Head) (Check, error) {
	is := answers("integrity")
	checks, err := s.sources.Audit.Checks(ctx, access.Principal{Role: access.Auditor}, page.Request{Limit: 2})
	done := slices.DeleteFunc(checks.Items, func(c audit.Check) bool { return c.State == audit.Running })
	switch {
	case len(done) > 0 && done[0].State == audit.Failed:
		return is(Fail, "The last check, %s of %s, did not pass.", "最近一次核验（%s，%s）未通过。", done[0].ID, calendar.Date(done[0].StartedAt)), err
	case len(done) == 0 || done[0].StartedAt.Before(r.From):
		return is(Warn, "The ledger, the lake and the logs were not verified in this period.", "本期未对账本、数据湖和日志进行核验。"), err
	}
	return is(Pass, "The last check, %s of %s, passed.", "最近一次核验（%s，%s）通过。", done[0].ID, calendar.Date(done[0].StartedAt)), err
}

func handling(counts []alerts.Count) Check {
	var open, unassigned int
	for _, c := range counts {
		if alerts.SeverityOf(c.Kind) == alerts.Critical {
			open, unassigned = open+c.Open, unassigned+c.Unassigned
		}
	}
	result := Pass
	if unassigned > 0 {
		result = Warn
	}
	return answers("alerts")(result, "Critical alerts that are open: %d, of which unassigned: %d.", "未办结的严重告警 %d 项，其中 %d 项无人承办。", open, unassigned)
}

func (s *Service) findings() (Check, error) {
	result, open := Pass, 0
	err := s.platform.Index.Since(index.Findings, 0, func(item index.Item) error {
		if f := item.GetFinding(); f.Node == s.platform.NodeID && f.State == rules.FindingOpen {
			if open++; f.Severity == rules.SeverityHigh {
				result = Fail
			} else if result == Pass {
				result = Warn
			}
		}
		return nil
	})
	return answers("findings")(result, "Findings that await this node's answer: %d.", "待本节点答复的审计发现 %d 项。", open), err
}
