package web

import (
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/catalogchain/catalogchain/gateway/accounts"
)

// Single sign-on. What a browser carries from step to step is sealed, and kept in cookies so that
// no address or form from elsewhere can supply it.
func init() {
	routes = append(routes,
		route{pattern: "GET /sso", handle: startSSO, public: true},
		route{pattern: "GET " + accounts.CallbackPath, handle: finishSSO, public: true})
	post("/account/sso/disconnect", disconnectSSO, showFactor)
}

const (
	flowCookie, ticketCookie = "_flow", "_ticket" // after the session cookie's name
	flowSeconds              = int(accounts.FlowLife / time.Second)
)

func startSSO(r *request) error {
	next := localPath(r.query("next"))
	if len(next) > 1000 { // it must fit in a cookie
		next = "/"
	}
	address, kept, err := r.gw.Accounts.StartSSO(r.ctx, next)
	if err != nil {
		return r.ssoFailed(err)
	}
	r.setCookie(r.sessionCookie+flowCookie, kept, flowSeconds)
	return r.redirect(address)
}

func finishSSO(r *request) error {
	r.setCookie(r.sessionCookie+flowCookie, "", -1)
	ticket, next, err := r.gw.Accounts.FinishSSO(r.ctx, cookie(r.http, r.sessionCookie+flowCookie), r.query("state"), r.query("code"))
	if err != nil {
		return r.ssoFailed(err)
	}
	visitor, err := r.gw.Accounts.Visitor(r.ctx, ticket)
	if err != nil {
		return err
	}
	if visitor.Username != "" {
		entry, err := r.gw.Accounts.StartSession(r.ctx, accounts.SignIn{Ticket: ticket})
		if err == nil {
			return r.enter(entry, next)
		} else if !accounts.ErrCodeRequired.Is(err) && !accounts.ErrFactorRequired.Is(err) && !accounts.ErrLocked.Is(err) {
			return err
		}
	}
	r.setCookie(r.sessionCookie+ticketCookie, ticket, flowSeconds)
	return r.redirect("/signin?via=sso&next=" + url.QueryEscape(next))
}

// ssoFailed gives the operator the cause, which is often a wrong setting, and the visitor none.
func (r *request) ssoFailed(err error) error {
	if cause := errors.Unwrap(err); cause != nil {
		r.Log.Warn("single sign-on failed", "error", fmt.Sprintf("%.500s", cause))
	}
	return err
}

// ticket is used only on the page that single sign-on leads to, which says whose it is.
func (r *request) ticket() string {
	if r.query("via") != "sso" {
		return ""
	}
	return cookie(r.http, r.sessionCookie+ticketCookie)
}

func (r *request) dropTicket() {
	if cookie(r.http, r.sessionCookie+ticketCookie) != "" {
		r.setCookie(r.sessionCookie+ticketCookie, "", -1)
	}
}

func disconnectSSO(r *request) error {
	if err := r.gw.Accounts.Disconnect(r.ctx, r.who); err != nil {
		return err
	}
	return r.done("/account/factor", "sso.disconnected")
}
