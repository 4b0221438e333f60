package fabric_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/network/fabric"
	"github.com/catalogchain/catalogchain/test-network/fabrictest"
	"github.com/catalogchain/catalogchain/test-network/harness"
	"github.com/catalogchain/catalogchain/test-network/need"
)

// operator types `catalogchain network` commands on one machine.
type operator struct {
	t *testing.T
	*fabrictest.Machine
}

func newOperator(t *testing.T, enter ...string) operator {
	t.Helper()
	need.Fabric(t)
	machine, err := fabrictest.NewMachine(harness.Program(t), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	machine.Enter = enter
	t.Cleanup(func() {
		if err := machine.Close(); err != nil {
			t.Error(err)
		}
	})
	return operator{t, machine}
}

func (o operator) try(line string) (string, error) {
	ctx, cancel := context.WithTimeout(o.t.Context(), 3*time.Minute)
	defer cancel()
	return o.Run(ctx, strings.Fields(line)...)
}

// do runs a command that must succeed and print each of the phrases.
func (o operator) do(line string, phrases ...string) string {
	o.t.Helper()
	out, err := o.try(line)
	if err != nil {
		o.t.Fatal(err)
	}
	for _, phrase := range phrases {
		if !strings.Contains(out, phrase) {
			o.t.Fatalf("network %s does not say %q:\n%s", line, phrase, out)
		}
	}
	return out
}

// refused runs a command that must fail and say why.
func (o operator) refused(line, why string) {
	o.t.Helper()
	if out, err := o.try(line); err == nil || !strings.Contains(out, why) {
		o.t.Fatalf("network %s: want a failure with %q, got:\n%s", line, why, out)
	}
}

func (o operator) read(name string) string {
	o.t.Helper()
	text, err := os.ReadFile(filepath.Join(o.Dir, name))
	if err != nil {
		o.t.Fatal(err)
	}
	return string(text)
}

func (o operator) write(name, text string) {
	o.t.Helper()
	if err := os.WriteFile(filepath.Join(o.Dir, name), []byte(text), 0o600); err != nil {
		o.t.Fatal(err)
	}
}

// send is the only way by which anything passes between machines.
func (o operator) send(name string, to operator) {
	o.t.Helper()
	text := o.read(name)
	if strings.Contains(text, "PRIVATE KEY") {
		o.t.Fatalf("%s holds a private key", name)
	}
	to.write(name, text)
}

// change proposes a change, has the other operators sign it, or else this one, and submits it.
func (o operator) change(proposal string, signers ...operator) {
	o.t.Helper()
	o.do("propose " + proposal)
	if len(signers) == 0 {
		signers = []operator{o}
	}
	for _, signer := range signers {
		harness.Eventually(o.t, "the signer's peer to have the last change", func() bool {
			o.send("change.json", signer)
			out, _ := signer.try("sign change.json --yes")
			if strings.Contains(out, "is now signed") || strings.Contains(out, "was made for configuration") {
				return strings.Contains(out, "is now signed")
			}
			o.t.Fatal(out)
			return false
		})
		signer.send("change.json", o)
	}
	o.do("submit change.json")
}

// admit takes a new district through every step up to its invitation.
func (o operator) admit(newcomer operator, id, flags string) {
	o.t.Helper()
	newcomer.do("init " + id + " --name " + id + " " + flags)
	newcomer.send(id+".request.json", o)
	o.change("add-node " + id + ".request.json")
	o.do("invite")
	o.send("invitation.json", newcomer)
}

func (o operator) network() *fabric.Network {
	o.t.Helper()
	network, err := o.Open()
	if err != nil {
		o.t.Fatal(err)
	}
	return network
}

func (o operator) status() harness.JSON {
	o.t.Helper()
	return harness.Parse(o.t, o.do("status --json"))
}

// running lists the parts of a kind that are up, as "node/name".
func (o operator) running(kind fabric.Kind) []string {
	o.t.Helper()
	var names []string
	for _, part := range o.status().List("parts") {
		if part.Text("kind") == string(kind) && part.Text("running") == "true" {
			names = append(names, part.Text("node")+"/"+part.Text("name"))
		}
	}
	slices.Sort(names)
	return names
}

func (o operator) kill(part fabric.Part) {
	o.t.Helper()
	if !part.Running() {
		o.t.Fatalf("%s is not running", part)
	}
	if err := part.Kill(o.t.Context()); err != nil {
		o.t.Fatal(err)
	}
}

// crash ends a part behind the back of the commands, and waits for another process in its place.
func (o operator) crash(part fabric.Part) {
	o.t.Helper()
	file := filepath.Join("catalogchain-network", part.Node, part.Name, "pid")
	before := o.read(file)
	pid, err := strconv.Atoi(before)
	if err != nil {
		o.t.Fatal(err)
	}
	process, err := os.FindProcess(pid)
	if err == nil {
		err = process.Kill()
	}
	if err != nil {
		o.t.Fatal(err)
	}
	harness.Eventually(o.t, part.String()+" to be started again", func() bool { return o.read(file) != before && part.Running() })
}

func (o operator) leader() (leader fabric.Part) {
	o.t.Helper()
	harness.Eventually(o.t, "an orderer to lead", func() (found bool) {
		leader, found = o.network().Leader(o.t.Context())
		return found
	})
	return leader
}
