package web

import (
	"cmp"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/sandbox"
	"github.com/catalogchain/catalogchain/gateway/server"
)

// Sandboxes, their servers, and the review of what leaves them.
func init() {
	vocabularies["ResultStates"], vocabularies["ResultSteps"] = rules.ResultStates, rules.ResultSteps
	colorTags("ResultStates", map[string]string{rules.ResultSubmitted: "gold", rules.ResultReleased: "green", rules.ResultRefused: "red"})
	colorTags("sandbox.state", map[string]string{sandbox.Loading: "blue", sandbox.Open: "green", sandbox.Locked: "red", sandbox.Dropping: "gold"})
	navigate(navItem{Section: sectionSharing, Order: 50, Label: "sandbox.sandboxes", Icon: "database", Path: "/sandboxes", Roles: sandbox.Readers})
	navigate(navItem{Section: sectionAdmin, Order: 60, Label: "sandbox.servers", Icon: "database", Path: "/sandbox-servers", Roles: sandbox.ServerReaders})
	get("/sandboxes", showSandboxes)
	get("/grants/{id}/sandbox", showSandbox)
	post("/grants/{id}/sandbox", openSandbox, showSandbox)
	post("/grants/{id}/sandbox/logins", issueSandboxPassword, showSandbox)
	post("/grants/{id}/sandbox/delete", dropSandbox, showSandbox)
	get("/grants/{id}/sandbox/sessions", showSandboxSessions)
	post("/grants/{id}/results", submitResult, showSandbox)
	get("/results/{id}", showResult)
	get("/results/{id}/rows", showResultRows)
	post("/results/{id}/steps", stepResult, showResult)
	get("/results/{id}/file", sendResult)
	get("/sandbox-servers", showSandboxServers)
	post("/sandbox-servers", setSandboxServer, showSandboxServers)
	post("/sandbox-servers/{id}/delete", removeSandboxServer, showSandboxServers)
}

func showSandboxes(r *request) error {
	all, err := r.gw.Sandboxes.List(r.ctx, r.who, r.page())
	if err != nil {
		return err
	}
	return r.render("sandboxes/list", all)
}

func showSandbox(r *request) error { return renderSandbox(r, sandbox.Login{}) }

func renderSandbox(r *request, login sandbox.Login) error {
	box, err := r.gw.Sandboxes.Get(r.ctx, r.who, r.path("id"))
	results, resultsErr := r.gw.Sandboxes.Results(r.ctx, r.who, r.path("id"), r.page())
	grant, grantErr := r.gw.Sharing.Get(r.ctx, r.who, r.path("id"))
	if err := cmp.Or(err, resultsErr, grantErr); err != nil {
		return err
	}
	return r.render("sandboxes/show", dict("Box", box, "Login", login, "Results", results,
		"Usable", r.mayOrder(grant), "MayDrop", r.consumes(grant) || r.who.Is(access.Reviewer)))
}

func sandboxPath(r *request) string { return "/grants/" + r.path("id") + "/sandbox" }

func openSandbox(r *request) error {
	if _, err := r.gw.Sandboxes.Open(r.ctx, r.who, r.path("id")); err != nil {
		return err
	}
	return r.redirect(sandboxPath(r))
}

func issueSandboxPassword(r *request) error {
	login, err := r.gw.Sandboxes.NewPassword(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	return renderSandbox(r, login)
}

func dropSandbox(r *request) error {
	if _, err := r.gw.Sandboxes.Drop(r.ctx, r.who, r.path("id")); err != nil {
		return err
	}
	return r.redirect(sandboxPath(r))
}

func showSandboxSessions(r *request) error {
	box, err := r.gw.Sandboxes.Get(r.ctx, r.who, r.path("id"))
	sessions, sessionsErr := r.gw.Sandboxes.Sessions(r.ctx, r.who, r.path("id"), r.page())
	if err := cmp.Or(err, sessionsErr); err != nil {
		return err
	}
	return r.render("sandboxes/sessions", dict("Box", box, "Sessions", sessions))
}

func submitResult(r *request) error {
	var in sandbox.Submission
	if err := r.decode(&in); err != nil {
		return err
	}
	result, err := r.gw.Sandboxes.Submit(r.ctx, r.who, r.path("id"), in)
	if err != nil {
		return err
	}
	return r.done("/results/"+result.ID, "result.submitted")
}

func showResult(r *request) error {
	result, err := r.gw.Sandboxes.Result(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	return r.render("sandboxes/result", dict("Result", result))
}

// showResultRows is a page of its own, so that the activity log tells a look at the rows from one at the record.
func showResultRows(r *request) error {
	result, err := r.gw.Sandboxes.Result(r.ctx, r.who, r.path("id"))
	rows, rowsErr := r.gw.Sandboxes.Rows(r.ctx, r.who, r.path("id"), r.page())
	if err := cmp.Or(err, rowsErr); err != nil {
		return err
	}
	return r.render("sandboxes/result", dict("Result", result, "Rows", rows))
}

func stepResult(r *request) error {
	var in sandbox.Step
	if err := r.decode(&in); err != nil {
		return err
	}
	if _, err := r.gw.Sandboxes.Step(r.ctx, r.who, r.path("id"), in); err != nil {
		return err
	}
	return r.done("/results/"+r.path("id"), "result.decided")
}

func sendResult(r *request) error {
	file, err := r.gw.Sandboxes.Download(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	return r.send(server.File(file))
}

func showSandboxServers(r *request) error {
	servers, err := r.gw.Sandboxes.Servers(r.ctx, r.who, r.page())
	if err != nil {
		return err
	}
	return r.render("sandboxes/servers", servers)
}

func setSandboxServer(r *request) error {
	var in sandbox.Registration
	if err := r.decode(&in); err != nil {
		return err
	}
	in.Password = r.form.Get("password") // with its spaces
	if _, err := r.gw.Sandboxes.SetServer(r.ctx, r.who, r.value("environment"), in); err != nil {
		return err
	}
	return r.done("/sandbox-servers", "sandbox.server_saved")
}

func removeSandboxServer(r *request) error {
	if err := r.gw.Sandboxes.RemoveServer(r.ctx, r.who, r.path("id"), false); err != nil {
		return err
	}
	return r.done("/sandbox-servers", "sandbox.server_removed")
}
