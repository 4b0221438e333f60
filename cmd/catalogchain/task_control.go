package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/catalogchain/catalogchain/gateway/api"
	"github.com/catalogchain/catalogchain/gateway/collection"
)

func init() {
	tasks := group("task", "Collect an entry's data into the lake")

	for verb, summary := range map[string]string{"pause": "Stop a task until it is resumed", "resume": "Let a paused task go on"} {
		remote(tasks, verb+" TASK", summary, func(c *call) error { return c.show("POST", c.path("/tasks/{}/"+verb), nil, taskFields...) })
	}
	schedule := remote(tasks, "schedule TASK [SCHEDULE]", "Change when a task runs; with no schedule, only when asked", func(c *call) error {
		body := c.fields("silence-minutes")
		body["schedule"] = strings.Join(c.args[1:], "")
		return c.show("PUT", c.path("/tasks/{}/schedule"), body, "id", "schedule=fetching.schedule", "next=fetching.next_at")
	})
	schedule.Flags().Int("silence-minutes", 0, silenceUsage)

	trigger(tasks, "collect", collection.Manual, "Collect what is new in a task's source now, and recount its closed periods")
	trigger(tasks, "check", collection.Check, "Compare a task's source with the lake, and list the keys that differ")
	trigger(tasks, "compact", collection.Compact, "Put an entry's current data into one batch")
	repair := trigger(tasks, "repair", collection.Repair, "Collect a task's mismatched periods again").Flags()
	repair.String("period", "", "also this period, as task reconciliations names it")
	repair.Bool("deep", false, "also take over every row that task check would list")

	withdraw := remote(tasks, "withdraw TASK BATCH", "Take a mistaken batch out of the entry's data", func(c *call) error {
		number, err := strconv.ParseUint(c.args[1], 10, 64)
		if err != nil {
			return fmt.Errorf("%q is not a batch's number; see: catalogchain task batches %s", c.args[1], c.args[0])
		}
		return c.show("POST", c.path("/tasks/{}/withdrawals"), collection.Withdrawal{Batch: number, Reason: c.flag("reason")}, "batch=number", "withdrawn", "block=place.block")
	})
	withdraw.Flags().String("reason", "", "why (required)")

	paged(remote(tasks, "reconciliations TASK", "List what was declared, read and held for each period", func(c *call) error {
		return c.list(c.path("/tasks/{}/reconciliations"), "time", "period", "declared", "read", "held", "result", "batch", "anchor")
	}))
	paged(remote(tasks, "alerts TASK", "List a task's alerts", func(c *call) error {
		return c.list(c.path("/tasks/{}/alerts"), "id", "changed=changed_at", "kind", "firing", "state", textColumn())
	}))
	remote(tasks, "anchor ID", "Check the reports of no rows under an anchor against the ledger", func(c *call) error {
		return c.show("GET", c.path("/anchors/{}"), nil, "id", "count", "root", "holds")
	})
}

const silenceUsage = "how long the provider may go without a report (default: a little over the entry's update cycle)"

// trigger adds a command that queues a run and waits for it.
func trigger(parent *cobra.Command, verb, kind, summary string) *cobra.Command {
	cmd := remote(parent, verb+" TASK", summary, func(c *call) error {
		order := c.fields("period", "deep")
		order["trigger"] = kind
		if c.flag("no-wait") == "true" {
			return c.show("POST", c.path("/tasks/{}/runs"), order, "run=id", "state")
		}
		var run api.RunReport
		if err := c.do("POST", c.path("/tasks/{}/runs"), order, &run); err != nil {
			return err
		}
		return awaitRun(c, run.ID)
	})
	cmd.Flags().Bool("no-wait", false, "return as soon as the run is queued")
	return cmd
}
