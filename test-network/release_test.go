package testnetwork

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/test-network/harness"
)

// release packs a program that is built already, under a umask, and returns the archive's path.
func release(t *testing.T, program, umask string) string {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("releases are for Linux")
	}
	dir := t.TempDir()
	script := exec.CommandContext(t.Context(), "sh", "-c", `umask $0; exec "$@"`, umask, "../scripts/release", "--program", program, "--output", dir, "1.2.3")
	script.Env = append(os.Environ(), "SOURCE_DATE_EPOCH=1800000000")
	if out, err := script.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return filepath.Join(dir, "catalogchain-1.2.3-linux-"+runtime.GOARCH+".tar.gz")
}

func fileContent(t *testing.T, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestReleaseIsReproducible(t *testing.T) {
	t.Parallel()
	var archives [2][]byte
	for i, umask := range []string{"022", "077"} {
		program := harness.File(t, fmt.Sprint("program", i), "#!/bin/sh\n")
		if err := os.Chmod(program, []os.FileMode{0o755, 0o700}[i]); err != nil {
			t.Fatal(err)
		}
		archives[i] = fileContent(t, release(t, program, umask))
	}
	if !bytes.Equal(archives[0], archives[1]) {
		t.Error("two runs gave different archives")
	}
}

func TestReleaseRunsTheMainJob(t *testing.T) {
	t.Parallel()
	archive := release(t, harness.Program(t), "022")
	dir := strings.TrimSuffix(archive, ".tar.gz")
	if want := fmt.Sprintf("%x  %s\n", sha256.Sum256(fileContent(t, archive)), filepath.Base(archive)); string(fileContent(t, dir, "..", "SHA256SUMS")) != want {
		t.Errorf("SHA256SUMS is not %q", want)
	}
	if out, err := exec.CommandContext(t.Context(), "tar", "-C", filepath.Dir(dir), "-xzf", archive).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if !bytes.Contains(fileContent(t, dir, "THIRD-PARTY-LICENSES.txt"), []byte("==== github.com/hyperledger/fabric-gateway@")) {
		t.Error("the licences lack Fabric's")
	}
	harness.Use(t, filepath.Join(dir, "catalogchain"))
	harness.Run(t, "--version").Want(t, 0, "catalogchain version ", "linux/"+runtime.GOARCH)
	harness.Run(t, "completion", "bash").Want(t, 0, "__start_catalogchain")
	harness.Run(t, "__complete", "rest").Want(t, 0, "restore\t")
	harness.Run(t, "__complete", "serve", "--data", "").Want(t, 0, "ShellCompDirectiveFilterDirs")
	harness.Run(t, "__complete", "restore", "").Want(t, 0, "ShellCompDirectiveDefault")
	harness.Run(t, "__complete", "catalog", "show", "").Want(t, 0, "ShellCompDirectiveNoFileComp")
	for _, unit := range []string{"catalogchain.service", "catalogchain-network.service"} {
		commands := regexp.MustCompile(`(?m)^Exec\w+=/usr/local/bin/catalogchain (.*)$`).FindAllStringSubmatch(string(fileContent(t, dir, "systemd", unit)), -1)
		if len(commands) == 0 {
			t.Errorf("%s runs nothing", unit)
		}
		for _, command := range commands {
			harness.Run(t, append(strings.Fields(command[1]), "--help")...).Want(t, 0, "Flags:")
		}
	}
	config := filepath.Join(dir, "catalogchain.yaml")
	harness.Run(t, "config", "check", "--config", config).Want(t, 0, "/var/lib/catalogchain")

	j := newJob(t, "--config", config)
	j.catalog()
	j.collect()
	j.share()
	j.node.Verify().Want(t, 0)
}
