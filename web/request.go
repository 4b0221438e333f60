package web

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/server"
	"github.com/catalogchain/catalogchain/proto/fault"
)

const noticeCookie = "catalogchain_notice"

// request is all that a handler needs to call a use case and answer.
type request struct {
	*console
	w    http.ResponseWriter
	http *http.Request
	// ctx carries a form's idempotency key, so a form that is sent twice acts once.
	ctx     context.Context
	who     access.Principal
	lang    string
	session string // the session's secret

	form     url.Values // what was posted
	upload   *upload    // the posted file, if any
	defaults url.Values // what forms show before anything is typed
	// problem is why the request was refused. Without one, remarks are shown beside their fields.
	problem *fault.Error
	remarks fault.List
}

// path returns a wildcard of the route's pattern.
func (r *request) path(name string) string { return r.http.PathValue(name) }

// query returns a parameter of the request's address or, for a form, of the page that it is on.
func (r *request) query(name string) string {
	return strings.TrimSpace(cmp.Or(r.http.URL.Query().Get(name), r.here().Query().Get(name)))
}

// number returns a numeric parameter of the page's address, or 0.
func (r *request) number(name string) int {
	n, _ := strconv.Atoi(r.query(name))
	return n
}

// value returns one posted field.
func (r *request) value(name string) string { return strings.TrimSpace(r.form.Get(name)) }

// required returns a posted field that must not be empty.
func (r *request) required(name string) (string, error) {
	if r.value(name) == "" {
		return "", fault.ErrRequired.New().At(name)
	}
	return r.value(name), nil
}

// page returns the part of a list that the pager asked for.
func (r *request) page() page.Request {
	return page.Request{Offset: r.number("offset"), Limit: r.number("limit")}.Clamp()
}

// here is the address of the page being shown. After a refused form, that is the form's page.
func (r *request) here() *url.URL {
	if from, err := url.Parse(localPath(r.form.Get("_page"))); err == nil && r.form.Has("_page") {
		return from
	}
	return &url.URL{Path: r.http.URL.Path, RawPath: r.http.URL.RawPath, RawQuery: r.http.URL.RawQuery}
}

func (r *request) redirect(path string) error {
	http.Redirect(r.w, r.http, path, http.StatusSeeOther)
	return nil
}

// done ends an action: it goes to a page, which shows the message once.
func (r *request) done(path, key string, pairs ...any) error {
	r.setCookie(noticeCookie, url.QueryEscape(r.t(key, pairs...)), 60)
	return r.redirect(path)
}

// notice takes the message that done left.
func (r *request) notice() string {
	text, _ := url.QueryUnescape(cookie(r.http, noticeCookie))
	if text != "" {
		r.setCookie(noticeCookie, "", -1)
	}
	return text
}

// send answers with a file. An error before its first byte is still shown as a page.
func (r *request) send(file server.File) error { return file.Send(r.w, r.Log) }

// setCookie keeps a value for maxAge seconds; 0 means until the browser closes, and -1 deletes it.
func (r *request) setCookie(name, value string, maxAge int) {
	http.SetCookie(r.w, &http.Cookie{ //nolint:gosec // Secure is off only for plain HTTP on loopback.
		Name: name, Value: value, Path: "/", MaxAge: maxAge,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(r.PublicURL, "https:"),
	})
}

func cookie(r *http.Request, name string) string {
	if c, err := r.Cookie(name); err == nil {
		return c.Value
	}
	return ""
}

// localPath keeps a redirect on this site: anything but a plain path becomes the home page.
func localPath(target string) string {
	if _, err := url.Parse(target); err != nil || !strings.HasPrefix(target, "/") ||
		strings.HasPrefix(target, "//") || strings.Contains(target, `\`) {
		return "/"
	}
	return target
}

// entryPath is the address of an entry's page. The slash of its code is written as a hyphen.
func entryPath(code string) string { return "/entries/" + url.PathEscape(codeInURL(code)) }

func codeInURL(code string) string { return strings.ReplaceAll(code, "/", "-") }
