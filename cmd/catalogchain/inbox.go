package main

import (
	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// textColumn is a notice's or a task's text in the user's language.
func textColumn() string { return wordsColumn("text") }

// wordsColumn is a field that comes in both languages, in the user's.
func wordsColumn(field string) string {
	return field + "=" + field + fault.Text{EN: ".en", ZH: ".zh"}.In(client.FromEnvironment().Language)
}

func init() {
	inbox := group("inbox", "Read the notices for you and your agency, and what waits for you")
	paged(remote(inbox, "list", "List notices, newest first", func(c *call) error {
		return c.list(c.path("/notices", "unread"), "id", "time", "read", "entry", textColumn())
	})).Flags().Bool("unread", false, "only what you have not read")
	remote(inbox, "read [ID]", "Mark a notice as read, or all of them", func(c *call) error {
		if len(c.args) == 0 {
			return c.show("POST", "/notices/read", nil)
		}
		return c.show("POST", c.path("/notices/{}/read"), nil)
	})

	todo := paged(remote(inbox, "todo", "List what waits for you, the earliest deadline first", func(c *call) error {
		return c.list(c.path("/todos", "kind", "overdue", "node"), "id", "kind", "due", "days_left", "overdue", "provisional", "link", textColumn())
	}))
	todo.Flags().String("kind", "", "only this kind, such as entry.sign or grant.reply")
	todo.Flags().Bool("overdue", false, "only what is past its deadline")
	todo.Flags().Bool("node", false, "everyone's on this node, for a reviewer or an auditor")
	remote(inbox, "done ID", "Mark as done a to-do that no step ends", func(c *call) error { return c.show("POST", c.path("/todos/{}/done"), nil) })
	remote(inbox, "extend ID", "As a reviewer, give such a to-do its one extension", func(c *call) error {
		return c.show("POST", c.path("/todos/{}/extend"), nil, "id", "due", "days")
	})

	webhook := group("webhook", "Have your notices and new to-dos posted to another system")
	remote(webhook, "set URL", "Set your webhook, and print its new secret once", func(c *call) error {
		return c.show("PUT", "/me/webhook", map[string]string{"url": c.args[0]}, "url", "secret")
	})
	remote(webhook, "show", "Show your webhook and how its last call went", func(c *call) error {
		return c.show("GET", "/me/webhook", nil, "url", "last call=tried_at", "failure=failure.message")
	})
	remote(webhook, "test", "Call your webhook once", func(c *call) error { return c.show("POST", "/me/webhook/test", nil) })
	remote(webhook, "delete", "Remove your webhook", func(c *call) error { return c.show("DELETE", "/me/webhook", nil) })
}
