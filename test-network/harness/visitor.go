package harness

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"testing"
)

// Visitor keeps cookies as a browser does, and follows no redirect.
type Visitor struct {
	*http.Client
	t testing.TB
}

// NewVisitor has no cookies yet.
func NewVisitor(t testing.TB) Visitor {
	jar, _ := cookiejar.New(nil)
	return Visitor{&http.Client{Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}, t}
}

// Visit posts the form, if there is one, and ends the test unless the answer has the status. It
// returns where the answer leads, or else its body.
func (c Visitor) Visit(status int, address string, form url.Values) string {
	c.t.Helper()
	send := c.Get
	if form != nil {
		send = func(address string) (*http.Response, error) { return c.PostForm(address, form) }
	}
	response, err := send(address)
	if err != nil {
		c.t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(response.Body) // a short one fails the caller's check
	if response.StatusCode != status {
		c.t.Fatalf("%s: %d, want %d\n%s", address, response.StatusCode, status, body)
	} else if status == http.StatusSeeOther {
		return response.Header.Get("Location")
	}
	return string(body)
}
