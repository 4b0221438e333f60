package interfaces_test

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/interfaces"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// asked is a request to the provider's interface.
type asked struct {
	Page, Offset               *int
	Cursor, Since, Area, Token string
}

type answerer = func(asked) string

// rows gives up to two of seven rows, whatever size was asked for.
func rows(from int) string {
	var list []string
	for i := from; i < min(from+2, 7); i++ {
		list = append(list, fmt.Sprintf(`{"k": %d, "at": 170441820000%d}`, i, i))
	}
	return "[" + strings.Join(list, ",") + "]"
}

func byPage(a asked) string { return `{"code": 0, "total": 7, "data": ` + rows(2**a.Page-2) + `}` }

type city struct {
	*gatewaytest.Node
	agency gatewaytest.Agency
	made   atomic.Int64
}

func newCity(t *testing.T) *city {
	c := &city{Node: gatewaytest.Start(t)}
	c.agency = c.Agency("民政局")
	_, err := c.Sources.Allow(t.Context(), gatewaytest.SysAdmin, source.Rule{Network: "127.0.0.1"})
	c.Must(err)
	return c
}

// offer publishes an entry and serves an interface for it, which it returns unregistered.
func (c *city) offer(t *testing.T, settings interfaces.Settings, answer answerer) (code string, in interfaces.Registration) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var a asked
		if err := json.NewDecoder(r.Body).Decode(&a); err != nil || r.Header.Get("Authorization")+a.Token != "Bearer s3cret" {
			http.Error(w, "who are you?", http.StatusUnauthorized)
		} else if body := answer(a); body == "moved" {
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		} else {
			_, _ = w.Write([]byte(body))
		}
	}))
	t.Cleanup(server.Close)
	settings.Name, settings.Document, settings.URL, settings.TimeUnit = "名录查询", "分页返回名录", server.URL+"/list", "milliseconds"
	settings.CA = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	code = c.Publish(c.agency, gatewaytest.Content(fmt.Sprint("名录", c.made.Add(1)),
		&ledgerpb.Item{Name: "k", Type: "integer", Key: true, Grade: "general-1"}, &ledgerpb.Item{Name: "at", Type: "datetime", Grade: "general-1"}))
	return code, interfaces.Registration{Settings: settings, Secret: "Bearer s3cret"}
}

func (c *city) start(t *testing.T, code string, in interfaces.Registration) (task string) {
	_, err := c.Interfaces.Register(t.Context(), c.agency.Cataloger, code, in)
	c.Must(err)
	started, err := c.Interfaces.Start(t.Context(), c.agency.Cataloger, interfaces.TaskRequest{Entry: code})
	c.Must(err)
	return started.ID
}

// collect runs a task, and gives its failure's code, or its result and the number of rows that the entry then has.
func (c *city) collect(t *testing.T, code, task string) string {
	run, err := c.Collection.Trigger(t.Context(), c.agency.Cataloger, task, collection.Order{})
	c.Must(err)
	run, err = c.Collection.Wait(t.Context(), c.agency.Cataloger, run.ID, time.Minute)
	if c.Must(err); run.Report.Failure != nil {
		return run.Report.Failure.Code
	}
	preview, _ := c.Collection.Preview(t.Context(), c.agency.Cataloger, code, 0, page.Request{})
	if preview.Total == 7 && *preview.Rows[6][1] != "2024-01-05 09:30:00.006" {
		t.Errorf("the last time is %s", *preview.Rows[6][1])
	}
	return fmt.Sprint(run.Batch.Reconciliation.Result, " ", preview.Total)
}

func TestADeepCheckSaysThatItNeedsAKey(t *testing.T) {
	t.Parallel()
	c := newCity(t)
	_, in := c.offer(t, interfaces.Settings{TotalPath: "total"}, byPage)
	code := c.Publish(c.agency, gatewaytest.Content("无主键名录", &ledgerpb.Item{Name: "k", Type: "integer"}, &ledgerpb.Item{Name: "at", Type: "datetime"}))
	run, err := c.Collection.Trigger(t.Context(), c.agency.Cataloger, c.start(t, code, in), collection.Order{Trigger: collection.Check})
	c.Must(err)
	run, err = c.Collection.Wait(t.Context(), c.agency.Cataloger, run.ID, time.Minute)
	if c.Must(err); run.Report.Failure == nil || run.Report.Failure.Code != collection.ErrCheckKey.Code {
		t.Errorf("the check ended with %v", run.Report.Failure)
	}
}

func TestPagingThroughAnInterface(t *testing.T) {
	t.Parallel()
	c := newCity(t)
	untotalled := func(from int) string { return `{"data": ` + rows(from) + `}` }
	for name, test := range map[string]struct {
		settings interfaces.Settings
		answer   answerer
		want     string
	}{
		"by page":        {interfaces.Settings{TotalPath: "total", Success: "code=0"}, byPage, "matched 7"},
		"from page zero": {interfaces.Settings{Paging: "zero_page", SecretParameter: "token"}, func(a asked) string { return untotalled(2 * *a.Page) }, "matched 7"},
		"by offset":      {interfaces.Settings{Paging: "offset", RowsPath: "."}, func(a asked) string { return rows(*a.Offset) }, "matched 7"},
		"by cursor": {interfaces.Settings{Paging: "cursor", RowsPath: "r.list", CursorPath: "r.next"}, func(a asked) string {
			from, _ := strconv.Atoi(a.Cursor)
			return fmt.Sprintf(`{"r": {"list": %s, "next": %s}}`, rows(from), []string{"2", "4", "6", "null"}[from/2])
		}, "matched 7"},
		"in XML": {interfaces.Settings{Paging: "none", Format: "xml", TotalPath: "n"}, func(asked) string {
			return `<r><n>2</n><data><row><k>1</k></row><row><k>2</k></row></data></r>`
		}, "matched 2"},
		"the last page again": {interfaces.Settings{}, func(a asked) string { return untotalled(min(2**a.Page-2, 6)) }, "matched 7"},
		"paging ignored":      {interfaces.Settings{}, func(asked) string { return untotalled(0) }, "interface.repeats"},
		"no rows":             {interfaces.Settings{}, func(asked) string { return untotalled(7) }, "interface.empty"},
		"a failure midway": {interfaces.Settings{}, func(a asked) string {
			return []string{untotalled(0), `{"error": "busy", "data": null}`}[min(*a.Page-1, 1)]
		}, "message.no_list"},
		"a shifting total": {interfaces.Settings{TotalPath: "total"}, func(a asked) string {
			return strings.Replace(byPage(a), "7", fmt.Sprint(9-*a.Page), 1)
		}, "interface.shifted"},
		"a wrong total": {interfaces.Settings{TotalPath: "total"}, func(a asked) string { return strings.Replace(byPage(a), "7", "8", 1) }, "mismatched 0"},
	} {
		code, in := c.offer(t, test.settings, test.answer)
		if got := c.collect(t, code, c.start(t, code, in)); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestChangesAreFetchedSinceTheLastRunAndAMismatchIsMended(t *testing.T) {
	t.Parallel()
	c := newCity(t)
	var total atomic.Int64
	code, in := c.offer(t, interfaces.Settings{TotalPath: "total", SinceParameter: "since"}, func(a asked) string {
		switch {
		case strings.HasPrefix(a.Since, "1900"):
			return byPage(a)
		case *a.Page > 1:
			return fmt.Sprintf(`{"total": %d}`, total.Load())
		}
		return fmt.Sprintf(`{"total": %d, "data": [{"k": 0, "jhpt_delete": 1}]}`, total.Load())
	})
	task := c.start(t, code, in)
	for i, want := range []string{"matched 7", "mismatched 7", "matched 6"} {
		if total.Store(int64(3 - i)); c.collect(t, code, task) != want {
			t.Fatalf("run %d did not give %s", i+1, want)
		}
	}
}

func TestRegistering(t *testing.T) {
	t.Parallel()
	c, ctx := newCity(t), t.Context()
	clerk := c.agency.Cataloger
	code, good := c.offer(t, interfaces.Settings{Parameters: []interfaces.Parameter{{Name: "area"}, {Name: "kind", Value: "x"}}}, func(a asked) string {
		if a.Area != "" {
			return a.Area
		}
		return byPage(a)
	})
	registered, err := c.Interfaces.Register(ctx, clerk, code, good)
	c.Must(err)
	for want, change := range map[string]func(*interfaces.Registration){
		"interface.url":          func(r *interfaces.Registration) { r.URL = strings.Replace(r.URL, "https", "http", 1) },
		"interface.secret_again": func(r *interfaces.Registration) { r.URL, r.Secret = r.URL+"2", "" },
		"interface.status":       func(r *interfaces.Registration) { r.Secret = "wrong" },
		"interface.format":       func(r *interfaces.Registration) { r.Format = "xml" },
		"interface.failed":       func(r *interfaces.Registration) { r.Success = "code=200" },
		"interface.total":        func(r *interfaces.Registration) { r.TotalPath = "count" },
		"source.certificate":     func(r *interfaces.Registration) { r.CA = "" },
		"input.required":         func(r *interfaces.Registration) { r.Document = " " },
		"input.repeated":         func(r *interfaces.Registration) { r.SizeParameter = "area" },
	} {
		in := good
		change(&in)
		if _, err := c.Interfaces.Register(ctx, clerk, code, in); err == nil || fault.From(err).Code != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	items := []*ledgerpb.Item{{Name: "k"}, {Name: "at"}}
	if answer, err := c.Interfaces.Call(ctx, registered, items, map[string]string{"page": "4"}); err != nil || len(answer.Rows) != 1 || answer.Next != "5" {
		t.Errorf("the fourth page is %+v: %v", answer, err)
	}
	for want, params := range map[string]map[string]string{
		"input.choice": {"kind": "y"}, "interface.status": {"area": "moved"}, "interface.row": {"area": `{"data": [{"张三": 1}]}`},
	} {
		if _, err := c.Interfaces.Call(ctx, registered, items, params); err == nil || fault.From(err).Code != want || strings.Contains(err.Error(), "张三") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := c.Interfaces.Get(ctx, c.Agency("医保局").Cataloger, code); err == nil {
		t.Error("another agency sees the interface")
	}
	hosts, err := c.Sources.AllowedHosts(ctx, gatewaytest.SysAdmin, page.Request{})
	c.Must(err)
	c.Must(c.Sources.Disallow(ctx, gatewaytest.SysAdmin, hosts.Items[0].ID))
	code, good = c.offer(t, interfaces.Settings{}, byPage)
	if _, err := c.Interfaces.Register(ctx, clerk, code, good); !source.ErrNotAllowed.Is(err) {
		t.Errorf("a host off the allow-list gave %v", err)
	}
}

func TestFixedParametersStayWithTheAgencyThatHandsAnEntryOver(t *testing.T) {
	t.Parallel()
	c := newCity(t)
	heir := c.Agency("医保局")
	c.handOver(t, heir, false)
	c.handOver(t, heir, true)
}

func (c *city) handOver(t *testing.T, heir gatewaytest.Agency, firstRelease bool) {
	ctx := t.Context()
	code, in := c.offer(t, interfaces.Settings{Parameters: []interfaces.Parameter{{Name: "area"}, {Name: "token", Value: "Bearer s3cret"}}}, byPage)
	in.Secret = ""
	registered, err := c.Interfaces.Register(ctx, c.agency.Cataloger, code, in)
	c.Must(err)
	if firstRelease { // which stored the settings alone
		settings, _ := json.Marshal(registered.Settings)
		_, err = c.DB.ExecContext(ctx, "UPDATE interfaces SET settings = $2 WHERE entry = $1", code, c.Keys.Seal("interface "+code, settings))
		c.Must(err)
	}
	if own, err := c.Interfaces.Get(ctx, c.agency.Cataloger, code); err != nil || own.HandedOver || len(own.Parameters) != 2 {
		t.Fatalf("its own agency sees %+v: %v", own, err)
	}
	_, err = c.Catalog.HandOver(ctx, gatewaytest.Reviewer, []catalog.Ref{{Code: code}}, heir.ID)
	c.Must(err)
	shown, err := c.Interfaces.Get(ctx, heir.Cataloger, code)
	if err != nil || !shown.HandedOver || len(shown.Parameters) != 1 || strings.Contains(fmt.Sprint(shown), "s3cret") {
		t.Fatalf("the new agency sees %+v: %v", shown, err)
	}
	if _, err := c.Interfaces.Call(ctx, shown, nil, nil); !interfaces.ErrHandedOver.Is(err) {
		t.Errorf("calling it: %v", err)
	}
	if shown, err = c.Interfaces.Register(ctx, heir.Cataloger, code, in); err != nil || shown.HandedOver || len(shown.Parameters) != 2 {
		t.Errorf("registered again, it is %+v: %v", shown, err)
	}
}
