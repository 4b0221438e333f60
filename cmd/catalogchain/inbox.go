package main

import (
	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/proto/fault"
)

func init() {
	inbox := group("inbox", "Read the notices for you and your agency")
	paged(remote(inbox, "list", "List notices, newest first", func(c *call) error {
		text := fault.Text{EN: "text=text.en", ZH: "text=text.zh"}.In(client.FromEnvironment().Language)
		return c.list(c.path("/notices", "unread"), "id", "time", "read", "entry", text)
	})).Flags().Bool("unread", false, "only what you have not read")
	remote(inbox, "read [ID]", "Mark a notice as read, or all of them", func(c *call) error {
		if len(c.args) == 0 {
			return c.show("POST", "/notices/read", nil)
		}
		return c.show("POST", c.path("/notices/{}/read"), nil)
	})
}
