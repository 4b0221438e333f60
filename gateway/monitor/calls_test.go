package monitor_test

import (
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/api"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/interfaces"
	"github.com/catalogchain/catalogchain/gateway/monitor"
	"github.com/catalogchain/catalogchain/gateway/serving"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/source"
)

const office = "10.1.2.3"

func (c *city) allow(server *httptest.Server) (rule string) {
	return must(c.Sources.Allow(c.t.Context(), sysAdmin, source.Rule{Network: "127.0.0.1", Port: server.Listener.Addr().(*net.TCPAddr).Port})).ID
}

func (c *city) set(t monitor.Thresholds) {
	must(c.Monitor.ChangeThresholds(c.t.Context(), secAdmin, t))
}

func TestAnUnusualRateIsJudgedByTheGrantsOwnPast(t *testing.T) {
	c := newCity(t)
	g := c.grant(rules.DeliverInterface, sharing.Terms{})
	c.set(monitor.Thresholds{monitor.RateFloor: 20})
	today := func(calls int, texts ...string) {
		t.Helper()
		g.call(calls, serving.Rows, office, "")
		c.firing(alerts.CallRate, texts...)
		c.look(day)
	}
	today(10)
	today(100) // nothing is usual yet
	today(10)
	today(25)
	today(90, "where its usual peak is 25")
	today(90) // what has come twice is usual

	limited := c.grant(rules.DeliverInterface, sharing.Terms{DailyCalls: new(uint64(2))})
	c.Eventually("the quota to be used up", func() bool {
		return refusal(c.Serving.Call(t.Context(), serving.Request{Grant: limited.id, Operation: serving.Rows, Secret: limited.secret}, nil)) == "grant.quota"
	})
	c.firing(alerts.CallRate)
	limited.call(4, serving.Rows, office, "grant.quota")
	c.firing(alerts.CallRate, "5 calls within five minutes were past its limit. The last: this would pass the grant's quota of … … a day, "+
		"which starts afresh at midnight, China Standard Time (grant.quota)")
	c.firing(alerts.Unauthorised)
}

func TestCallsThatFailTimeOutOrAreRefusedRaiseOneAlertEach(t *testing.T) {
	c := newCity(t)
	var broken atomic.Bool
	provider := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !broken.Load() {
			_, _ = io.WriteString(w, `{"data": [{"编号": "1", "电话": "13800001111"}]}`)
			return
		}
		time.Sleep(2 * time.Millisecond)
		http.Error(w, "13800001111", http.StatusInternalServerError)
	}))
	defer provider.Close()
	c.allow(provider)
	must(c.Interfaces.Register(t.Context(), c.provider.Cataloger, c.code, interfaces.Registration{Settings: interfaces.Settings{
		Name: "补贴查询", URL: provider.URL, Document: "全部", CA: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: provider.Certificate().Raw})),
	}}))
	g := c.grant(rules.DeliverInterface, sharing.Terms{Addresses: []string{"10.1.2.0/24"}})

	broken.Store(true)
	c.set(monitor.Thresholds{monitor.TimeoutMillis: 60_000})
	g.call(4, serving.Proxy, office, "interface.provider_failed")
	c.firing(alerts.Errors)
	g.call(2, serving.Proxy, office, "interface.provider_failed")
	c.firing(alerts.Errors, "6 of 6 calls within five minutes failed. The last: the provider's interface failed (interface.provider_failed)")

	c.set(monitor.Thresholds{monitor.TimeoutMillis: 1})
	g.call(5, serving.Proxy, office, "interface.provider_failed")
	c.firing(alerts.Timeouts, "5 of 11 calls")

	for range 3 {
		g.call(100, serving.Rows, "10.9.9.9", "grant.address")
		c.firing(alerts.Unauthorised, "is not on the grant's allow-list (grant.address)")
	}
	for _, who := range []access.Principal{reviewer, secAdmin, c.provider.Approver, c.consumer.Cataloger} {
		same(t, c.notices(who, "alert.unauthorised"), 1)
	}
	// Anyone can name a grant, so a caller without a credential is not held against it.
	grant{c, g.id, "cca_guess"}.call(20, serving.Rows, office, "credential.refused")
	c.firing(alerts.Unauthorised, "refused within five minutes: 300", "20 calls within five minutes had no valid credential")
	same(t, len(c.list(c.consumer.Approver, alerts.Filter{Kind: alerts.Unauthorised})), 1)

	var text strings.Builder
	c.Must(must(c.Monitor.Metrics(t.Context(), sysAdmin))(&text))
	for _, line := range []string{
		`catalogchain_alerts_firing{kind="unauthorised",severity="critical"} 2`, `catalogchain_alerts_firing{kind="stale",severity="warning"} 0`,
		`catalogchain_call_duration_seconds_count{outcome="refused"} 320`, `catalogchain_part_up{part="lake"} 1`, "catalogchain_log_parts_unanchored ",
	} {
		if !strings.Contains(text.String(), "\n"+line) {
			t.Errorf("the metrics lack %s", line)
		}
	}
	for _, label := range regexp.MustCompile(`(?m)^catalogchain_\w+\{.*\}`).FindAllString(text.String(), -1) {
		if !regexp.MustCompile(`\{((le="[^"]+"|\w+="[a-z_]+"|status="\dxx"),?)+\}`).MatchString(label) {
			t.Errorf("%s has a label that is not one of the code's words", label)
		}
	}
	same(t, refusal(c.Monitor.Metrics(t.Context(), c.provider.Approver)), "access.role")
	var refused int64
	for _, minute := range must(c.Monitor.Status(t.Context(), auditor)).Calls {
		refused += minute.Outcomes["refused"]
	}
	same(t, refused, 300)

	// As the flood leaves the window, its alert still tells of it.
	c.look(2 * time.Minute)
	g.call(1, serving.Rows, "10.9.9.9", "grant.address")
	c.look(0)
	c.look(3 * time.Minute)
	c.firing(alerts.Unauthorised, "refused within five minutes: 301")
	c.look(3 * time.Minute)
	for _, kind := range []string{alerts.Errors, alerts.Timeouts, alerts.Unauthorised} {
		c.firing(kind)
	}
	same(t, c.notices(reviewer, "alert.passed"), 3) // not of the warning
}

func TestRefusedAndFailingRequestsRaiseAlerts(t *testing.T) {
	c := newCity(t)
	invited := must(c.Accounts.Create(t.Context(), sysAdmin, accounts.Profile{Username: "clerk", Name: "民政局经办人", Role: access.Cataloger, Agency: c.provider.ID}))
	const password = "Correct-horse-42"
	must(c.Accounts.Accept(t.Context(), accounts.Acceptance{Secret: invited.Secret, Password: password}))
	token, handler := must(c.Accounts.CreateToken(t.Context(), invited.Account.Principal(), accounts.TokenRequest{})).Secret, api.New(c.Gateway)
	get := func(times int, path, token string, status int) {
		t.Helper()
		for range times {
			r, w := httptest.NewRequest(http.MethodGet, api.Prefix+path, nil), httptest.NewRecorder()
			r.Header.Set("Authorization", "Bearer "+token)
			if handler.ServeHTTP(w, r); w.Code != status {
				t.Fatalf("%s: %d %s", path, w.Code, must(io.ReadAll(w.Body)))
			}
		}
	}
	get(1, "/metrics", "", http.StatusUnauthorized)
	get(19, "/metrics", token, http.StatusForbidden)
	c.firing(alerts.Refusals)
	get(1, "/metrics", token, http.StatusForbidden)
	c.firing(alerts.Refusals, "民政局经办人 was refused 20 times")

	must(c.DB.ExecContext(t.Context(), "DROP TABLE todos"))
	get(5, "/todos", token, http.StatusInternalServerError)
	c.firing(alerts.ServerErrors, "5 requests failed within five minutes, the last on /todos")

	same(t, refusal(c.Monitor.ChangeThresholds(t.Context(), sysAdmin, monitor.Thresholds{monitor.Refusals: 50})), "access.role")
	same(t, refusal(c.Monitor.ChangeThresholds(t.Context(), secAdmin, monitor.Thresholds{monitor.Refusals: 0})), "audit.range")
	same(t, refusal(c.Monitor.ChangeThresholds(t.Context(), secAdmin, monitor.Thresholds{"refusal": 1})), "input.choice")
}

func TestCountingAnAnswerAllocatesNothing(t *testing.T) {
	n := gatewaytest.Start(t)
	same(t, testing.AllocsPerRun(10_000, func() { n.Monitor.Called("310-1", nil, time.Microsecond) }), 0)
}

func BenchmarkCountingAnAnswer(b *testing.B) {
	n := gatewaytest.Start(b)
	for b.Loop() {
		n.Monitor.Called("310-1", nil, time.Microsecond)
	}
}
