package main

import (
	"cmp"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/audit"
)

func init() {
	parent := group("finding", "File and answer audit findings, which are on the ledger")

	list := paged(remote(parent, "list", "List findings, the latest change first", func(c *call) error {
		return c.list(c.path("/findings", "state"), "id", "state", "severity", "node", "agency", "due=deadline.due", "summary")
	}))
	list.Flags().String("state", "", "only open, answered, closed or withdrawn")
	remote(parent, "show ID", "Show a finding and its history", func(c *call) error { return answer(c, "GET", c.path("/findings/{}"), nil, c.printFinding) })

	file := remote(parent, "file SUMMARY", "File a finding; its summary goes on the chain", func(c *call) error {
		fields := c.fields("node", "agency", "record", "severity", "detail", "lost")
		fields["summary"] = c.args[0]
		return answer(c, "POST", "/findings", fields, c.printFinding)
	})
	file.Flags().String("node", "", "the node that must answer; this one by default")
	file.Flags().String("agency", "", "the `id` of the agency that must answer")
	file.Flags().String("record", "", "the key of the record that it is about, such as grant/310-4")
	file.Flags().String("severity", "medium", "low, medium or high")
	file.Flags().String("detail", "", "further `text`, which stays on this node")
	file.Flags().Bool("lost", false, "name the batches and parts of logs that this node lacks; closing the finding writes them off")

	for _, step := range rules.FindingSteps {
		cmd := remote(parent, step.Value+" ID [REMARK]", step.Label.EN+" a finding; the remark goes on the chain", func(c *call) error {
			fields := c.fields("detail")
			if fields["action"] = step.Value; len(c.args) > 1 {
				fields["remark"] = c.args[1]
			}
			return answer(c, "POST", c.path("/findings/{}/steps"), fields, c.printFinding)
		})
		cmd.Flags().String("detail", "", "further `text`, which stays on this node")
	}
}

func (c *call) printFinding(f audit.Finding) {
	c.say("%s  %s, %s, against %s  %s", f.ID, f.State, f.Severity, cmp.Or(f.Agency, f.Node), f.Record)
	c.say("%s", f.Summary)
	for _, key := range f.Lost {
		c.say("Lost  %s", key)
	}
	for _, step := range f.Steps {
		c.say("%s  %s by %s (%s)  %s", step.Time.Local().Format(time.DateTime), step.Action, cmp.Or(step.Actor.Name, step.Actor.Account), step.Actor.NodeName, step.Remark)
		if step.Detail != "" {
			c.say("    %s", step.Detail)
		}
	}
	if f.Deadline != nil {
		c.say("An answer is due by %s", f.Deadline.Due.Local().Format(time.DateTime))
	}
}
