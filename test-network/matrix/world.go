package matrix

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/test-network/databases"
	"github.com/catalogchain/catalogchain/test-network/harness"
	"github.com/catalogchain/catalogchain/web"
)

// World is the demo's city, with the callers of the matrix signed in.
type World struct {
	*harness.Node
	Provider, Consumer harness.Agency
	Callers            []*Caller

	t        testing.TB
	recipes  map[string]Rule
	objects  map[string]object
	latest   map[string]object
	people   map[string]*Caller // by token, those whom a rule may act as in the console too
	numbers  int
	database *databases.Server
	files    *databases.FileServer
	signOn   *harness.SignOnProvider
	quiet    harness.Agency
}

// Caller is one of those who try each route.
type Caller struct {
	Is          Callers
	Name, Token string
	User        *harness.User

	csrf    string
	browser harness.Visitor
}

// Open starts a city, and returns it with the rules of the files that match a pattern.
func Open(t testing.TB, pattern string) (*World, []Rule) {
	w := &World{Node: harness.Demo(t), t: t, recipes: map[string]Rule{}, objects: map[string]object{}, latest: map[string]object{}, people: map[string]*Caller{}}
	rules := w.Read(pattern)
	agency := func(name string) harness.Agency {
		clerk := w.As(access.Cataloger, name)
		return harness.Agency{ID: clerk.Agency, Name: name, Cataloger: clerk, Approver: w.As(access.Approver, name)}
	}
	other := agency("民政局")
	w.Provider, w.Consumer = agency("市场监督管理局"), agency("人力资源和社会保障局")
	w.Admin.Call("POST /allowed-hosts", harness.Fields{"network": "127.0.0.1"})
	w.Callers = []*Caller{
		{Is: Nobody, Name: "nobody", browser: harness.NewVisitor(t)},
		{Is: Application, Name: "an application", browser: harness.NewVisitor(t), User: w.Anonymous()},
	}
	for i, u := range []*harness.User{
		w.Provider.Cataloger, w.Provider.Approver, w.Consumer.Cataloger, w.Consumer.Approver, other.Cataloger, other.Approver,
		w.As(access.Reviewer, ""), w.Admin, w.As(access.SecAdmin, ""), w.As(access.Auditor, ""),
	} {
		w.Callers = append(w.Callers, w.signIn(ProviderClerk<<i, u))
	}
	w.Callers[1].User.Token = w.Object("push-secret")
	w.Callers[1].Token = w.Callers[1].User.Token
	return w, rules
}

func (w *World) signIn(is Callers, u *harness.User) *Caller {
	c := &Caller{Is: is, Name: u.Username, User: u, Token: u.Token, browser: harness.NewVisitor(w.t)}
	c.browser.Visit(http.StatusSeeOther, w.URL+"/signin", url.Values{"username": {u.Username}, "password": {u.Password}})
	c.csrf = c.browser.Visit(http.StatusOK, w.URL+"/session?account="+u.Get("/me").Text("id"), nil)
	return c
}

// actingAs returns the one who makes a resolved rule's request.
func (w *World) actingAs(c *Caller, rule Rule) *Caller {
	if rule.actor == "" {
		return c
	} else if person, known := w.people[rule.actor]; known {
		return person
	}
	u := w.Anonymous()
	u.Token = rule.actor
	return &Caller{Name: "the holder of a token", Token: u.Token, User: u, browser: harness.NewVisitor(w.t)}
}

// Caller returns the first of a set, or nil.
func (w *World) Caller(of Callers) *Caller {
	if i := slices.IndexFunc(w.Callers, func(c *Caller) bool { return c.Is&of != 0 }); i >= 0 {
		return w.Callers[i]
	}
	return nil
}

// Scopes reads the API's description. An operation that needs no token has no scope.
func (w *World) Scopes() map[string]accounts.Scope {
	var description struct {
		Paths map[string]map[string]struct{ Security []map[string][]accounts.Scope }
	}
	if err := json.Unmarshal(w.Anonymous().Download("GET /openapi.json", nil), &description); err != nil {
		w.t.Fatal(err)
	}
	scopes := map[string]accounts.Scope{}
	for path, operations := range description.Paths {
		for method, operation := range operations {
			route := Rule{Surface: API, Request: strings.ToUpper(method) + " " + path}.Route()
			if len(operation.Security) != 1 {
				w.t.Errorf("%s does not say what it needs", route)
				continue
			}
			scopes[route] = append(operation.Security[0]["token"], "")[0]
		}
	}
	return scopes
}

// Routes lists those of the API's description and of the console.
func (w *World) Routes() []string {
	routes := slices.Collect(maps.Keys(w.Scopes()))
	for _, pattern := range web.Routes() {
		routes = append(routes, Rule{Surface: Console, Request: pattern}.Route())
	}
	slices.Sort(routes)
	return routes
}
