package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/activity"
)

func init() {
	const usage = "recover [USERNAME]"
	cmd := &cobra.Command{
		Use: usage, Short: "Print a link for a system or security administrator, from the data folder alone", Args: argumentsOf(usage),
		Long: "Enable, unlock and reset an administrator, and print the link for a new password and authenticator.\n" +
			"With no username, the link makes a new administrator. No token is needed, and the server may be running.",
	}
	s := newServing()
	s.storeFlags(cmd.Flags())
	role := cmd.Flags().String("role", string(access.SysAdmin), "of a new administrator: sysadmin or secadmin")
	configurable(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if _, err := os.Stat(databaseIn(s.dir)); err != nil && s.stores.Database == "" {
			return fmt.Errorf("%s is not a node's data folder: %w", s.dir, err)
		}
		db, err := s.stores.OpenDatabase(cmd.Context(), s.dir)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, db.Close()) }()
		if err := activity.Leave(cmd.Context(), db, "account recover", cmp.Or(strings.Join(args, ""), *role)); err != nil {
			return err
		}
		// An administrator belongs to no agency, so none is ever looked up.
		var link accounts.Invitation
		if people := accounts.New(db, nil); strings.Join(args, "") == "" {
			link, err = people.Appoint(cmd.Context(), access.Role(*role))
		} else {
			link, err = people.Recover(cmd.Context(), args[0])
		}
		if err != nil {
			return err
		}
		cmd.PrintErrf("Open this path at the server's address, or give it to `catalogchain account accept`, within %.0f hours:\n", accounts.LinkLife.Hours())
		return printLines(cmd.OutOrStdout(), link.URL)
	}
	group("account", "").AddCommand(cmd)
}
