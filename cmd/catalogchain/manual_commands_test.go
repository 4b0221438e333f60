package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"mvdan.cc/sh/v3/syntax"

	"github.com/catalogchain/catalogchain/test-network/manual"
)

// A code block's commands must be whole. One in a sentence or a table may leave out the program's
// name and its arguments, so there only the names of commands and flags are checked.
func TestManualsCommandsAreThePrograms(t *testing.T) {
	root.InitDefaultCompletionCmd()
	checked := 0
	eachPage(t, func(page manual.Page) {
		for _, block := range page.Blocks {
			calls, err := callsIn(block.Script())
			if err != nil {
				t.Errorf("%s: %v", block.Place, err)
			}
			for _, args := range calls {
				if err := checkWhole(args); err != nil {
					t.Errorf("%s: %s: %v", block.Place, strings.Join(args, " "), err)
				}
				checked++
			}
		}
		for _, line := range page.Prose {
			for _, span := range manual.Span.FindAllStringSubmatch(line.Text, -1) {
				if err := checkMention(span[1]); err != nil {
					t.Errorf("%s: %s: %v", line.Place, span[1], err)
				}
			}
		}
	})
	if checked < 100 {
		t.Errorf("only %d commands were found", checked)
	}
}

func TestAWrongCommandInTheManualIsFound(t *testing.T) {
	for script, want := range map[string]string{
		"catalogchain catalogue show 1":                           "unknown command",
		"id=$(catalogchain grant shows 1)":                        "unknown command",
		"go run ./cmd/catalogchain demo --port 1":                 "unknown flag",
		"catalogchain grant show \\\n  1 2 # two ids":             "usage",
		"both='1 2'; catalogchain grant show $both":               "usage",
		"sudo -u node catalogchain grant download 1 -o > log.txt": "needs an argument",
	} {
		calls, err := callsIn(script)
		if err == nil && len(calls) == 1 {
			err = checkWhole(calls[0])
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", script, err, want)
		}
	}
	for _, mention := range []string{"grant shows ID", "catalogchain verify [--date DIR]"} {
		if checkMention(mention) == nil {
			t.Errorf("%s passed", mention)
		}
	}
}

// callsIn gives the arguments of each call of the program in a script. Any expansion is one
// argument, except a bare variable to which the script has given a quoted text.
func callsIn(script string) (calls [][]string, err error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil, err
	}
	source := func(node syntax.Node) string { return script[node.Pos().Offset():node.End().Offset()] }
	variables := map[string][]string{}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Assign:
			if node.Value != nil && strings.ContainsAny(source(node.Value)[:1], `"'`) {
				variables["$"+node.Name.Value] = strings.Fields(strings.Trim(source(node.Value), `"'`))
			}
		case *syntax.CallExpr:
			var words []string
			for _, word := range node.Args {
				if value, ok := variables[source(word)]; ok {
					words = append(words, value...)
				} else {
					words = append(words, source(word))
				}
			}
			if call := programCall.FindString(strings.Join(words, " ")); call != "" {
				calls = append(calls, words[len(strings.Fields(call)):])
			}
		}
		return true
	})
	return calls, nil
}

var programCall = regexp.MustCompile(`^(sudo -u \S+ |go run \./cmd/)?catalogchain `)

// standIn finds a command, and gives a copy whose flags take any value and set nothing.
func standIn(args []string) (cmd *cobra.Command, rest []string, err error) {
	found, rest, err := root.Find(args)
	if err != nil {
		return nil, nil, err
	}
	cmd = &cobra.Command{Use: found.Use, Args: found.Args}
	found.InitDefaultHelpFlag()
	found.InheritedFlags() // adds them to its own
	found.Flags().VisitAll(func(flag *pflag.Flag) {
		copied := cmd.Flags().VarPF(new(anyValue), flag.Name, flag.Shorthand, "")
		copied.NoOptDefVal, copied.Annotations = flag.NoOptDefVal, flag.Annotations
	})
	if found == root {
		cmd.Flags().Bool("version", false, "")
	} else if found.HasSubCommands() && len(rest) > 0 && commandName.MatchString(rest[0]) {
		err = fmt.Errorf("unknown command %q for %s", rest[0], found.CommandPath())
	}
	return cmd, rest, err
}

var commandName = regexp.MustCompile(`^[a-z][a-z-]*$`)

type anyValue string

func (v *anyValue) Set(text string) error { *v = anyValue(text); return nil }
func (v *anyValue) String() string        { return string(*v) }
func (*anyValue) Type() string            { return "string" }

func checkWhole(args []string) error {
	cmd, rest, err := standIn(args)
	if err == nil {
		err = cmd.ParseFlags(rest)
	}
	if err != nil {
		return err
	}
	if cmd.Flags().Changed("config") { // the file may give what is required
		return cmd.ValidateArgs(cmd.Flags().Args())
	}
	return cmp.Or(cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
}

var flagName = regexp.MustCompile(`[ \[]--([a-z0-9-]+)`)

// notCommands start with the program's name: a line that it prints, and a session that it names.
var notCommands = []string{"catalogchain is ready at URL", "catalogchain warden"}

func checkMention(text string) error {
	if slices.Contains(notCommands, text) {
		return nil
	}
	words := strings.Fields(strings.TrimPrefix(text, programCall.FindString(text)))
	if len(words) == 0 || !programCall.MatchString(text) &&
		!slices.ContainsFunc(root.Commands(), func(cmd *cobra.Command) bool { return cmd.Name() == words[0] }) {
		return nil
	}
	cmd, _, err := standIn(words)
	if err != nil {
		return err
	}
	for _, flag := range flagName.FindAllStringSubmatch(text, -1) {
		if cmd.Flags().Lookup(flag[1]) == nil {
			return fmt.Errorf("unknown flag --%s", flag[1])
		}
	}
	return nil
}
