package web

import (
	"cmp"
	"io"

	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/server"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// The pages that steer a task and show how its data reconciles.
func init() {
	colorTags("task.difference", map[string]string{"missing": "red", "changed": "gold", "extra": "purple"})
	get("/tasks/{id}/reconciliations", func(r *request) error {
		periods, err := r.gw.Collection.Periods(r.ctx, r.who, r.path("id"), r.page())
		return renderTask(r, "reconciliations", periods, err)
	})
	get("/tasks/{id}/alerts", func(r *request) error {
		alerts, err := r.gw.Collection.Alerts(r.ctx, r.who, r.path("id"), r.page())
		return renderTask(r, "alerts", alerts, err)
	})
	get("/tasks/{id}/data", showTaskData)
	post("/tasks/{id}/export", exportTaskData, showTaskData)
	post("/tasks/{id}/pause", pauseTask, showTask)
	post("/tasks/{id}/schedule", rescheduleTask, showTask)
	post("/tasks/{id}/runs", triggerTask, showTask)
	post("/tasks/{id}/withdraw", withdrawBatch, showTaskBatches)
}

func pauseTask(r *request) error {
	change, done := r.gw.Collection.Pause, "task.paused"
	if r.value("action") == "resume" {
		change, done = r.gw.Collection.Resume, "task.resumed"
	}
	task, err := change(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	return r.done("/tasks/"+task.ID, done)
}

func rescheduleTask(r *request) error {
	var timing collection.Timing
	if err := r.decode(&timing); err != nil {
		return err
	}
	task, err := r.gw.Collection.Reschedule(r.ctx, r.who, r.path("id"), timing)
	if err != nil {
		return err
	}
	return r.done("/tasks/"+task.ID, "task.rescheduled")
}

func triggerTask(r *request) error {
	var order collection.Order
	if err := r.decode(&order); err != nil {
		return err
	}
	run, err := r.gw.Collection.Trigger(r.ctx, r.who, r.path("id"), order)
	if err != nil {
		return err
	}
	return goToRun(r, run)
}

func withdrawBatch(r *request) error {
	var in collection.Withdrawal
	if err := r.decode(&in); err != nil {
		return err
	}
	batch, err := r.gw.Collection.Withdraw(r.ctx, r.who, r.path("id"), in)
	if err != nil {
		return err
	}
	return r.done("/tasks/"+r.path("id")+"/batches", "task.batch_withdrawn", "Batch", batch.Number)
}

func showTaskData(r *request) error {
	task, err := r.gw.Collection.Task(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	preview, err := r.gw.Collection.Preview(r.ctx, r.who, task.Entry, uint64(max(r.number("batch"), 0)), r.page())
	var why *fault.Error
	if collection.ErrSensitive.Is(err) || collection.ErrNoData.Is(err) || fault.ErrNotFound.Is(err) {
		why, err = fault.From(err), nil
	}
	return renderTask(r, "data", dict("Preview", preview, "Why", why), err)
}

func exportTaskData(r *request) error {
	var in collection.ExportRequest
	task, err := r.gw.Collection.Task(r.ctx, r.who, r.path("id"))
	if err := cmp.Or(err, r.decode(&in)); err != nil {
		return err
	}
	write := func(w io.Writer) error { return r.gw.Collection.Export(r.ctx, r.who, task.Entry, in, w) }
	return r.send(server.File{Name: task.EntryName + ".parquet", Type: collection.ExportType, Write: write})
}
