// Package web is the console: pages rendered on the server, in Chinese and English, over the same
// use cases as the API.
//
// An area of the console is a Go file whose init function adds routes and navigation, a folder of
// templates, and a pair of message files. docs/console.md describes the parts that areas share.
package web

import (
	"context"
	"crypto/hmac"
	"errors"
	"log/slog"
	"net/http"
	"net/url"

	"github.com/nicksnyder/go-i18n/v2/i18n"

	"github.com/catalogchain/catalogchain/gateway"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/health"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/server"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Config holds the console's settings.
type Config struct {
	// PublicURL is the address that users open. With https, cookies are marked Secure.
	PublicURL string
	Log       *slog.Logger
}

type console struct {
	Config
	gw       *gateway.Gateway
	pages    map[string]*pageTemplate
	messages map[string]*i18n.Localizer
	assets   *assets
	origins  *http.CrossOriginProtection

	sessionCookie string
}

// New returns the console's handler. It takes the client's address from the request's RemoteAddr.
func New(gw *gateway.Gateway, config Config) (http.Handler, error) {
	c := &console{Config: config, gw: gw, origins: http.NewCrossOriginProtection(), sessionCookie: sessionCookieAt(config.PublicURL)}
	if c.Log == nil {
		c.Log = slog.Default()
	}
	var failures [4]error
	c.pages, failures[0] = loadPages()
	c.messages, failures[1] = loadMessages()
	c.assets, failures[2] = loadAssets()
	if config.PublicURL != "" {
		// Behind a proxy, the Host header need not be the address that the browser knows.
		failures[3] = c.origins.AddTrustedOrigin(config.PublicURL)
	}
	if err := errors.Join(failures[:]...); err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("GET /static/{version}/{name}", c.assets)
	for _, route := range routes {
		mux.Handle(route.pattern, c.serve(route))
	}
	mux.Handle("/", c.serve(route{handle: pageNotFound}))
	return protect(server.Logged(gw.Activity, "console", mux)), nil
}

// protect allows no script, style or frame but the console's own files, and keeps pages out of caches.
func protect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

func (c *console) serve(route route) http.HandlerFunc {
	return func(w http.ResponseWriter, hr *http.Request) {
		r := &request{
			console: c, w: w, http: hr, ctx: hr.Context(), defaults: url.Values{},
			lang: languageOf(hr), session: cookie(hr, c.sessionCookie),
		}
		err := r.admit(route)
		access.Identify(r.ctx, r.who)
		if accounts.ErrSignedOut.Is(err) {
			if hr.Method == http.MethodPost {
				r.refuse(err)
			}
			_ = r.redirect(signInPath(r))
			return
		}
		if err == nil {
			err = route.handle(r)
			if err != nil && route.again != nil {
				r.refuse(err)
				// Someone who may not see the form's page is still told why the action failed.
				if unshown := route.again(r); unshown == nil || fault.From(unshown).Kind >= fault.Internal {
					err = unshown
				}
			}
		}
		if err != nil {
			r.fail(err)
		}
	}
}

// admit finds out who is calling and, for an action, reads the form and checks where it came from.
func (r *request) admit(route route) (err error) {
	if !route.public {
		if r.who, err = r.gw.Accounts.Session(r.ctx, r.session); err != nil {
			return err
		}
	}
	if r.http.Method != http.MethodPost {
		return nil
	}
	if err := r.origins.Check(r.http); err != nil {
		return errForged.New().Because(err)
	}
	if err := r.readForm(); err != nil {
		return err
	}
	if !route.public && !hmac.Equal([]byte(r.form.Get("_csrf")), []byte(r.csrfToken())) {
		return errForged.New()
	}
	r.ctx = ledger.WithKey(r.ctx, r.formKey())
	return nil
}

// fault returns an error as users may see it. Only the log sees an internal cause.
func (r *request) fault(err error) *fault.Error {
	problem := health.Explain(err)
	if problem.Kind >= fault.Internal && !errors.Is(err, context.Canceled) {
		r.Log.Error("console request failed", "route", r.http.Pattern, "error", err)
	}
	return problem
}

// refuse makes err the problem that the next page shows.
func (r *request) refuse(err error) {
	r.problem = r.fault(err)
	access.Refuse(r.ctx, r.problem.Code)
}

func (r *request) fail(err error) {
	r.refuse(err)
	if err := r.render("base/error", int(r.problem.Kind)); err != nil {
		r.refuse(err)
		http.Error(r.w, r.problem.In(r.lang), http.StatusInternalServerError)
	}
}

func pageNotFound(r *request) error {
	return fault.ErrNotFound.New(fault.Text{EN: "the page", ZH: "页面"}, r.http.URL.Path)
}
