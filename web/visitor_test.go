package web

import (
	"context"
	"html"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/sample"
)

const testURL = "https://catalog.example"

// city is the console on a real node that holds the sample city.
type city struct {
	*gatewaytest.Node
	console  http.Handler
	accounts []sample.Account
}

func openCity(t *testing.T) city {
	t.Helper()
	c := city{Node: gatewaytest.Start(t)}
	var err error
	c.accounts, err = sample.Load(t.Context(), c.Gateway)
	c.Must(err)
	c.console, err = New(c.Gateway, Config{PublicURL: testURL, Log: slog.New(slog.NewTextHandler(t.Output(), nil))})
	c.Must(err)
	return c
}

// visitor asks for pages as a browser would, but follows no redirect and runs no script.
type visitor struct {
	console http.Handler
	header  http.Header
	who     access.Principal
}

func (c city) nobody() visitor { return visitor{console: c.console, header: http.Header{}} }

// as signs in as the first sample account of a role.
func (c city) as(role access.Role) visitor {
	v := c.nobody()
	for _, account := range c.accounts {
		if account.Role == role {
			entry, err := c.Accounts.StartSession(context.Background(), accounts.SignIn{Username: account.Username, Password: account.Password})
			c.Must(err)
			v.who, err = c.Accounts.Session(context.Background(), entry.Secret)
			c.Must(err)
			v.header.Set("Cookie", sessionCookie+"="+entry.Secret)
			break
		}
	}
	return v
}

func (v visitor) send(method, path string, form url.Values) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, testURL+path, strings.NewReader(form.Encode()))
	r.Header = v.header.Clone()
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	w := httptest.NewRecorder()
	v.console.ServeHTTP(w, r)
	return w
}

func (v visitor) get(path string) *httptest.ResponseRecorder {
	return v.send(http.MethodGet, path, nil)
}

// form returns the hidden fields of a page's form, with the given pairs of name and value added.
func (v visitor) form(page, action string, pairs ...string) url.Values {
	_, markup, _ := strings.Cut(v.get(page).Body.String(), `<form method="post" action="`+action+`"`)
	markup, _, _ = strings.Cut(markup, "</form>")
	fields := url.Values{}
	for _, m := range regexp.MustCompile(`type="hidden" name="(\w+)" value="([^"]*)"`).FindAllStringSubmatch(markup, -1) {
		fields.Add(m[1], html.UnescapeString(m[2]))
	}
	for i := 0; i < len(pairs); i += 2 {
		fields.Set(pairs[i], pairs[i+1])
	}
	return fields
}
