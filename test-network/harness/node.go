package harness

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/client"
)

// hosts holds, for each value of CATALOGCHAIN_HOST, what prepares a new ledger and returns the flags
// by which a server reaches it.
var hosts = map[string]func(t testing.TB) []string{
	"embedded": func(testing.TB) []string { return nil },
}

var readyLine = regexp.MustCompile(`ready at (https?://(\S+))\n`)

// Node is a running server. It is stopped when the test ends, and its log is shown if the test failed.
type Node struct {
	// Dir is the data folder, and CA the file of the authority to trust, if the server uses HTTPS.
	Dir, URL, CA string
	// Ledger holds the flags that name an outside ledger; none for the embedded node.
	Ledger []string
	// Env is added to the server's environment from the next Start on.
	Env []string
	// Admin is the first system administrator.
	Admin *User

	t      testing.TB
	args   []string
	listen string
	log    string // path
	api    *client.Client
	users  []*User
	level3 bool
	prefix string // of new usernames

	process *exec.Cmd
	exited  chan struct{}
}

// Serve starts `serve` on an empty folder, with any further flags, and makes its first administrator.
func Serve(t testing.TB, flags ...string) *Node {
	t.Helper()
	return Attach(t, filepath.Join(t.TempDir(), "data"), flags...).SetUp()
}

// Attach starts `serve` on a folder of the caller's, and makes no account.
func Attach(t testing.TB, dir string, flags ...string) *Node {
	t.Helper()
	return start(t, "serve", dir, flags)
}

// Demo starts `demo`. As finds the accounts of its sample city.
func Demo(t testing.TB, flags ...string) *Node {
	t.Helper()
	n := start(t, "demo", filepath.Join(t.TempDir(), "data"), flags)
	var demo struct {
		Accounts []struct {
			Name, Password, Token string
			Role                  access.Role
			AgencyID              string `json:"agency_id"`
			Agency                string
		}
	}
	text, err := os.ReadFile(filepath.Join(n.Dir, "demo.json"))
	if err == nil {
		err = json.Unmarshal(text, &demo)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, a := range demo.Accounts {
		n.users = append(n.users, &User{Username: a.Name, Password: a.Password, Token: a.Token, Role: a.Role, Agency: a.AgencyID, agencyName: a.Agency, node: n})
	}
	n.Admin = n.As(access.SysAdmin, "")
	return n
}

func start(t testing.TB, verb, dir string, flags []string) *Node {
	t.Helper()
	n := &Node{Dir: dir, t: t, listen: "127.0.0.1:0", log: filepath.Join(t.TempDir(), "server.log")}
	if i := slices.Index(flags, "--fabric"); i >= 0 {
		n.Ledger, flags = flags[i:i+2], slices.Concat(flags[:i], flags[i+2:])
	} else if host, ok := hosts[cmp.Or(os.Getenv("CATALOGCHAIN_HOST"), "embedded")]; ok {
		n.Ledger = host(t)
	} else {
		t.Fatalf("CATALOGCHAIN_HOST=%s is not a ledger host", os.Getenv("CATALOGCHAIN_HOST"))
	}
	n.args = slices.Concat([]string{verb, "--data", dir}, n.Ledger, n.signInFlags(verb, flags))
	t.Cleanup(func() {
		n.Kill()
		if log := n.Log(); t.Failed() {
			t.Logf("the end of the server's log:\n%s", log[max(0, len(log)-8000):])
		}
	})
	n.Start()
	if strings.HasPrefix(n.URL, "https:") {
		n.CA = filepath.Join(dir, "tls", "ca.pem")
	}
	var err error
	if n.api, err = client.New(client.Config{URL: n.URL, CAFile: n.CA, Language: "en"}); err != nil {
		t.Fatal(err)
	}
	return n
}

// Start starts a stopped server again, on the same folder and port, and waits until it is ready.
func (n *Node) Start() {
	n.t.Helper()
	if err := n.TryStart(); err != "" {
		n.t.Fatalf("the server did not start:\n%s", err)
	}
}

// TryStart is Start for a server that may refuse. It returns what it printed if it did, or else "".
func (n *Node) TryStart() (refusal string) {
	n.t.Helper()
	before := len(n.Log())
	log, err := os.OpenFile(n.log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		n.t.Fatal(err)
	}
	defer func() { _ = log.Close() }() // the process has its own copy
	process, exited := command(n.t, append(slices.Clone(n.args), "--listen", n.listen)), make(chan struct{})
	// A folder made now would be removed before the clean-up that stops the server.
	process.Dir, process.Stdout, process.Stderr = filepath.Dir(n.log), log, log
	// A restart names its port, and would then wait for NATS's own, which another test's node may have.
	process.Env = slices.Concat(process.Env, []string{"CATALOGCHAIN_QUEUE_LISTEN=127.0.0.1:0"}, n.Env)
	if err := process.Start(); err != nil {
		n.t.Fatal(err)
	}
	n.process, n.exited = process, exited
	go func() { _ = process.Wait(); close(exited) }()
	Eventually(n.t, "the server to be ready", func() bool {
		select {
		case <-exited:
			n.process, refusal = nil, n.Log()[before:]+process.ProcessState.String()
			return true
		default:
		}
		ready := readyLine.FindStringSubmatch(n.Log()[before:])
		if ready != nil {
			n.URL, n.listen = ready[1], ready[2]
		}
		return ready != nil
	})
	return refusal
}

// Stop asks the server to stop, and fails the test unless it does so cleanly.
func (n *Node) Stop() {
	n.t.Helper()
	if state := n.end(syscall.SIGTERM); state != nil && !state.Success() {
		n.t.Fatalf("the server stopped with %v", state)
	}
}

// Kill ends the server as kill -9 does.
func (n *Node) Kill() { n.end(syscall.SIGKILL) }

// Restart stops the server cleanly and starts it again.
func (n *Node) Restart() {
	n.t.Helper()
	n.Stop()
	n.Start()
}

func (n *Node) end(signal os.Signal) *os.ProcessState {
	process := n.process
	if process == nil {
		return nil
	}
	_ = process.Process.Signal(signal) // it may have ended by itself, which its state then shows
	Eventually(n.t, "the server to stop", func() bool {
		select {
		case <-n.exited:
			return true
		default:
			return false
		}
	})
	if n.process = nil; n.api != nil {
		n.api.Close()
	}
	return process.ProcessState
}

// Log returns all that the server has printed.
func (n *Node) Log() string {
	text, _ := os.ReadFile(n.log) // absent until the first start
	return string(text)
}

// Verify runs `verify` on the node's folder.
func (n *Node) Verify() Result {
	n.t.Helper()
	return Run(n.t, append([]string{"verify", "--data", n.Dir}, n.Ledger...)...)
}
