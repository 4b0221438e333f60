package main

import (
	_ "embed"
	"io"
	"net/url"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

//go:embed catalogchain.yaml
var sampleConfig string

func init() {
	s := newServing()
	check := &cobra.Command{
		Use: "check", Short: "Check the settings as serve would read them, and show where each comes from", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := s.agree(cmd.Flags()); err != nil {
				return err
			}
			rows := [][]string{{"SETTING", "VALUE", "FROM"}}
			allSettings().VisitAll(func(setting *pflag.Flag) {
				if flag := cmd.Flags().Lookup(setting.Name); flag.Changed {
					rows = append(rows, []string{flag.Name, shownValue(flag), origin(flag)})
				}
			})
			printTable(cmd.OutOrStdout(), rows)
			return nil
		},
	}
	s.flags(check.Flags())
	configurable(check)
	group("config", "The settings of a server").AddCommand(check, &cobra.Command{
		Use: "sample", Short: "Print a config file that explains every setting", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := io.WriteString(cmd.OutOrStdout(), sampleConfig)
			return err
		},
	})
}

func shownValue(flag *pflag.Flag) string {
	if annotated(flag, isSecret) {
		return "(secret)"
	}
	if address, err := url.Parse(flag.Value.String()); err == nil && address.User != nil {
		return address.Redacted()
	}
	return flag.Value.String()
}
