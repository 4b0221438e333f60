package main

import (
	"cmp"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/gateway/monitor"
)

func init() {
	parent := group("alert", "See what is wrong, assign it, and close it with what was done")
	list := paged(remote(parent, "list", "List alerts: the open ones first, then the latest", func(c *call) error {
		return c.list(c.path("/alerts", "state", "kind", "severity", "about", "firing", "mine"),
			"id", "kind", "severity", "firing", "state", "assignee=assignee_name", "changed=changed_at", textColumn())
	})).Flags()
	list.String("state", "", "only open, unassigned, assigned or closed")
	list.String("kind", "", "only this kind, such as unauthorised")
	list.String("severity", "", "only critical or warning")
	list.String("about", "", "only about this `thing`, such as grant/310-4")
	list.Bool("firing", false, "only trouble that lasts")
	list.Bool("mine", false, "only what is assigned to you")
	remote(parent, "show ID", "Show an alert, its causes and what was done", func(c *call) error {
		return answer(c, "GET", c.path("/alerts/{}"), nil, c.printAlert)
	})
	step := func(c *call, fields map[string]any) error {
		return answer(c, "POST", c.path("/alerts/{}/steps"), fields, c.printAlert)
	}
	assign := remote(parent, "assign ID", "Assign an alert", func(c *call) error {
		return step(c, map[string]any{"action": alerts.Assign, "assignee": c.flag("to"), "remark": c.flag("remark")})
	}).Flags()
	assign.String("to", "", "an account's user `name` or id (default: yourself)")
	assign.String("remark", "", "what that person should know")
	remote(parent, "note ID TEXT", "Add a note to an alert", func(c *call) error {
		return step(c, map[string]any{"action": alerts.Note, "remark": c.args[1]})
	})
	remote(parent, "close ID WHAT-WAS-DONE", "Close an alert", func(c *call) error {
		return step(c, map[string]any{"action": alerts.Close, "remark": c.args[1]})
	})

	watch := group("monitor", "See how the node is doing, and set when it raises alerts")
	remote(watch, "status", "Try each part of the node, and show its certificates", func(c *call) error {
		return answer(c, "GET", "/monitor", nil, func(s struct {
			Gateway             string
			Height              uint64
			Disk                struct{ Free, Size uint64 }
			Parts, Certificates []any
		},
		) {
			c.say("%s has %d blocks, and %d of %d MB of disk free", s.Gateway, s.Height, s.Disk.Free>>20, s.Disk.Size>>20)
			c.table(s.Parts, "part=name", "up", "since", "problem")
			c.table(s.Certificates, "certificate=use", "expires=expires_at")
		})
	})
	remote(watch, "check", "Run every watcher now", func(c *call) error { return c.show("POST", "/monitor/checks", nil) })
	saving(remote(watch, "metrics", "Save the metrics as Prometheus gets them", func(c *call) error {
		if !c.Flags().Changed("output") {
			_ = c.Flags().Set("output", "-") // any text will do for this flag
		}
		return c.save("GET", "/metrics", nil)
	}))

	var names, flags []string
	thresholds := remote(watch, "thresholds", "Show the thresholds of alerts or, as the security administrator, change them", func(c *call) error {
		if given := c.fields(flags...); len(given) > 0 {
			return c.show("PATCH", "/monitor/thresholds", given, names...)
		}
		return c.show("GET", "/monitor/thresholds", nil, names...)
	})
	for _, t := range monitor.AllThresholds {
		flag := strings.ReplaceAll(t.Name, "_", "-")
		names, flags = append(names, t.Name), append(flags, flag)
		thresholds.Flags().Uint64(flag, 0, t.Meaning.EN)
	}
}

func (c *call) printAlert(a alerts.Case) {
	language, lasts := client.FromEnvironment().Language, map[bool]string{true: "firing", false: "passed"}
	c.say("%s  %s about %s: %s, %s, %s %s", a.ID, a.Kind, a.About, a.Severity, lasts[a.Firing], a.State, a.AssigneeName)
	for _, d := range a.Details {
		c.say("%s  %s  %s", d.Time.Local().Format(time.DateTime), lasts[d.Firing], d.Text.In(language))
	}
	for _, s := range a.Steps {
		c.say("%s  %s by %s  %s", s.Time.Local().Format(time.DateTime), strings.TrimSpace(s.Action+" "+s.Assignee), cmp.Or(s.By, "the node"), s.Remark)
	}
}
