package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/gateway/page"
)

// call is one run of a command that is a client of the API.
type call struct {
	*cobra.Command
	api  *client.Client
	args []string
}

// remote adds a client command, and returns it for its flags. The number of arguments follows the
// usage line, as in "show CODE", "search [TEXT]" or "submit CODE...".
func remote(parent *cobra.Command, usage, summary string, run func(c *call) error) *cobra.Command {
	cmd := &cobra.Command{Use: usage, Short: summary, Args: argumentsOf(usage)}
	cmd.Flags().Bool("json", false, "print the answer as JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		config := client.FromEnvironment()
		api, err := client.New(config)
		if err != nil {
			return err
		}
		defer api.Close()
		err = run(&call{cmd, api, args})
		if config.Token == "" && client.HasCode(err, accounts.ErrSignedOut.Code) {
			return fmt.Errorf("%w\nSet CATALOGCHAIN_TOKEN; `catalogchain login USERNAME` prints one", err)
		}
		return err
	}
	parent.AddCommand(cmd)
	return cmd
}

func argumentsOf(usage string) cobra.PositionalArgs {
	names := strings.Fields(usage)[1:]
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < len(names)-strings.Count(usage, "[") || (len(args) > len(names) && !strings.Contains(usage, "...")) {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		// Most likely a shell variable that was never set.
		if i := slices.Index(args, ""); i >= 0 && !strings.HasPrefix(names[min(i, len(names)-1)], "[") {
			return fmt.Errorf("%s is empty; usage: %s", names[min(i, len(names)-1)], cmd.UseLine())
		}
		// encoding/json would send such text as U+FFFD. File names may be in any encoding.
		var err error
		check := func(name, value string) {
			if !utf8.ValidString(value) && !strings.Contains(name, "FILE") {
				err = fmt.Errorf("%s is not UTF-8; set the terminal's encoding to UTF-8", name)
			}
		}
		for i, arg := range args {
			check(names[min(i, len(names)-1)], arg)
		}
		cmd.Flags().Visit(func(f *pflag.Flag) { check("--"+f.Name, f.Value.String()) })
		return err
	}
}

// paged gives a command that calls list its paging flags.
func paged(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Int("offset", 0, "rows to skip")
	cmd.Flags().Int("limit", page.DefaultLimit, "rows to show, up to "+strconv.Itoa(page.MaxLimit))
	return cmd
}

// path fills each {} in a pattern with the next argument, and adds those of the named flags that
// were given as query parameters. A flag --dry-run is the parameter dry_run.
func (c *call) path(pattern string, flags ...string) string {
	for _, arg := range c.args {
		// Entry codes are written with a dash in addresses.
		pattern = strings.Replace(pattern, "{}", url.PathEscape(strings.ReplaceAll(arg, "/", "-")), 1)
	}
	pattern, given, _ := strings.Cut(pattern, "?")
	query, _ := url.ParseQuery(given) // the command's own text
	for name, value := range c.fields(append(flags, "offset", "limit")...) {
		if list, ok := value.([]string); ok {
			value = strings.Join(list, ",")
		}
		query.Set(name, fmt.Sprint(value))
	}
	return strings.TrimSuffix(pattern+"?"+query.Encode(), "?")
}

// fields returns those of the named flags that were given, as a JSON body.
func (c *call) fields(flags ...string) map[string]any {
	fields := map[string]any{}
	for _, name := range flags {
		flag := c.Flags().Lookup(name)
		if flag == nil || !flag.Changed {
			continue
		}
		var value any = flag.Value.String()
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			value = list.GetSlice()
		} else if kind := flag.Value.Type(); kind == "bool" {
			value = flag.Value.String() == "true"
		} else if strings.Contains(kind, "int") {
			value = json.Number(flag.Value.String())
		}
		fields[strings.ReplaceAll(name, "-", "_")] = value
	}
	return fields
}

// flag returns a flag's value as text.
func (c *call) flag(name string) string { return c.Flags().Lookup(name).Value.String() }

// do makes a call and decodes its answer, printing nothing. A body that is a client.File is uploaded.
func (c *call) do(method, path string, body, out any) error {
	return c.api.Call(c.Context(), method, path, body, out)
}

// save downloads a file to the path in the command's --output flag: "-" is standard output, and
// with none the server names a new file in the current folder. A file appears only when whole.
func (c *call) save(method, path string, body any) error {
	target := c.flag("output")
	if target == "-" {
		_, err := c.api.Download(c.Context(), method, path, body, c.OutOrStdout())
		return err
	}
	target, err := saveWhole(target, func(w io.Writer) (string, error) { return c.api.Download(c.Context(), method, path, body, w) })
	if err != nil {
		return err
	}
	return c.print(map[string]string{"file": target}, func() { c.say("Saved %s", target) })
}

// saveWhole gives what write makes its name only once it is whole. With no target, write suggests one.
func saveWhole(target string, write func(io.Writer) (name string, err error)) (string, error) {
	if info, err := os.Lstat(target); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("--output %s is not a regular file; name one, or - for standard output", target)
	}
	partial, err := os.CreateTemp(filepath.Dir(target), ".catalogchain-*")
	if err != nil {
		return "", err
	}
	defer func() { _, _ = partial.Close(), os.Remove(partial.Name()) }() // both do nothing after success
	name, err := write(partial)
	if err != nil {
		return "", err
	}
	if err := partial.Close(); err != nil {
		return "", err
	}
	if target == "" {
		target = unusedName(name)
	}
	return target, os.Rename(partial.Name(), target)
}

// saving gives a command that calls save its --output flag.
func saving(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringP("output", "o", "", "the `FILE` to write, or - for standard output (default: the server's name for it)")
	return cmd
}

func unusedName(name string) string {
	extension := filepath.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	for n := 2; ; n++ {
		if _, err := os.Lstat(name); err != nil {
			return name
		}
		name = fmt.Sprintf("%s (%d)%s", stem, n, extension)
	}
}
