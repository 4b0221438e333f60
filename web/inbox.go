package web

import (
	"cmp"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/inbox"
)

func init() {
	get("/inbox", showInbox)
	post("/inbox/read", readNotices, showInbox)
	areaFunctions["unread"] = func(v *view) any { return v.unread }
}

// unread counts the notices behind the bell in the header.
func (v *view) unread() int {
	_, unread, err := v.gw.Inbox.Count(v.ctx, v.who)
	if err != nil {
		_ = v.fault(err) // logged; the page is still worth showing
	}
	return unread
}

func showInbox(r *request) error {
	notices, err := r.gw.Inbox.List(r.ctx, r.who, inbox.Filter{Unread: r.query("tab") == "unread", Request: r.page()})
	if err != nil {
		return err
	}
	return r.render("home/inbox", notices)
}

// readNotices marks one notice as read and goes where it leads or, given none, marks them all.
func readNotices(r *request) error {
	id, link, _ := strings.Cut(r.value("notice"), " ")
	if err := r.gw.Inbox.MarkRead(r.ctx, r.who, id); err != nil {
		return err
	}
	return r.redirect(localPath(cmp.Or(link, r.here().String())))
}
