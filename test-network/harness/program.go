// Package harness runs the built catalogchain program for scenario tests, and drives it as its
// users do: through the API and the command line.
package harness

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Patience is far above any real wait, so that a busy machine fails no test. A benchmark of long work raises it.
var Patience = 3 * time.Minute

// Build compiles the program from the module's source, once in each process, and returns its path.
// It is kept in the user's cache folder, where go build leaves it alone until the source changes.
var Build = sync.OnceValues(func() (string, error) {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("finding the module: %w", err)
	}
	root := filepath.Dir(strings.TrimSpace(string(module)))
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "catalogchain-test", fmt.Sprintf("%.6x", sha256.Sum256([]byte(root))))
	if err := errors.Join(os.MkdirAll(dir, 0o700), noteSource(root)); err != nil {
		return "", err
	}
	program := filepath.Join(dir, "catalogchain")
	build := exec.Command("go", "build", "-buildvcs=false", "-o", program, "./cmd/catalogchain")
	// Linked on the same file system, the program arrives by a rename: tests of other packages
	// never run half of it.
	build.Dir, build.Env = root, append(os.Environ(), "GOTMPDIR="+dir)
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	return program, nil
})

// noteSource lists the module's folders. go test then knows that the result depends on their
// files, and does not repeat a cached pass after the program has changed.
func noteSource(root string) error {
	return filepath.WalkDir(root, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		return err
	})
}

// Program returns the path of the built program.
func Program(t testing.TB) string {
	t.Helper()
	if chosen, ok := programs.Load(t.Name()); ok {
		return chosen.(string)
	}
	program, err := Build()
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// Result is what one run of the program left.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// String gives all that was printed.
func (r Result) String() string { return r.Stdout + r.Stderr }

// Want fails the test unless the run ended with the status and printed each of the texts.
func (r Result) Want(t testing.TB, status int, texts ...string) Result {
	t.Helper()
	if r.Status != status || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(r.String(), text) }) {
		t.Fatalf("want exit status %d and %q, got %d and:\n%.4000s", status, texts, r.Status, r)
	}
	return r
}

// Run runs a command that needs no server, such as verify, whatever its exit status.
func Run(t testing.TB, args ...string) Result {
	t.Helper()
	return run(t, nil, "", args)
}

func run(t testing.TB, env []string, stdin string, args []string) Result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := command(t, args)
	cmd.Env = append(cmd.Env, env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(Patience, func() { _ = cmd.Process.Kill() }).Stop()
	_ = cmd.Wait() // the status is in the result
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// command runs in an empty folder, away from the source, and takes none of the developer's settings.
func command(t testing.TB, args []string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(Program(t), args...)
	cmd.Dir, cmd.SysProcAttr = t.TempDir(), endWithParent()
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "CATALOGCHAIN_") })
	cmd.Env = append(cmd.Env, "LC_ALL=C.UTF-8")
	return cmd
}

// Eventually waits until the condition holds.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for pause := 5 * time.Millisecond; !holds(); pause = min(2*pause, 200*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(pause)
	}
}

// File writes a temporary file and returns its path.
func File(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// ChangeByte alters one letter of the first place where a file holds text, and returns what undoes that.
func ChangeByte(t testing.TB, path, text string) (undo func()) {
	t.Helper()
	content, err := os.ReadFile(path)
	at := strings.Index(string(content), text) + len(text) - 1
	if err != nil || at < len(text)-1 {
		t.Fatalf("%s does not hold %q: %v", path, text, err)
	}
	flip := func() {
		content[at] ^= 1
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	flip()
	return flip
}
