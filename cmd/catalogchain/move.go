package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/time/rate"

	"github.com/catalogchain/catalogchain/gateway"
)

func init() {
	move := group("move", "Move a node's database to PostgreSQL, or its lake to an object store")
	moveCommand(move, &cobra.Command{
		Use: "database", Short: "Move a stopped node from SQLite to the PostgreSQL database of its settings",
		Long: "Copy every table and unfinished job into a new database, and read every row back. Nothing is kept there\n" +
			"unless all of it arrived. The node then starts only with that database. The SQLite file is left as it is.",
	}, moveDatabase)
	moveCommand(move, &cobra.Command{
		Use: "lake", Short: "Move a stopped node's lake from its disk to the object store of its settings",
		Long: "Copy every file as it is stored, and read every byte back. Run again, it copies only what differs.\n" +
			"The node then starts only with that lake. The files on the disk are left as they are.",
	}, moveLake).Flags().Bool("ahead", false, "only copy, while the node still runs on its disk")

	paged(remote(group("node", ""), "gateways", "List this node's gateways that are running", func(c *call) error {
		return c.list(c.path("/gateways"), "name", "id", "works", "started", "self")
	}))
}

func moveCommand(parent, cmd *cobra.Command, run func(*cobra.Command, *serving) (result any, text string, err error)) *cobra.Command {
	s := newServing()
	s.storeFlags(cmd.Flags())
	configurable(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print what was moved as JSON")
	cmd.Args, cmd.RunE = cobra.NoArgs, func(cmd *cobra.Command, _ []string) error {
		result, text, err := run(cmd, s)
		if err != nil {
			return err
		} else if *asJSON {
			return printJSON(cmd.OutOrStdout(), result)
		}
		return printLines(cmd.OutOrStdout(), text)
	}
	parent.AddCommand(cmd)
	return cmd
}

func moveDatabase(cmd *cobra.Command, s *serving) (any, string, error) {
	if s.stores.Database == "" {
		return nil, "", errors.New("name the new database with the setting database, as for serve")
	}
	tables, err := s.stores.MoveDatabase(cmd.Context(), s.dir)
	var rows int64
	for _, table := range tables {
		rows += table.Rows
	}
	return map[string]any{"rows": rows, "tables": tables}, fmt.Sprintf(
		"Moved and read back %d rows of %d tables. Once the node runs well, delete %s and its -wal and -shm files.", rows, len(tables), databaseIn(s.dir)), err
}

func moveLake(cmd *cobra.Command, s *serving) (any, string, error) {
	if s.stores.Lake.URL == "" {
		return nil, "", errors.New("name the new lake with the setting lake, as for serve")
	}
	ahead, _ := cmd.Flags().GetBool("ahead") // defined above
	slowly := rate.Sometimes{Interval: 5 * time.Second}
	slowly.Do(func() {}) // a short run says nothing
	moved, err := s.stores.MoveLake(cmd.Context(), s.dir, ahead, func(m gateway.MovedLake) {
		slowly.Do(func() { cmd.PrintErrf("So far %d files, %d MB\n", m.Files, m.Bytes>>20) })
	})
	text := fmt.Sprintf("The store has %d files of %d bytes, all read back; %d were there already, and %d that have gone since were deleted.\n",
		moved.Files, moved.Bytes, moved.Kept, moved.Dropped)
	if ahead {
		return moved, text + "The node is still on its disk. Stop it, and run this again without --ahead.", err
	}
	return moved, text + "Once verify passes, delete the folders lake and staging in " + s.dir + ": erasures no longer reach them.", err
}
