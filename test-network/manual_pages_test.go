package testnetwork

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/catalogchain/catalogchain/test-network/harness"
	"github.com/catalogchain/catalogchain/test-network/manual"
	"github.com/catalogchain/catalogchain/test-network/need"
)

// The README.md in this folder describes the scripts.
const pageScripts = "testdata/manual"

var (
	scriptStep  = regexp.MustCompile(`(?m)^((?:as \S+; +)?(run|fails|start|exempt) )'([^'\n]+)'(.*)$`)
	scriptNeeds = regexp.MustCompile(`(?m)^# Needs: (.+)$`)
)

// pagesWithCommands leaves out the tour, which TestDemo follows, and the benchmarks.
func pagesWithCommands(t *testing.T) (pages []manual.Page) {
	paths, _ := filepath.Glob("../docs/*.md") // the pattern is sound
	for _, path := range paths {
		if page := manual.Read(t, path); len(page.Commands(t)) > 0 && !slices.Contains([]string{"demo", "benchmarks"}, pageName(page)) {
			pages = append(pages, page)
		}
	}
	return pages
}

func pageName(page manual.Page) string { return strings.TrimSuffix(filepath.Base(page.Path), ".md") }

// fillScript gives each step of a script the page's next command, and counts those that it runs.
func fillScript(script string, commands []manual.Passage) (filled string, run int, err error) {
	for _, line := range strings.SplitAfter(script, "\n") {
		step := scriptStep.FindStringSubmatch(line)
		if step == nil {
			filled += line
			continue
		}
		lead, verb, words, rest := step[1], step[2], step[3], step[4]
		switch {
		case len(commands) == 0:
			return "", 0, fmt.Errorf("no command is left for %q", step[0])
		case !strings.Contains(commands[0].Text, words):
			return "", 0, fmt.Errorf("%s: the next command is %q, and the next step %q", commands[0].Place, commands[0].Text, step[0])
		case verb != "exempt":
			run++
		case strings.TrimSpace(rest) == "":
			return "", 0, fmt.Errorf("%q gives no reason", step[0])
		}
		quoted, err := syntax.Quote(commands[0].Text, syntax.LangBash)
		if err != nil {
			return "", 0, err
		}
		filled, commands = filled+lead+quoted+rest+"\n", commands[1:]
	}
	if len(commands) > 0 {
		return "", 0, fmt.Errorf("%s: no step runs %q", commands[0].Place, commands[0].Text)
	}
	return filled, run, nil
}

func scriptOf(t *testing.T, page manual.Page) (script string, run int) {
	t.Helper()
	script, run, err := fillScript(string(fileContent(t, pageScripts, pageName(page)+".sh")), page.Commands(t))
	if err != nil {
		t.Fatalf("%s/%s.sh: %v", pageScripts, pageName(page), err)
	}
	return script, run
}

// This needs no node and no other program, so it is never skipped.
func TestManualsCommandsEachHaveAStep(t *testing.T) {
	t.Parallel()
	pages, all, run := pagesWithCommands(t), 0, 0
	for _, page := range pages {
		_, own := scriptOf(t, page)
		all, run = all+len(page.Commands(t)), run+own
	}
	if scripts, _ := filepath.Glob(pageScripts + "/*.sh"); len(pages) == 0 || len(scripts) != len(pages) {
		t.Errorf("%d pages have commands, and there are %d scripts", len(pages), len(scripts))
	}
	t.Logf("%d of the %d commands on %d pages are run", run, all, len(pages))
}

func TestManualsCommandWithoutAStepIsFound(t *testing.T) {
	t.Parallel()
	commands := []manual.Passage{{Text: "catalogchain task list"}, {Text: "catalogchain network up"}}
	for script, want := range map[string]string{
		"run 'task list'\n":                                       "no step runs",
		"run 'network up'\nrun 'task list'\n":                     "the next command is",
		"run 'task list'\nexempt 'network up'\n":                  "no reason",
		"run 'task list'\nrun 'network up'\nrun 'network down'":   "no command is left",
		"# run 'task list'\nexempt 'network up' 'needs Fabric'\n": "the next command is",
	} {
		if _, _, err := fillScript(script, commands); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", script, err, want)
		}
	}
}

// The pages take turns on one demo. None depends on another, and each undoes what would hinder the rest.
func TestManualsCommandsWork(t *testing.T) {
	t.Parallel()
	if os.Getenv("CATALOGCHAIN_HOST") == "fabric" {
		t.Skip("the examples are for an embedded ledger")
	}
	need.Program(t, "bash")
	need.Program(t, "jq")
	need.Program(t, "curl")
	prelude, err := filepath.Abs(filepath.Join(pageScripts, "prelude.bash"))
	if err != nil {
		t.Fatal(err)
	}
	n := harness.Demo(t)
	n.Admin.Call("POST /allowed-hosts", harness.Fields{"network": "127.0.0.1"})
	shared := []string{
		"PATH=" + filepath.Dir(harness.Program(t)) + ":" + os.Getenv("PATH"), "LC_ALL=C.UTF-8", "BASH_ENV=" + prelude,
		"demo=" + n.Dir, "desk=" + readersDesk(t),
	}
	for _, page := range pagesWithCommands(t) {
		script, run := scriptOf(t, page)
		if run == 0 {
			continue
		}
		t.Run(pageName(page), func(t *testing.T) {
			env := slices.Clone(shared)
			if i := slices.IndexFunc(page.Blocks, func(b manual.Block) bool { return b.Language == "json" }); i >= 0 {
				env = append(env, "json="+page.Blocks[i].Text)
			}
			if needs := scriptNeeds.FindStringSubmatch(script); needs != nil {
				for name := range strings.SplitSeq(needs[1], ", ") {
					env = append(env, provide(t, name)...)
				}
			}
			if err := followScript(t, script, env); err != nil {
				t.Fatal(err)
			}
		})
	}
	// prepare is what each step does first. It runs nothing.
	t.Run("an example's own host or folder is refused", func(t *testing.T) {
		const script = `for example in https://catalog.example '--host 10.20.0.5' '--host front' https://ANY-NODE/ '--data /srv/node'; do
			if prepare "catalogchain $example"; then exit 1; fi
		done
		prepare 'catalogchain https://127.0.0.1:1 --data node'`
		if err := followScript(t, script, shared); err != nil {
			t.Fatal(err)
		}
	})
}

func followScript(t *testing.T, script string, env []string) error {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	shell, log := exec.CommandContext(ctx, "bash", harness.File(t, "script.sh", script)), t.Output()
	shell.Dir, shell.Stdout, shell.Stderr = t.TempDir(), log, log
	shell.Env = slices.Concat(env, []string{"HOME=" + shell.Dir, "TMPDIR=" + t.TempDir(), "page=" + filepath.Base(t.Name())})
	// In a group of its own, a script that hangs is ended with the servers that it started.
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	shell.Cancel = func() error { return syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) }
	return shell.Run()
}
