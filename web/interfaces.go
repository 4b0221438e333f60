package web

import (
	"strings"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/interfaces"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/payload"
)

// spareParameters is how many empty rows the form offers for further parameters.
const spareParameters = 3

// The pages of the interfaces that agencies register, and of starting a task on one.
func init() {
	navigate(navItem{
		Section: sectionCollection, Order: 30, Label: "pulled.title", Icon: "globe", Path: "/interfaces",
		Roles: []access.Role{access.Cataloger, access.Approver, access.Reviewer, access.Auditor},
	})
	areaFunctions["interfacePath"] = func(*view) any { return interfacePath }
	get("/interfaces", func(r *request) error {
		found, err := r.gw.Interfaces.List(r.ctx, r.who, r.page())
		if err != nil {
			return err
		}
		return r.render("interfaces/list", found)
	})
	get("/interfaces/new", showInterfaceForm)
	post("/interfaces/new", registerInterface, showInterfaceForm)
	get("/interfaces/{id}", showRegistered)
	get("/interfaces/{id}/edit", showInterfaceForm)
	post("/interfaces/{id}/edit", registerInterface, showInterfaceForm)
	post("/interfaces/{id}/try", tryInterface, showRegistered)
	post("/interfaces/{id}/delete", func(r *request) error {
		if err := r.gw.Interfaces.Delete(r.ctx, r.who, r.path("id")); err != nil {
			return err
		}
		return r.done("/interfaces", "pulled.deleted")
	}, showRegistered)
	get("/tasks/new/interface", showNewPull)
	post("/tasks/new/interface", startPull, showNewPull)
}

func interfacePath(code string) string { return "/interfaces/" + strings.ReplaceAll(code, "/", "-") }

func showInterfaceForm(r *request) error {
	entries, err := collectable(r)
	if err != nil {
		return err
	}
	found := interfaces.Interface{Settings: interfaces.Settings{Format: payload.JSON, Paging: interfaces.ByPage, TimeUnit: payload.Microseconds}}
	if code := r.path("id"); code != "" {
		if found, err = r.gw.Interfaces.Get(r.ctx, r.who, code); err != nil {
			return err
		}
	}
	if err := r.fill(found.Settings); err != nil {
		return err
	}
	return r.render("interfaces/form", dict("Interface", found, "Entries", entries, "Rows", len(found.Parameters)+spareParameters,
		"Formats", interfaces.Formats, "Pagings", interfaces.Pagings, "Units", payload.Units))
}

func registerInterface(r *request) error {
	var in interfaces.Registration
	if err := r.decode(&in); err != nil {
		return err
	}
	code := r.path("id")
	if code == "" {
		code = r.value("entry")
	}
	saved, err := r.gw.Interfaces.Register(r.ctx, r.who, code, in)
	if err != nil {
		return err
	}
	return r.done(interfacePath(saved.Entry), "pulled.saved")
}

func showRegistered(r *request) error { return renderRegistered(r, nil) }

func renderRegistered(r *request, trial *interfaces.Trial) error {
	found, err := r.gw.Interfaces.Get(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	return r.render("interfaces/show", dict("Interface", found, "Trial", trial))
}

func tryInterface(r *request) error {
	params := map[string]string{}
	for field := range r.form {
		if name, ok := strings.CutPrefix(field, "given-"); ok && r.value(field) != "" {
			params[name] = r.value(field)
		}
	}
	trial, err := r.gw.Interfaces.Try(r.ctx, r.who, r.path("id"), params)
	if err != nil {
		return err
	}
	return renderRegistered(r, &trial)
}

func showNewPull(r *request) error {
	if err := r.who.Require(access.Cataloger); err != nil {
		return err
	}
	found, err := r.gw.Interfaces.List(r.ctx, r.who, page.Request{Limit: page.MaxLimit})
	if err != nil {
		return err
	}
	registered := []option{}
	for _, i := range found.Items {
		registered = append(registered, option{i.Entry, i.EntryName + " · " + i.Name})
	}
	return r.render("tasks/interface", dict("Interfaces", registered))
}

func startPull(r *request) error {
	var in interfaces.TaskRequest
	if err := r.decode(&in); err != nil {
		return err
	}
	task, err := r.gw.Interfaces.Start(r.ctx, r.who, in)
	if err != nil {
		return err
	}
	return r.done("/tasks/"+task.ID, "pulled.started")
}
