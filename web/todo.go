package web

import (
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/page"
)

// What waits for a user, and where else their notices go.
func init() {
	navigate(navItem{Section: sectionHome, Order: 1, Label: "todo.title", Icon: "clock", Path: "/todo", Roles: sharingRoles})
	working := []access.Role{access.Cataloger, access.Approver, access.Reviewer}
	openWork(workTile{Order: 1, Label: "todo.title", Icon: "clock", Path: "/todo", Roles: working, Count: countTodos(false)})
	openWork(workTile{Order: 2, Label: "todo.overdue", Icon: "warning", Path: "/todo?tab=overdue", Roles: working, Count: countTodos(true)})
	vocabularies["TodoKinds"] = inbox.TodoKinds
	get("/todo", showTodos)
	post("/todo/{id}/done", finishTodo, showTodos)
	post("/todo/{id}/extend", extendTodo, showTodos)
	get("/inbox/webhook", showWebhook)
	post("/inbox/webhook", setWebhook, showWebhook)
	post("/inbox/webhook/test", testWebhook, showWebhook)
	post("/inbox/webhook/delete", deleteWebhook, showWebhook)
}

func countTodos(overdue bool) func(*request) (int, error) {
	return func(r *request) (int, error) {
		todos, err := r.gw.Inbox.Todos(r.ctx, r.who, inbox.TodoFilter{Overdue: overdue, Request: page.Request{Limit: 1}})
		return todos.Total, err
	}
}

func showTodos(r *request) error {
	tab := r.query("tab")
	filter := inbox.TodoFilter{Kind: r.query("kind"), Overdue: tab == "overdue", Node: tab == "node" || r.who.Is(access.Auditor), Request: r.page()}
	todos, err := r.gw.Inbox.Todos(r.ctx, r.who, filter)
	if err != nil {
		return err
	}
	return r.render("home/todo", dict("Todos", todos, "Node", filter.Node))
}

func finishTodo(r *request) error {
	if err := r.gw.Inbox.Finish(r.ctx, r.who, r.path("id")); err != nil {
		return err
	}
	return r.done(r.here().String(), "todo.finished")
}

func extendTodo(r *request) error {
	if _, err := r.gw.Inbox.Extend(r.ctx, r.who, r.path("id")); err != nil {
		return err
	}
	return r.done(r.here().String(), "todo.extended")
}

func showWebhook(r *request) error {
	hook, err := r.gw.Inbox.Webhook(r.ctx, r.who)
	if err != nil && !inbox.ErrNoHook.Is(err) {
		return err
	}
	return renderWebhook(r, hook)
}

func renderWebhook(r *request, hook inbox.Webhook) error {
	if err := r.fill(inbox.WebhookRequest{URL: hook.URL}); err != nil {
		return err
	}
	return r.render("home/webhook", hook)
}

// setWebhook shows the new secret in the answer to the form, and never again.
func setWebhook(r *request) error {
	hook, err := r.gw.Inbox.SetWebhook(r.ctx, r.who, inbox.WebhookRequest{URL: r.value("url")})
	if err != nil {
		return err
	}
	return renderWebhook(r, hook)
}

func testWebhook(r *request) error {
	if err := r.gw.Inbox.TestWebhook(r.ctx, r.who); err != nil {
		return err
	}
	return r.done("/inbox/webhook", "webhook.works")
}

func deleteWebhook(r *request) error {
	if err := r.gw.Inbox.DeleteWebhook(r.ctx, r.who); err != nil {
		return err
	}
	return r.done("/inbox/webhook", "webhook.deleted")
}
