package web

import (
	"io"
	"slices"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/server"
	"github.com/catalogchain/catalogchain/gateway/tabular"
)

// The pages of collection: tasks, their uploads and each run's report.
func init() {
	navigate(navItem{
		Section: sectionCollection, Order: 10, Label: "task.tasks", Icon: "upload", Path: "/tasks",
		Roles: []access.Role{access.Cataloger, access.Approver, access.Reviewer, access.Auditor},
	})
	colorTags("task.state", map[string]string{collection.Open: "green", collection.Paused: "gold", collection.Suspended: "gold", collection.Outdated: "red"})
	colorTags("run.state", map[string]string{
		collection.Reading: "blue", collection.Recording: "blue", collection.Succeeded: "green", collection.Failed: "red",
	})
	get("/tasks", showTasks)
	get("/tasks/new", showNewTask)
	post("/tasks/new", startTask, showNewTask)
	get("/tasks/{id}", showTask)
	get("/tasks/{id}/batches", showTaskBatches)
	get("/tasks/{id}/columns", showTaskColumns)
	get("/tasks/{id}/template", sendTaskTemplate)
	post("/tasks/{id}/close", closeTask, showTask)
	post("/tasks/{id}/uploads", uploadToTask, showTask)
	get("/tasks/{id}/runs/{run}", showRun)
}

func showTasks(r *request) error {
	tasks, err := r.gw.Collection.Tasks(r.ctx, r.who, collection.TaskQuery{Entry: r.query("entry"), State: r.query("state"), Request: r.page()})
	if err != nil {
		return err
	}
	return r.render("tasks/list", dict("Tasks", tasks, "States", collection.TaskStates))
}

// collectable lists the latest entries that the caller may start a task on.
func collectable(r *request) (any, error) {
	if err := r.who.Require(access.Cataloger); err != nil {
		return nil, err
	}
	return ownEntries(r, rules.StatePublished, "")
}

func showNewTask(r *request) error {
	entries, err := collectable(r)
	if err != nil {
		return err
	}
	return r.render("tasks/new", dict("Entries", entries, "Modes", rules.Modes.Values()))
}

func startTask(r *request) error {
	task, err := r.gw.Collection.Start(r.ctx, r.who, collection.TaskRequest{Entry: r.value("entry"), Mode: r.value("mode")})
	if err != nil {
		return err
	}
	return r.done("/tasks/"+task.ID, "task.started")
}

// renderTask shows one tab of a task's page.
func renderTask(r *request, tab string, list any, err error) error {
	if err != nil {
		return err
	}
	task, err := r.gw.Collection.Task(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	if task.Fetching != nil {
		if err := r.fill(task.Fetching.Timing); err != nil {
			return err
		}
	}
	return r.render("tasks/"+tab, dict("Task", task, "List", list))
}

func showTask(r *request) error {
	runs, err := r.gw.Collection.Runs(r.ctx, r.who, r.path("id"), r.page())
	busy := slices.ContainsFunc(runs.Items, func(run collection.Run) bool { return !run.Finished() })
	return renderTask(r, "runs", dict("Runs", runs, "Busy", busy), err)
}

func showTaskBatches(r *request) error {
	batches, err := r.gw.Collection.Batches(r.ctx, r.who, r.path("id"), r.page())
	return renderTask(r, "batches", batches, err)
}

func showTaskColumns(r *request) error { return renderTask(r, "columns", nil, nil) }

func sendTaskTemplate(r *request) error {
	write := func(w io.Writer) error { return r.gw.Collection.Template(r.ctx, r.who, r.path("id"), w) }
	return r.send(server.File{Name: r.path("id") + ".xlsx", Type: tabular.XLSX.ContentType(), Write: write})
}

func closeTask(r *request) error {
	task, err := r.gw.Collection.Close(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	return r.done("/tasks/"+task.ID, "task.closed")
}

func uploadToTask(r *request) error {
	var options collection.Options
	if err := r.decode(&options); err != nil {
		return err
	}
	file, err := r.file()
	if err != nil {
		return err
	}
	run, err := r.gw.Collection.Upload(r.ctx, r.who, r.path("id"), file.Name, file, options)
	if err != nil {
		return err
	}
	return goToRun(r, run)
}

func goToRun(r *request, run collection.Run) error {
	// Most runs are done in a moment, and their first page can then be the result.
	if _, err := r.gw.Collection.Wait(r.ctx, r.who, run.ID, time.Second); err != nil {
		return err
	}
	return r.redirect("/tasks/" + run.Task + "/runs/" + run.ID)
}

func showRun(r *request) error {
	run, err := r.gw.Collection.Run(r.ctx, r.who, r.path("run"))
	if err != nil {
		return err
	}
	task, err := r.gw.Collection.Task(r.ctx, r.who, run.Task)
	if err != nil {
		return err
	}
	step := map[string]int{collection.Queued: 1, collection.Reading: 1, collection.Recording: 2, collection.Succeeded: 3}[run.State]
	return r.render("tasks/run", dict("Task", task, "Run", &run, "Step", step, "MaxProblems", collection.MaxProblems))
}
