package main

import (
	"maps"
	"os"

	"github.com/spf13/cobra"
)

var (
	sourceFields = []string{"id", "name", "agency", "kind", "host", "port", "database", "schema", "tls", "schedule",
		"read=read_at", "tables", "linked", "drifted", "failure=failure.message"}
	sourceSettings = []string{"name", "kind", "host", "port", "database", "schema", "tls", "ca", "schedule"}
	hostFields     = []string{"id", "network", "port", "added_by", "note"}
)

func init() {
	source := group("source", "Keep agencies' databases, and the hosts they may be on")

	paged(remote(source, "list", "List sources", func(c *call) error {
		return c.list(c.path("/sources"), "id", "name", "agency", "host", "tables", "linked", "drifted", "failure=failure.message")
	}))
	remote(source, "show SOURCE", "Show a source", func(c *call) error {
		return c.show("GET", c.path("/sources/{}"), nil, sourceFields...)
	})
	add := sourceFlags(remote(source, "add NAME", "Add a database; asks for its password", func(c *call) error {
		return saveSource(c, "POST", "/sources", map[string]any{"name": c.args[0]})
	}))
	add.Flags().String("agency", "", "the id or name of the agency that a reviewer adds it for")
	add.Example = "  catalogchain source add 前置库 --kind postgresql --host 10.20.0.5 --database front --user probe --ca ca.pem"
	sourceFlags(remote(source, "update SOURCE", "Change a source; with --user, its credentials too", func(c *call) error {
		var now map[string]any
		if err := c.do("GET", c.path("/sources/{}"), nil, &now); err != nil {
			return err
		}
		kept := map[string]any{}
		for _, name := range sourceSettings {
			if value, ok := now[name]; ok {
				kept[name] = value
			}
		}
		return saveSource(c, "PUT", c.path("/sources/{}"), kept)
	})).Flags().String("name", "", "the new name")
	remote(source, "delete SOURCE", "Forget a source and its credentials; its entries stay", func(c *call) error {
		return c.show("DELETE", c.path("/sources/{}"), nil)
	})

	paged(remote(source, "hosts", "List the addresses that sources may have", func(c *call) error {
		return c.list(c.path("/allowed-hosts"), hostFields...)
	}))
	allow := remote(source, "allow NETWORK", "Allow an address, or a network such as 10.20.0.0/16", func(c *call) error {
		rule := c.fields("port", "note")
		rule["network"] = c.args[0]
		return c.show("POST", "/allowed-hosts", rule, hostFields...)
	})
	allow.Flags().Int("port", 0, "only this port")
	allow.Flags().String("note", "", "whose it is")
	remote(source, "disallow ID", "Take a rule off the allow-list", func(c *call) error {
		return c.show("DELETE", c.path("/allowed-hosts/{}"), nil)
	})
}

func sourceFlags(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().String("schedule", "", "how often to look for drift: hourly, daily, weekly or off (default daily)")
	return databaseFlags(cmd)
}

func databaseFlags(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().String("kind", "", "postgresql, or mysql for MySQL and MariaDB")
	cmd.Flags().String("host", "", "the server's name or address")
	cmd.Flags().Int("port", 0, "its port (default 5432 or 3306)")
	cmd.Flags().String("database", "", "the database's name")
	cmd.Flags().String("schema", "", "PostgreSQL's schema (default public)")
	cmd.Flags().String("user", "", "the database user; the password is asked for, or read from standard input")
	cmd.Flags().String("tls", "", "verify, encrypt or none (default verify)")
	cmd.Flags().String("ca", "", "a `FILE` of PEM certificates to verify the server by")
	return cmd
}

func saveSource(c *call, method, path string, setup map[string]any) error {
	maps.Copy(setup, c.fields(append([]string{"agency", "user"}, sourceSettings...)...))
	if err := addDatabaseSecrets(c, setup); err != nil {
		return err
	}
	return c.show(method, path, setup, sourceFields...)
}

// addDatabaseSecrets adds what no flag holds itself: the certificates of --ca, and the password of --user.
func addDatabaseSecrets(c *call, setup map[string]any) (err error) {
	if file := c.flag("ca"); file != "" {
		certificates, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		setup["ca"] = string(certificates)
	}
	if c.flag("user") != "" {
		setup["password"], err = newPrompt(c).password("Database password")
	}
	return err
}
