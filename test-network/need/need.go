// Package need finds what a test needs from outside this module, and skips the test without it.
package need

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Program returns the path of an outside program. Without it the test is skipped, or fails when
// CI=true, since there a skip would hide a test that never runs.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err == nil {
		return path
	}
	if os.Getenv("CI") == "true" {
		t.Fatalf("needs %s on PATH, and CI must install it", name)
	}
	t.Skipf("needs %s on PATH", name)
	return ""
}

// Fabric returns the folder of Hyperledger Fabric's programs: FABRIC_BIN, or else where PATH has
// peer. Without them the test is skipped.
func Fabric(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("FABRIC_BIN")
	if dir == "" {
		peer, err := exec.LookPath("peer")
		if err != nil {
			t.Skip("needs Hyperledger Fabric's peer and orderer on PATH or in FABRIC_BIN")
		}
		dir = filepath.Dir(peer)
	}
	for _, name := range []string{"peer", "orderer"} {
		if _, err := exec.LookPath(filepath.Join(dir, name)); err != nil {
			t.Skipf("needs Hyperledger Fabric's %s in %s", name, dir)
		}
	}
	return dir
}

// Corpus returns the folder of real sample files that CATALOGCHAIN_CORPUS names, joined with any
// further path elements. Without the folder the test is skipped.
func Corpus(t testing.TB, path ...string) string {
	t.Helper()
	dir := os.Getenv("CATALOGCHAIN_CORPUS")
	if dir == "" {
		t.Skip("needs CATALOGCHAIN_CORPUS, a folder of real sample files")
	}
	return filepath.Join(append([]string{dir}, path...)...)
}
