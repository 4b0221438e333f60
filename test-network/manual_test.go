package testnetwork

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/test-network/harness"
	"github.com/catalogchain/catalogchain/test-network/manual"
	"github.com/catalogchain/catalogchain/test-network/need"
)

// startDemoAsTheReadmeSays runs the README's first command, in a folder and on a port of the test's.
func startDemoAsTheReadmeSays(t *testing.T) *harness.Node {
	line, _, _ := strings.Cut(manual.Read(t, "../README.md").Blocks[0].Script(), "\n")
	command, _, _ := strings.Cut(line, "#")
	flags, ok := strings.CutPrefix(command, "go run ./cmd/catalogchain demo")
	if !ok {
		t.Fatalf("the README starts with %q", line)
	}
	return harness.Demo(t, strings.Fields(flags)...)
}

// followTheTour types every command of docs/demo.md into one shell, beside a running demo.
func followTheTour(t *testing.T, n *harness.Node) {
	if len(n.Ledger) > 0 {
		t.Skip("the tour verifies an embedded ledger")
	}
	need.Program(t, "jq")
	var script string
	for _, block := range manual.Read(t, "../docs/demo.md").Blocks {
		script += block.Script()
	}
	dir := t.TempDir()
	if err := os.Symlink(n.Dir, filepath.Join(dir, "catalogchain-demo")); err != nil {
		t.Fatal(err)
	}
	shell := exec.CommandContext(t.Context(), need.Program(t, "bash"), "-exo", "pipefail", "-c", script)
	shell.Dir, shell.Env = dir, []string{"PATH=" + filepath.Dir(harness.Program(t)) + ":" + os.Getenv("PATH"), "LC_ALL=C.UTF-8", "TMPDIR=" + t.TempDir()}
	out, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if got := harness.Unmarked(t, string(fileContent(t, dir, "received.csv"))); !strings.Contains(got, "001,长桥菜市场") || strings.Contains(got, "002,") {
		t.Errorf("the consumer received %q", got)
	}
}
