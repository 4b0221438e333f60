package main

import (
	"errors"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/sandbox"
	"github.com/catalogchain/catalogchain/gateway/wait"
)

var (
	sandboxFields = []string{"grant", "entry=entry_name", "environment", "state", "expires=expires_at", "host", "port", "database", "user", "table",
		"rows", "delivery", "holder=holder_name", "failure=failure.message"}
	resultFields        = []string{"id", "grant", "state", "table", "purpose", "rows", "size", "file", "reason", "by=actor_name", "updated=updated_at"}
	sandboxServerFields = []string{"environment", "host", "port", "database", "saved=saved_at"}
)

func init() {
	box := group("sandbox", "Work on granted data in a database of the platform")

	paged(remote(box, "list", "List sandboxes", func(c *call) error {
		return c.list(c.path("/sandboxes"), "grant", "entry=entry_name", "consumer=consumer_name", "environment", "state", "rows", "expires=expires_at")
	}))
	remote(box, "show GRANT", "Show a grant's sandbox", func(c *call) error {
		return c.show("GET", c.path("/grants/{}/sandbox"), nil, sandboxFields...)
	})
	remote(box, "open GRANT", "Have a grant's sandbox made, and wait until it is loaded", openSandbox)
	remote(box, "password GRANT", "Get a new password; the old one and its sessions end", func(c *call) error {
		return c.show("POST", c.path("/grants/{}/sandbox/logins"), nil, "host", "port", "database", "user", "password", "expires=expires_at")
	})
	paged(remote(box, "sessions GRANT", "List who has connected", func(c *call) error {
		return c.list(c.path("/grants/{}/sandbox/sessions"), "started=started_at", "ended=ended_at", "address", "holder=holder_name", "process", "cut=failure.message")
	}))
	remote(box, "delete GRANT", "Delete a sandbox with all its tables; the grant stays", func(c *call) error {
		return c.show("DELETE", c.path("/grants/{}/sandbox"), nil, "grant", "state")
	})

	paged(remote(box, "servers", "List the servers that hold sandboxes", func(c *call) error {
		return c.list(c.path("/sandbox-servers"), sandboxServerFields...)
	}))
	register := remote(box, "register ENVIRONMENT", "Register the server for production or development; asks for the password", registerSandboxServer)
	register.Flags().String("host", "", "the server's name or address, as its certificate has it")
	register.Flags().Int("port", 0, "its port (default 5432)")
	register.Flags().String("database", "", "any that the user can connect to (default postgres)")
	register.Flags().String("user", "", "one with CREATEDB and CREATEROLE")
	register.Flags().String("ca", "", "a `FILE` of PEM certificates to verify the server by")
	remote(box, "forget ENVIRONMENT", "Forget a server that holds no sandbox", func(c *call) error {
		return c.show("DELETE", c.path("/sandbox-servers/{}", "lost"), nil)
	}).Flags().Bool("lost", false, "the server is gone for good: forget its sandboxes too")

	result := group("result", "Take results out of a sandbox, through review")

	remote(result, "submit GRANT TABLE", "Ask to take out a table of the schema work, as it is now", func(c *call) error {
		return c.show("POST", c.path("/grants/{}/results"), sandbox.Submission{Table: c.args[1], Purpose: c.flag("purpose")}, resultFields...)
	}).Flags().String("purpose", "", "what it holds and what it is for")
	paged(remote(result, "list GRANT", "List a sandbox's results", func(c *call) error {
		return c.list(c.path("/grants/{}/results"), "id", "state", "table", "rows", "updated=updated_at")
	}))
	remote(result, "show RESULT", "Show a result", func(c *call) error {
		return c.show("GET", c.path("/results/{}"), nil, resultFields...)
	})
	saving(remote(result, "download RESULT", "Save a result: as the provider's approver to review it, or as the consumer once it is released", func(c *call) error {
		return c.save("GET", c.path("/results/{}/file"), nil)
	}))
	for action, summary := range map[string]string{
		rules.ReleaseResult: "Let a result leave", rules.Refuse: "Refuse a result, with a reason", rules.Withdraw: "Withdraw a result from review",
	} {
		remote(result, action+" RESULT", summary, func(c *call) error {
			return c.show("POST", c.path("/results/{}/steps"), sandbox.Step{Action: action, Reason: c.flag("reason")}, resultFields...)
		}).Flags().String("reason", "", "why")
	}
}

func openSandbox(c *call) error {
	path := c.path("/grants/{}/sandbox")
	for method := "POST"; ; method = "GET" {
		var now struct {
			State   string
			Failure *struct{ Message string }
		}
		switch err := c.do(method, path, nil, &now); {
		case err != nil:
			return err
		case now.Failure != nil:
			return errors.New(now.Failure.Message)
		case now.State != sandbox.Loading:
			return c.show("GET", path, nil, sandboxFields...)
		}
		if !wait.For(c.Context(), 500*time.Millisecond) {
			return c.Context().Err()
		}
	}
}

func registerSandboxServer(c *call) error {
	in := c.fields("host", "port", "database", "user")
	if err := addDatabaseSecrets(c, in); err != nil {
		return err
	}
	return c.show("PUT", c.path("/sandbox-servers/{}"), in, sandboxServerFields...)
}
