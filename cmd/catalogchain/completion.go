package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// addCompletions has the shell offer files and folders where a command's help asks for one, and
// not for a code or a name. Commands and flags are completed by cobra itself.
func addCompletions(cmd *cobra.Command) {
	cmd.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	if names := strings.Fields(cmd.Use)[1:]; len(names) > 0 {
		cmd.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			return nil, completionOf(names[min(len(args), len(names)-1)])
		}
	}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if directive := completionOf(flag.Usage); directive != cobra.ShellCompDirectiveNoFileComp {
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(nil, directive)) // it fails if the flag has one
		}
	})
	for _, sub := range cmd.Commands() {
		addCompletions(sub)
	}
}

func completionOf(help string) cobra.ShellCompDirective {
	switch {
	case strings.Contains(help, "`folder`") || strings.Contains(help, "DIR") || strings.HasSuffix(help, "data folder"):
		return cobra.ShellCompDirectiveFilterDirs
	case strings.Contains(strings.ToLower(help), "file"):
		return cobra.ShellCompDirectiveDefault
	}
	return cobra.ShellCompDirectiveNoFileComp
}
