package monitor_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/audit"
	"github.com/catalogchain/catalogchain/gateway/compliance"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/serving"
	"github.com/catalogchain/catalogchain/gateway/sharing"
)

func written(_ string, write func(io.Writer) error, err error) *bytes.Buffer {
	var file bytes.Buffer
	return must(&file, errors.Join(err, write(&file)))
}

// rated gives a grant's results, in the order of its checks, and its risk.
func (g grant) rated(r compliance.Shown, want string) {
	g.t.Helper()
	line := r.All()[slices.IndexFunc(r.All(), func(line compliance.GrantReport) bool { return line.Grant == g.id })]
	var got []string
	for _, check := range line.Checks {
		if got = append(got, check.Result); strings.Contains(check.Text.EN+check.Text.ZH, "%!") {
			g.t.Error(check.Text)
		}
	}
	same(g.t, strings.Join(append(got, line.Risk), " "), want)
}

func TestTheComplianceReport(t *testing.T) {
	c, ctx := newCity(t), t.Context()
	c.Monitor.Front.URL = "https://catalog.example"
	guards := sharing.Terms{Addresses: []string{"10.1.2.0/24"}, DailyCalls: new(uint64(5))}
	guarded, revoked := c.grant(rules.DeliverInterface, guards), c.grant(rules.DeliverInterface, guards)
	open := c.grant(rules.DeliverInterface, sharing.Terms{})
	inClear := c.grant(rules.DeliverFile, sharing.Terms{Addresses: []string{"10.0.0.0/8"}, Masks: map[string]string{"电话": rules.Unmasked}})
	guarded.call(1, serving.Rows, office, "")
	revoked.call(1, serving.Rows, office, "")
	must(c.Sharing.Step(ctx, c.provider.Approver, revoked.id, sharing.Step{Action: rules.Revoke, Reason: "用途已变"}))
	must(c.Serving.Usage(ctx, reviewer, serving.UsageRequest{})) // which seals the log so far
	c.look(time.Minute)

	same(t, refusal(c.Compliance.Make(ctx, auditor)), "access.role")
	first := must(c.Compliance.Make(ctx, secAdmin))
	guarded.rated(first, "pass pass pass pass pass low")
	open.rated(first, "fail fail pass pass pass high")
	inClear.rated(first, "warn warn pass warn pass high")
	revoked.rated(first, "pass low")
	same(t, first.Summary, compliance.Summary{Grants: 4, Failed: 1, Warned: 1, High: 2, Risk: compliance.High})
	c.firing(alerts.Noncompliant, "fails 1 of 4 grants")

	t.Run("it is anchored with its assessment", func(t *testing.T) {
		judged := compliance.Judgement{Risk: compliance.Medium, Conclusion: "=总体可控"}
		same(t, refusal(c.Compliance.Assess(ctx, reviewer, first.ID, judged)), "input.required")
		judged.Measures = "补充白名单"
		must(c.Compliance.Assess(ctx, reviewer, first.ID, judged))
		assessments := must(c.Compliance.Assess(ctx, reviewer, first.ID, judged)).Assessments
		same(t, []any{len(assessments), assessments[0].ReportDigest}, []any{1, first.Anchor.Digest})
		trust := must(c.Audit.Trust(ctx, auditor, audit.TrustRequest{}))
		for _, id := range []string{first.ID, assessments[0].ID} {
			file := written(c.Compliance.Original(ctx, auditor, id))
			proof := must(must(c.Compliance.Receipt(ctx, auditor, id)).Verify(trust))
			if digest := fmt.Sprintf("sha256:%x", sha256.Sum256(file.Bytes())); !strings.Contains(string(proof.Content), digest) || strings.Contains(file.String(), "10.1.2") {
				t.Errorf("%s\n%s", file, proof.Content)
			}
		}
		book := must(excelize.OpenReader(written(c.Compliance.Export(ctx, auditor, first.ID, "zh"))))
		same(t, []any{must(book.GetCellValue("风险评估", "D2")), must(book.GetCellFormula("风险评估", "D2")), len(must(book.GetRows("授权")))}, []any{"=总体可控", "", 5})
	})

	t.Run("an agency sees only its own grants", func(t *testing.T) {
		for who, grants := range map[access.Principal]int{c.consumer.Cataloger: 4, c.Agency("教育局").Approver: 0} {
			shown := must(c.Compliance.Get(ctx, who, first.ID, compliance.Filter{}))
			same(t, []int{shown.Grants.Total, shown.Summary.Grants, len(shown.Platform), len(shown.Assessments)}, []int{grants, grants, 0, 0})
			same(t, must(c.Compliance.List(ctx, who, page.Request{})).Items[0].Summary == nil, true)
			same(t, refusal(c.Compliance.Receipt(ctx, who, first.ID)), "access.role")
		}
		same(t, must(c.Compliance.Get(ctx, reviewer, first.ID, compliance.Filter{Result: compliance.Fail})).Grants.Total, 1)
		same(t, refusal(c.Compliance.Get(ctx, sysAdmin, first.ID, compliance.Filter{})), "access.role")
	})

	t.Run("it holds the log to the terms", func(t *testing.T) {
		guarded.call(1, serving.Rows, "10.9.9.9", "grant.address")
		c.look(0)
		guarded.rated(must(c.Compliance.Make(ctx, reviewer)), "pass pass pass pass pass medium")
		// The node lets no such call through, so the sums of its log are made to say that it did.
		shift := func(calls, milliseconds int64) {
			must(c.DB.ExecContext(ctx, "UPDATE log_sums SET lines = lines + $1, first_at = first_at + $2 WHERE kind = 'calls'", calls, milliseconds))
		}
		must(c.Serving.Usage(ctx, reviewer, serving.UsageRequest{}))
		shift(10, 2*day.Milliseconds())
		c.look(3 * day)
		report := must(c.Compliance.Make(ctx, reviewer))
		shift(-10, -2*day.Milliseconds())
		guarded.rated(report, "pass fail pass pass pass high")
		revoked.rated(report, "fail fail high")
		c.look(100 * day)
		inClear.rated(must(c.Compliance.Make(ctx, reviewer)), "warn warn warn warn pass high")
	})

	t.Run("it is made once a month", func(t *testing.T) {
		before := must(c.Compliance.List(ctx, auditor, page.Request{})).Total
		next := time.Now().AddDate(0, 0, 32)
		c.Must(errors.Join(c.Compliance.Tend(ctx, time.Now().Add(-time.Hour)), c.Compliance.Tend(ctx, next), c.Compliance.Tend(ctx, next)))
		same(t, []int{must(c.Compliance.List(ctx, auditor, page.Request{})).Total - before, c.notices(secAdmin, "compliance.made"), c.notices(c.provider.Approver, "compliance.failed")}, []int{1, 1, 1})
	})

	t.Run("an altered one is caught", func(t *testing.T) {
		verify := func(state string) {
			t.Helper()
			id := must(c.Audit.StartCheck(ctx, auditor, audit.CheckRequest{})).ID
			c.Eventually("the check", func() bool { return must(c.Audit.Check(ctx, auditor, id)).State != audit.Running })
			if check := must(c.Audit.Check(ctx, auditor, id)); check.State != state {
				t.Errorf("%+v", check.Report)
			}
		}
		verify(audit.Passed)
		forged := strings.ReplaceAll(written(c.Compliance.Original(ctx, auditor, first.ID)).String(), `"fail"`, `"pass"`)
		must(c.Compliance.Get(ctx, auditor, first.ID, compliance.Filter{})) // so it is in memory
		must(c.DB.ExecContext(ctx, "UPDATE compliance_documents SET note = $2 WHERE id = $1", first.ID, must(c.Notes.Save(ctx, forged))))
		same(t, refusal(c.Compliance.Get(ctx, auditor, first.ID, compliance.Filter{})), "compliance.altered")
		same(t, refusal(c.Compliance.Receipt(ctx, auditor, first.ID)), "compliance.altered")
		verify(audit.Failed)
		c.firing(alerts.Integrity, "did not pass")
	})
}
