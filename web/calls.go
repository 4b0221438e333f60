package web

import (
	"encoding/json"
	"io"
	"net/url"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/server"
	"github.com/catalogchain/catalogchain/gateway/serving"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// A grant's service interface, and the log of the calls to it.
func init() {
	navigate(navItem{Section: sectionSharing, Order: 40, Label: "calls.title", Icon: "list", Path: "/calls", Roles: serving.Readers})
	get("/grants/{id}/interface", showGrantInterface)
	get("/grants/{id}/openapi.json", sendGrantInterface)
	get("/calls", showCalls)
	get("/calls/usage", showUsage)
	get("/calls/{id}", showCall)
	get("/calls/{id}/proof", sendCallProof)
}

func showGrantInterface(r *request) error {
	described, err := r.gw.Serving.Interface(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	} else if rules.Tests(described.Mode) {
		return r.redirect("/grants/" + url.PathEscape(described.Grant) + "/questions")
	}
	address := r.PublicURL + serving.Path + url.PathEscape(described.Grant)
	curl := func(operation string, options ...string) string {
		return strings.Join(append([]string{`curl -H "Authorization: Bearer $CREDENTIAL"`, address + "/" + operation}, options...), " ")
	}
	examples := map[string]string{
		serving.Row:     curl(serving.Row, "-G -d id=ID"),
		serving.Rows:    curl(serving.Rows, "-G -d limit=100"),
		serving.Changes: curl(serving.Changes, "-G -d since=CHECKPOINT"),
		serving.Proxy:   curl(serving.Proxy, "--json '{}'"),
	}
	if len(described.Key) > 0 {
		examples[serving.Row] = curl(serving.Row, "-G"+strings.Repeat(" --data-urlencode key=VALUE", len(described.Key)))
	}
	return r.render("calls/interface", dict("Interface", described, "Address", address, "Examples", examples,
		"ServiceAddress", r.PublicURL+serving.ServicePath, "ApplicationName", r.gw.Apps.Name(r.ctx, described.Application)))
}

func sendGrantInterface(r *request) error {
	described, err := r.gw.Serving.Interface(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	return r.send(server.File{Name: described.Grant + ".openapi.json", Write: func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(described.OpenAPI(r.PublicURL))
	}})
}

func usageFilter(r *request) serving.UsageFilter {
	return serving.UsageFilter{Grant: r.query("grant"), Entry: r.query("entry"), From: r.query("from"), To: r.query("to"), Request: r.page()}
}

// mistyped reports whether a list is empty because its filter names a grant that is not there.
func mistyped(err error) bool { return fault.ErrNotFound.Is(err) }

func showCalls(r *request) error {
	calls, err := r.gw.Serving.Calls(r.ctx, r.who, serving.Filter{UsageFilter: usageFilter(r), Refused: r.query("refused") != ""})
	if err != nil && !mistyped(err) {
		return err
	}
	return r.render("calls/list", calls)
}

func showUsage(r *request) error {
	usage, err := r.gw.Serving.Usage(r.ctx, r.who, serving.UsageRequest{UsageFilter: usageFilter(r), Sort: r.query("sort")})
	if err != nil && !mistyped(err) {
		return err
	}
	return r.render("calls/usage", usage)
}

func showCall(r *request) error {
	call, err := r.gw.Serving.Get(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	return r.render("calls/show", call)
}

func sendCallProof(r *request) error {
	receipt, err := r.gw.Serving.Prove(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	return r.sendProof(receipt)
}
