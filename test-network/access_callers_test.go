package testnetwork

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/test-network/databases"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// accessWorld is the demo's city, with the callers of the matrix signed in.
type accessWorld struct {
	*harness.Node
	t        *testing.T
	provider harness.Agency
	callers  []*accessCaller
	rowsSeen int

	recipes  map[string]accessRule
	objects  map[string]string
	numbers  int
	database *databases.Server
	files    *databases.FileServer
}

type accessCaller struct {
	is          callers
	name        string
	user        *harness.User
	token, csrf string
	browser     cookieClient
	without     map[accounts.Scope]string
}

func openAccessWorld(t *testing.T, recipes map[string]accessRule) *accessWorld {
	w := &accessWorld{Node: harness.Demo(t), t: t, recipes: recipes, objects: map[string]string{}}
	agency := func(name string) harness.Agency {
		clerk := w.As(access.Cataloger, name)
		return harness.Agency{ID: clerk.Agency, Name: name, Cataloger: clerk, Approver: w.As(access.Approver, name)}
	}
	consumer, other := agency("人力资源和社会保障局"), agency("民政局")
	w.provider = agency("市场监督管理局")
	w.Admin.Call("POST /allowed-hosts", harness.Fields{"network": "127.0.0.1"})
	w.callers = []*accessCaller{
		{is: asNobody, name: "nobody", browser: newCookieClient(t)},
		{is: asApplication, name: "an application", browser: newCookieClient(t), user: w.Anonymous()},
	}
	for i, u := range []*harness.User{
		w.provider.Cataloger, w.provider.Approver, consumer.Cataloger, consumer.Approver, other.Cataloger, other.Approver,
		w.As(access.Reviewer, ""), w.Admin, w.As(access.SecAdmin, ""), w.As(access.Auditor, ""),
	} {
		c := &accessCaller{is: asProviderClerk << i, name: u.Username, user: u, token: u.Token, browser: newCookieClient(t), without: map[accounts.Scope]string{}}
		c.browser.visit(http.StatusSeeOther, w.URL+"/signin", url.Values{"username": {u.Username}, "password": {u.Password}})
		c.csrf = c.browser.visit(http.StatusOK, w.URL+"/session?account="+u.Get("/me").Text("id"), nil)
		w.callers = append(w.callers, c)
	}
	w.callers[1].user.Token = w.object("push-secret")
	w.callers[1].token = w.callers[1].user.Token
	return w
}

// caller returns the first of a set, or nil.
func (w *accessWorld) caller(of callers) *accessCaller {
	if i := slices.IndexFunc(w.callers, func(c *accessCaller) bool { return c.is&of != 0 }); i >= 0 {
		return w.callers[i]
	}
	return nil
}

// scopesOfOperations reads the API's description. An operation that needs no token has no scope.
func (w *accessWorld) scopesOfOperations() map[string]accounts.Scope {
	var description struct {
		Paths map[string]map[string]struct{ Security []map[string][]accounts.Scope }
	}
	if err := json.Unmarshal(w.Anonymous().Download("GET /openapi.json", nil), &description); err != nil {
		w.t.Fatal(err)
	}
	scopes := map[string]accounts.Scope{}
	for path, operations := range description.Paths {
		for method, operation := range operations {
			route := routeKey(false, strings.ToUpper(method)+" "+path)
			if len(operation.Security) != 1 {
				w.t.Errorf("%s does not say what it needs", route)
				continue
			}
			scopes[route] = append(operation.Security[0]["token"], "")[0]
		}
	}
	return scopes
}

func (w *accessWorld) tokenWithout(c *accessCaller, scope accounts.Scope) string {
	if c.without[scope] == "" {
		rest := slices.DeleteFunc(slices.Clone(accounts.Scopes), func(s accounts.Scope) bool { return s == scope })
		c.without[scope] = c.user.Call("POST /tokens", harness.Fields{"scopes": rest}).Text("token")
	}
	return c.without[scope]
}

type accessAnswer struct {
	status int
	code   string // the API's; of a page, its first problem
	rows   bool
}

func (a accessAnswer) String() string { return fmt.Sprintf("%d %.100s", a.status, a.code) }

var problemIn = regexp.MustCompile(`"code":"([\w.]+)"|(?:id="refusal">\s*<p|class="problem")>([^<]*)`)

// ask makes a rule's request. Being sent to the sign-in page counts as 401.
func (w *accessWorld) ask(c *accessCaller, token string, rule *accessRule) accessAnswer {
	address, body, kind := w.URL+"/api/v1"+escapeQuery(rule.path), strings.TrimPrefix(rule.body, "@"), "application/json"
	client := &http.Client{}
	if rule.console {
		address, client = w.URL+escapeQuery(rule.path), c.browser.Client
		body, kind = consoleForm(rule.body, c.csrf)
	} else if body != rule.body {
		kind = "application/octet-stream"
	}
	if rule.method == http.MethodGet {
		body = ""
	}
	request, err := http.NewRequestWithContext(w.t.Context(), rule.method, address, strings.NewReader(body))
	if err != nil {
		w.t.Fatal(err)
	}
	// The console gets the token too, which must count for nothing there.
	request.Header = http.Header{"Content-Type": {kind}, "Authorization": {"Bearer " + token}, "Accept-Language": {"en"}}
	response, err := client.Do(request)
	if err != nil {
		w.t.Fatalf("%s as %s: %v", rule.name(), c.name, err)
	}
	defer func() { _ = response.Body.Close() }()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		w.t.Errorf("%s as %s: %v", rule.name(), c.name, err)
	}
	got := accessAnswer{status: response.StatusCode, rows: holdsPlantedValue(content)}
	if problem := problemIn.FindSubmatch(content); got.status >= http.StatusBadRequest && problem != nil {
		got.code = cmp.Or(string(problem[1]), string(problem[2]))
	}
	if strings.HasPrefix(response.Header.Get("Location"), "/signin") && (c.is&asAccounts == 0 || rule.path != "/signout") {
		got.status = http.StatusUnauthorized
	}
	if got.rows {
		if w.rowsSeen++; c.is&(asProvider|asConsumer) == 0 {
			w.t.Errorf("%s shows a row to %s", rule.name(), c.name)
		}
	}
	return got
}

func consoleForm(rule, csrf string) (body, kind string) {
	fields, file, uploads := strings.Cut(rule, "@")
	form, _ := url.ParseQuery(fields + "&_csrf=" + csrf) // a field that is left out shows in the answers
	if !uploads {
		return form.Encode(), "application/x-www-form-urlencoded"
	}
	var out strings.Builder // never fails
	parts := multipart.NewWriter(&out)
	for name := range form {
		_ = parts.WriteField(name, form.Get(name))
	}
	part, _ := parts.CreateFormFile("file", "rows.csv")
	_, _ = io.WriteString(part, file)
	_ = parts.Close()
	return out.String(), parts.FormDataContentType()
}

// holdsPlantedValue also looks inside archives and workbooks.
func holdsPlantedValue(content []byte) bool {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return bytes.Contains(content, []byte(plantedValue))
	}
	return slices.ContainsFunc(archive.File, func(f *zip.File) bool {
		inner, err := f.Open()
		if err == nil {
			content, err = io.ReadAll(inner)
		}
		return err != nil || holdsPlantedValue(content)
	})
}

func escapeQuery(path string) string {
	path, query, _ := strings.Cut(path, "?")
	values, _ := url.ParseQuery(query) // a parameter that is left out shows in the answers
	return strings.TrimSuffix(path+"?"+values.Encode(), "?")
}
