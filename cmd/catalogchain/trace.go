package main

import (
	"errors"

	"github.com/catalogchain/catalogchain/gateway/api"
	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/gateway/tracing"
)

func init() {
	trace := remote(root, "trace FILE", "Find the grant under which a file's data was delivered, by its watermarks", func(c *call) error {
		var found api.Trace
		if err := c.do("POST", c.path("/traces", "encoding", "separator"), client.File(c.args[0]), &found); err != nil {
			return err
		}
		if err := c.print(found, func() { sayTrace(c, found) }); err != nil || len(found.Matches) > 0 {
			return err
		}
		return errors.New("no watermark of a grant that you may see was found")
	})
	trace.Long = "Find the grant under which a file's data was delivered, by its watermarks. For a table, trace any export of it.\n" +
		"The node reads the file and does not keep it. The exit status is 1 if no grant is named."
	trace.Flags().String("encoding", "", "a text file's encoding, such as gbk")
	trace.Flags().String("separator", "", `a text file's separator: one character, or "tab"`)
}

func sayTrace(c *call, t api.Trace) {
	for _, m := range t.Matches {
		c.say("Grant %s: %s, from %s to %s.", m.Grant, m.EntryName, m.ProviderName, m.ConsumerName)
		if m.Mark == tracing.Declared {
			c.say("  Its watermark column's value, %d times. Deliveries with it: %d, the first %s.", m.Count, m.Deliveries, m.FirstDelivery)
		} else {
			c.say("  Its hidden mark, in %d of %d values of column %s. Odds of that by chance: at most %.0e.", m.Agree, m.Values, m.Column, m.Odds)
		}
	}
	if t.Others > 0 {
		c.say("Marks of grants that you may not see: %d. An auditor can name them.", t.Others)
	}
	if t.False > 0 {
		c.say("Values that look like a mark, and that no delivery had: %d.", t.False)
	}
	if t.Cut {
		c.say("The file has too many different marks for all to be checked; trace it in parts.")
	}
	if t.Failure != nil {
		c.say("The file could not be read to its end as a table, so a hidden mark may have been missed: %s", t.Failure.Message)
	}
	c.say("Lines read: %d. Grants whose hidden mark was looked for: %d.", t.Rows, t.Tried)
}
