// Command catalogchain is the catalog chain's server, its command-line client and its offline tools.
//
// Each file adds its own commands in init, to root or to a group.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
)

var root = &cobra.Command{
	Use:           "catalogchain",
	Short:         "A catalog chain for public data: catalog, collect, share and audit",
	SilenceErrors: true,
	SilenceUsage:  true,
}

// group returns the parent command of that name, such as "catalog", creating it on first use.
// Several files may add to one group; the one that owns it gives the summary, the others "".
func group(name, summary string) *cobra.Command {
	for _, cmd := range root.Commands() {
		if cmd.Name() == name {
			if summary != "" {
				cmd.Short = summary
			}
			return cmd
		}
	}
	// Without Args and RunE, cobra answers a misspelt subcommand with help and exit status 0.
	cmd := &cobra.Command{Use: name, Short: summary, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	root.AddCommand(cmd)
	return cmd
}

// version is set by scripts/release.
var version string

func programVersion() string {
	if build, ok := debug.ReadBuildInfo(); ok && version == "" {
		return build.Main.Version
	}
	return version
}

func main() {
	root.Version = fmt.Sprintf("%s (%s %s/%s)", programVersion(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	addCompletions(root)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a clean stop; a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	if err := root.ExecuteContext(ctx); err != nil {
		_ = printLines(os.Stderr, "catalogchain: "+err.Error())
		os.Exit(1)
	}
}
