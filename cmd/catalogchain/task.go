package main

import (
	"errors"
	"fmt"
	"net/url"
	"os"

	"golang.org/x/term"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/api"
	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/gateway/collection"
)

var taskFields = []string{"id", "entry", "name=entry_name", "agency=agency_name", "mode", "state", "last_batch"}

func init() {
	tasks := group("task", "Collect an entry's data into the lake")

	start := remote(tasks, "start CODE", "Start a task on a published data entry", func(c *call) error {
		return c.show("POST", "/tasks", collection.TaskRequest{Entry: c.args[0], Mode: c.flag("mode")}, taskFields...)
	})
	start.Flags().String("mode", "", "what each upload does to the data: replace, merge (by key) or append")

	list := paged(remote(tasks, "list", "List tasks", func(c *call) error {
		return c.list(c.path("/tasks", "entry", "state"), taskFields...)
	}))
	list.Flags().String("entry", "", "only those of the entry with this `CODE`")
	list.Flags().String("state", "", "open, paused, suspended, outdated or closed")

	remote(tasks, "show TASK", "Show a task and the columns that it expects", showTask)
	remote(tasks, "close TASK", "Close a task; its batches stay", func(c *call) error {
		return c.show("POST", c.path("/tasks/{}/close"), nil, taskFields...)
	})
	saving(remote(tasks, "template TASK", "Save an empty workbook with the task's columns", func(c *call) error {
		return c.save("GET", c.path("/tasks/{}/template"), nil)
	}))

	uploading := remote(tasks, "upload TASK FILE", "Collect a table's file, or a ZIP of one with its attachments, and wait until it is on the ledger", uploadToTask)
	upload := uploading.Flags()
	readingFlags(upload)
	upload.String("attachments", "", "the `FOLDER` that the rows' jhpt_file_path starts from")
	upload.Uint64("declared", 0, "the number of rows; a file with another is refused")
	upload.String("checksum", "", "of the file, as sha256:HEX, sm3:HEX or md5:HEX")
	upload.Bool("set-aside", false, "collect the good rows and set the others aside, instead of refusing the file")
	upload.Bool("no-wait", false, "return as soon as the run is queued")
	uploading.MarkFlagsMutuallyExclusive("attachments", "checksum")

	remote(tasks, "run RUN", "Wait for a run and show its report", func(c *call) error {
		return awaitRun(c, c.args[0])
	})
	paged(remote(tasks, "runs TASK", "List a task's runs", func(c *call) error {
		return c.list(c.path("/tasks/{}/runs"), "id", "started=started_at", "file=input.name", "trigger=input.trigger", "state", "rows", "rate", "percent", "batch=batch.number", "failure=failure.message")
	}))
	paged(remote(tasks, "batches TASK", "List a task's batches on the ledger", func(c *call) error {
		return c.list(c.path("/tasks/{}/batches"), "number", "recorded=recorded_at", "version", "received", "set_aside", "result=reconciliation.result", "withdrawn", "encrypted", "place.block", "row_root")
	}))
}

func showTask(c *call) error {
	return answer(c, "GET", c.path("/tasks/{}"), nil, func(task map[string]any) {
		c.table([]any{task}, taskFields...)
		if fetching := task["fetching"]; fetching != nil {
			c.say("")
			place := []string{"table=settings.table", "method=settings.method"}
			if task["source"] == rules.SourceFile {
				place = []string{"folder=settings.folder", "convention=settings.convention"}
			}
			c.table([]any{fetching}, append(place, "schedule", "next=next_at", "failures", "firing_alerts")...)
		}
		if items, ok := task["items"].([]any); ok {
			c.say("")
			c.table(items, "column=name", "field", "type", "length", "scale", "key", "required", "code_list")
		}
	})
}

func uploadToTask(c *call) error {
	path := c.path("/tasks/{}/uploads", append([]string{"set-aside", "declared", "checksum"}, readingFlagNames...)...)
	if root := c.flag("attachments"); root != "" {
		scratch, err := os.MkdirTemp("", "catalogchain-")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(scratch) }() // the system clears what stays
		if c.args[1], err = packBundle(scratch, c.args[1], root); err != nil {
			return err
		}
	}
	if c.flag("no-wait") == "true" {
		return c.show("POST", path, client.File(c.args[1]), "run=id", "state")
	}
	var run api.RunReport
	if err := c.do("POST", path, client.File(c.args[1]), &run); err != nil {
		return err
	}
	return awaitRun(c, run.ID)
}

// awaitRun prints a run's report once it has one, and fails if the run did.
func awaitRun(c *call, id string) error {
	var run api.RunReport
	for progress := term.IsTerminal(int(os.Stderr.Fd())); !run.Finished(); {
		if err := c.do("GET", "/runs/"+url.PathEscape(id)+"?wait=1", nil, &run); err != nil {
			if run.ID == "" {
				return err
			}
			return fmt.Errorf("%w; the run goes on, see: catalogchain task run %s", err, id)
		}
		if progress {
			c.PrintErr("\r\x1b[K")
		}
		if progress && !run.Finished() {
			c.PrintErrf("%s: %d rows, %d%%, %d rows/s", run.State, run.Rows, run.Percent, run.Rate)
		}
	}
	if err := c.print(run, func() { printRun(c, run) }); err != nil {
		return err
	}
	switch {
	case run.Failure != nil:
		return errors.New(placed(run.Failure))
	case run.Mismatched > 0:
		return fmt.Errorf("periods that do not reconcile: %d; see: catalogchain task reconciliations %s", run.Mismatched, run.Task)
	case run.Different > 0 && !run.Input.Deep:
		return fmt.Errorf("keys whose rows differ between the source and the lake: %d", run.Different)
	}
	return nil
}

func printRun(c *call, run api.RunReport) {
	for _, note := range run.Notes {
		c.say("Note: %s", note)
	}
	for _, problem := range run.Problems {
		c.say("%s", placed(problem))
	}
	if more := run.BadRows - int64(len(run.Problems)); more > 0 {
		c.say("... and more; only the first %d problems are listed", len(run.Problems))
	}
	for _, difference := range run.Differences {
		c.say("%s: %s", difference.Kind, difference.Key)
	}
	if run.Input.Trigger != "" {
		if run.Cleaned+run.Left > 0 {
			c.say("Deleted from the front machine: %d. Left there, as not what was collected: %d.", run.Cleaned, run.Left)
		}
		c.say("Rows read: %d, at %d a second. Batches: %d. Set aside: %d. Late: %d. Different: %d.", run.Rows, run.Rate, run.Batches, run.BadRows, run.Late, run.Different)
	}
	if batch := run.Batch; batch != nil {
		c.say("Batch %d of %s is on the ledger, in block %d: %d rows received.", batch.Number, run.Entry, batch.Place.Block, batch.Received)
		if batch.SetAside > 0 {
			c.say("%d of them are set aside; see: catalogchain quality report %s %d", batch.SetAside, run.Entry, batch.Number)
		}
		if run.Repeated > 0 {
			c.say("%d of them repeat the key of an earlier row; the later row wins.", run.Repeated)
		}
		c.say("Row root %s", batch.RowRoot)
	}
}

func placed(problem *api.Problem) string {
	if problem.Field == "" {
		return problem.Message
	}
	return problem.Field + ": " + problem.Message
}
