package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"filippo.io/age"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// settingsFrom reads settings as serve does, from a file that only its owner can read.
func settingsFrom(t *testing.T, text string, args ...string) (s *serving, path string, err error) {
	t.Helper()
	s, path = newServing(), filepath.Join(t.TempDir(), "node.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := &cobra.Command{SilenceErrors: true, SilenceUsage: true, RunE: func(cmd *cobra.Command, _ []string) error { return s.agree(cmd.Flags()) }}
	s.flags(cmd.Flags())
	configurable(cmd)
	cmd.SetArgs(append([]string{"--config", path}, args...))
	return s, path, cmd.Execute()
}

func TestSampleConfigExplainsEverySetting(t *testing.T) {
	line := regexp.MustCompile(`(?m)^#([a-z][a-z0-9-]*:)`)
	key, err := age.GenerateX25519Identity()
	if err != nil {
		t.Fatal(err)
	}
	// The sample has no real key, to which someone might encrypt backups that they cannot open.
	text := strings.Replace(line.ReplaceAllString(sampleConfig, "$1"), "age1...", key.Recipient().String(), 1)
	path := filepath.Join(t.TempDir(), "all.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	inSample, err := readSettings(path, allSettings())
	if err != nil {
		t.Fatal(err)
	}
	allSettings().VisitAll(func(flag *pflag.Flag) {
		if inSample[flag.Name].place == "" && !annotated(flag, isSecret) {
			t.Errorf("catalogchain.yaml has no line #%s: VALUE", flag.Name)
		}
	})
	if s, _, err := settingsFrom(t, sampleConfig); err != nil || s.dir != defaultData {
		t.Errorf("the sample as it is: %q, %v", s.dir, err)
	}
}

func TestFlagBeforeVariableBeforeFile(t *testing.T) {
	secret := filepath.Join(t.TempDir(), "password")
	if err := os.WriteFile(secret, []byte("p #1 \r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("CATALOGCHAIN_LISTEN", ":2")
	t.Setenv("CATALOGCHAIN_NODE_NAME", "变量")
	t.Setenv("CATALOGCHAIN_QUEUE_PASSWORD_FILE", secret)
	s, path, err := settingsFrom(t, "\ufefflisten: :1\r\nnode-name: 文件\r\nprefix: 0310 # 区划\r\ndata: here\r\n---\r\ntrusted-proxy:\r\n  - 10.0.0.0/8\r\n  - ::1\r\n", "--listen", ":3")
	if err != nil {
		t.Fatal(err)
	}
	got := []string{s.http.Listen, s.founder.Name, s.founder.Prefix, s.dir, strings.Join(s.http.TrustedProxies, " "), s.queue.Password}
	if want := []string{":3", "变量", "0310", filepath.Join(filepath.Dir(path), "here"), "10.0.0.0/8 ::1", "p #1 "}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	t.Setenv("CATALOGCHAIN_HTTP", "on")
	if _, _, err := settingsFrom(t, ""); err == nil || !strings.Contains(err.Error(), `CATALOGCHAIN_HTTP: "on" is not true or false`) {
		t.Error(err)
	}
}

func TestMistakesInSettingsAreNamedByLine(t *testing.T) {
	for text, want := range map[string]string{
		"# a\nlisen: :1":                      "node.yaml:2: lisen: there is no such setting",
		"public_url: https://a":               "node.yaml:1: public_url: there is no such setting; write public-url",
		"http: yes\nprefix: 3x":               "node.yaml:2: prefix: ",
		"\n\nlisten: 8443":                    `node.yaml:3: listen: "8443" is not host:port`,
		"public-url: a.example/x":             "node.yaml:1: public-url: the public address",
		"trusted-proxy: [10.0.0.1, proxy]":    "node.yaml:1: trusted-proxy: ",
		"data: a\ndata: b":                    "node.yaml:2: data: line 1 gives it too",
		"backup-hour: 24":                     "node.yaml:1: backup-hour: 24 is not from 0 to 23",
		"backup-hour: 2am":                    `node.yaml:1: backup-hour: "2am" is not a whole number`,
		"backup-key: AGE-SECRET-KEY-1":        "node.yaml:1: backup-key: give a public key",
		"backup-dir: /backups":                "backup-dir needs backup-key",
		"data:":                               "node.yaml:1: data: there is no value",
		"data: [a, b]":                        "node.yaml:1: data: give a plain value",
		"data：/srv":                           "node.yaml:1: write each setting as name: value",
		"data: a\n\tlisten: :1":               "line 2",
		"node-name: \xca\xd0\xbc\xb6":         "not YAML in UTF-8",
		"tls-cert: a.pem":                     "node.yaml:1: tls-cert needs --tls-key",
		"fabric: f.yaml\nprefix: 320":         "node.yaml:2: prefix is for an embedded ledger",
		"queue-password-file: absent":         "node.yaml:1: queue-password-file: open ",
		strings.Repeat("#", maxConfigBytes+1): "over 1 MB",
	} {
		if _, _, err := settingsFrom(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestSecretsStayWhereOthersCannotReadThem(t *testing.T) {
	s, path, err := settingsFrom(t, "queue-password: 007")
	if err != nil || s.queue.Password != "007" {
		t.Fatalf("%q, %v", s.queue.Password, err)
	}
	if err := os.Chmod(path, 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := readSettings(path, allSettings()); err == nil || !strings.Contains(err.Error(), "chmod o-r") {
		t.Errorf("in a file that all can read: %v", err)
	}
	if _, _, err := settingsFrom(t, "", "--queue-password", "007"); err == nil || !strings.Contains(err.Error(), "CATALOGCHAIN_QUEUE_PASSWORD") {
		t.Errorf("as a flag: %v", err)
	}
}
