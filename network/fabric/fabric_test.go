package fabric

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/network/channel"
)

// These tests need no Fabric. Those that do are in test-network.

var sampleApplication = Application{Channel: "catalog", Chaincode: Chaincode{Name: "sample"}}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(err), words) {
		t.Errorf("got %v, want an error with %q", err, words)
	}
}

// machine makes a node in a folder of its own.
func machine(t *testing.T, id string, orderers int) (*Network, *Request) {
	t.Helper()
	network := must(Open(t.TempDir(), sampleApplication))
	node := must(network.Create(Spec{Description: Description{ID: id, Name: id}, Host: id + ".example", Orderers: orderers}))
	return network, must(node.Request())
}

func TestMissingProgramsNameTheRelease(t *testing.T) {
	t.Setenv("FABRIC_BIN", t.TempDir())
	dir := filepath.Join(t.TempDir(), "network")
	err := must(Open(dir, sampleApplication)).FoundLocal([]Spec{{Description: Description{ID: "city"}, Orderers: 1}}, Founding{})
	wantError(t, err, "https://github.com/hyperledger/fabric/releases/tag/v3.1.5")
	if _, err := os.Stat(dir); err == nil {
		t.Error("the folder was made all the same")
	}
}

func TestBadSpecsLeaveNothing(t *testing.T) {
	network := must(Open(t.TempDir(), sampleApplication))
	city := Description{ID: "city"}
	for words, spec := range map[string]Spec{
		"cannot name an organization": {Description: Description{ID: "../city"}},
		"others can dial":             {Description: city, Host: "city.example:7051"},
		"0 to 4 orderers":             {Description: city, Orderers: -1},
		"is not a port":               {Description: city, PeerPort: 70000},
		"given to another part":       {Description: city, PeerPort: 7000, GatewayPort: 7000},
		"cannot be valid":             {Description: city, ValidFor: -time.Hour},
	} {
		_, err := network.Create(spec)
		wantError(t, err, words)
	}
	if nodes := must(Open(network.Dir, sampleApplication)).Nodes; len(nodes) > 0 {
		t.Errorf("%s was left", nodes[0].Dir)
	}
}

func TestJoinNeedsTheNodesOwnKeysInTheInvitation(t *testing.T) {
	city, cityRequest := machine(t, "city", 1)
	impostor, _ := machine(t, "city", 1)
	stranger, _ := machine(t, "district", 0)
	founding := Founding{Requests: []*Request{cityRequest}}
	invitation := must(sampleApplication.Found(founding))

	wantError(t, impostor.Join(invitation), "other certificates")
	wantError(t, stranger.Join(invitation), "does not name district")
	wantError(t, stranger.Up(t.Context()), "has not joined")
	for range 2 {
		if err := city.Join(invitation); err != nil {
			t.Fatal(err)
		}
	}
	wantError(t, must(Open(city.Dir, sampleApplication)).Join(must(sampleApplication.Found(founding))), "member of another network")

	err := filepath.WalkDir(city.Nodes[0].Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && must(entry.Info()).Mode().Perm()&0o077 != 0 {
			t.Errorf("others can read %s", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestDocuments(t *testing.T) {
	_, request := machine(t, "city", 1)
	path := filepath.Join(t.TempDir(), "request.json")
	if err := request.Save(path); err != nil {
		t.Fatal(err)
	}
	text := string(must(os.ReadFile(path)))
	read := func(text string) (*Request, error) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return ReadRequest(path)
	}
	if must(read("\uFEFF"+strings.ReplaceAll(text, "\n", "\r\n"))).Fingerprint() != request.Fingerprint() {
		t.Error("saving the file in Notepad changed its fingerprint")
	}
	if must(read(strings.Replace(text, "7051", "7052", 1))).Fingerprint() == request.Fingerprint() {
		t.Error("the fingerprint does not cover the address")
	}
	for words, damaged := range map[string]string{
		"is no join request":     text[:len(text)/2],
		`its kind is "change"`:   strings.Replace(text, requestKind, changeKind, 1),
		"use a newer one":        strings.Replace(text, `"format": 1`, `"format": 2`, 1),
		"holds the certificates": strings.Replace(text, `"id": "city"`, `"id": "audit"`, 1),
		"larger than 16 MB":      text + strings.Repeat(" ", maxDocumentSize),
	} {
		_, err := read(damaged)
		wantError(t, err, words)
	}
}

func TestEdits(t *testing.T) {
	var requests []*Request
	for i, id := range []string{"city", "district", "audit", "east", "west"} {
		_, request := machine(t, id, min(1, 4-i))
		requests = append(requests, request)
	}
	config := must(sampleApplication.Found(Founding{Requests: requests})).genesis.Config
	_, north := machine(t, "north", 0)
	onLoopback, atCity := *north, *north
	onLoopback.Member.Peer.Host, atCity.Member.Peer = loopback, requests[0].Member.Peer
	for words, edit := range map[string]Edit{
		"exactly one thing":           {RemoveNode: "west", Endorsers: []string{"city"}},
		"cannot be removed":           {RemoveNode: "city"},
		"change the endorsers first":  {RemoveNode: "audit"},
		"remove that first":           {RemoveNode: "east"},
		`"north" is not a member`:     {RemoveNode: "north"},
		"west is a member already":    {AddNode: requests[4]},
		"a loopback address":          {AddNode: &onLoopback},
		"the address of another part": {AddNode: &atCity},
		"no orderer at":               {RemoveOrderer: "west.example:7050"},
		"north is not a member":       {Endorsers: []string{"city", "north"}},
	} {
		_, err := edit.apply(config, "city")
		wantError(t, err, words)
	}
	_, spare := machine(t, "west", 1)
	for _, edit := range []Edit{
		{AddNode: north}, {RemoveNode: "west"}, {Endorsers: []string{"city", "east", "west"}},
		{AddOrderer: &spare.Orderers[0]}, {RemoveOrderer: "east.example:7050"},
	} {
		after := must(channel.Read(must(must(edit.apply(config, "city")).Genesis()))).Config
		if edit.doneIn(config) || !edit.doneIn(after) {
			t.Errorf("%s: done before %v, after %v", edit, edit.doneIn(config), edit.doneIn(after))
		}
	}
}

func TestLeftoversInTheFolder(t *testing.T) {
	network, request := machine(t, "city", 1)
	copyAs := func(name string) {
		if err := os.CopyFS(filepath.Join(network.Dir, name), os.DirFS(network.Nodes[0].Dir)); err != nil {
			t.Fatal(err)
		}
	}
	copyAs(".new-1") // an init that was killed
	if nodes := must(Open(network.Dir, sampleApplication)).Nodes; len(nodes) != 1 {
		t.Errorf("found %d nodes", len(nodes))
	}
	copyAs("city.backup")
	_, err := Open(network.Dir, sampleApplication)
	wantError(t, err, "if it is a copy")

	// The next FoundLocal deletes every node, so none may come to hold anything.
	must(os.Create(filepath.Join(network.Dir, foundingFile))).Close()
	_, err = network.Create(Spec{Description: Description{ID: "east"}})
	wantError(t, err, "was interrupted")
	wantError(t, network.Join(must(sampleApplication.Found(Founding{Requests: []*Request{request}}))), "was interrupted")
}

func TestSignaturesCoverTheWholeChange(t *testing.T) {
	city, cityRequest := machine(t, "city", 1)
	_, auditRequest := machine(t, "audit", 0)
	_, east := machine(t, "east", 0)
	invitation := must(sampleApplication.Found(Founding{Requests: []*Request{cityRequest, auditRequest}}))
	if err := city.Join(invitation); err != nil {
		t.Fatal(err)
	}
	s := &session{node: city.Nodes[0]}
	for name, alter := range map[string]func(*Change){
		"nothing": func(*Change) {},
		"kind":    func(c *Change) { c.Edit.AddNode.Kind = "city" },
		"prefix":  func(c *Change) { c.Edit.AddNode.Prefix = "400" },
		"address": func(c *Change) { c.Edit.AddNode.Member.Peer.Port++ },
		"signer":  func(c *Change) { c.Signatures["audit"] = c.Signatures["city"] },
	} {
		request := *east
		change := &Change{Chain: invitation.chain(), Edit: Edit{AddNode: &request}}
		if err := city.Sign(must(s.review(invitation.genesis, change))); err != nil {
			t.Fatal(err)
		}
		alter(change)
		if _, err := s.review(invitation.genesis, change); name == "nothing" && err != nil {
			t.Error(err)
		} else if name != "nothing" {
			wantError(t, err, "altered after signing")
		}
	}
}

func TestAVersionNameStandsForOneProgram(t *testing.T) {
	network, _ := machine(t, "city", 1)
	program := filepath.Join(t.TempDir(), "program")
	install := func(text string) error {
		if err := os.WriteFile(program, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := network.addRelease(network.Nodes[0], Definition{"sample", "1", 1}, []string{program}, "city")
		return err
	}
	for range 2 {
		if err := install("old"); err != nil {
			t.Fatal(err)
		}
	}
	wantError(t, install("new"), "a new version name")
}

func TestStatusWarnsBeforeCertificatesEnd(t *testing.T) {
	network, request := machine(t, "city", 1)
	if err := network.Join(must(sampleApplication.Found(Founding{Requests: []*Request{request}}))); err != nil {
		t.Fatal(err)
	}
	for validFor, want := range map[time.Duration]bool{ExpiryWarning - time.Hour: true, ExpiryWarning + time.Hour: false} {
		if err := network.Renew(t.Context(), validFor); err != nil {
			t.Fatal(err)
		}
		warnings := must(network.Status(t.Context())).Warnings
		if slices.ContainsFunc(warnings, func(w string) bool { return strings.Contains(w, "expires in 59 days") }) != want {
			t.Errorf("valid for %s: warnings are %q", validFor, warnings)
		}
	}
}

func TestOnlyOneLocalGatewayHasTheBrokersUsualPort(t *testing.T) {
	for _, c := range []struct {
		id, host string
		usual    bool
	}{{"city", loopback, true}, {"district", loopback, false}, {"district", "chain.district.example", true}} {
		node := &Node{Description: Description{ID: c.id}, Host: c.host, invitation: &Invitation{Founder: "city"}}
		if command := node.Gateway(nil).command; slices.Contains(command, "--queue-listen") == c.usual {
			t.Errorf("%s on %s runs %q", c.id, c.host, command)
		}
	}
}

func TestPartIsKnownByItsLockAndNotItsID(t *testing.T) {
	part := Part{Node: "city", Name: "sleeper", dir: t.TempDir(), command: []string{"sleep", "600"}}
	// What a reboot leaves: the id of some other process, here this one.
	if err := os.WriteFile(part.pidFile(), fmt.Append(nil, os.Getpid()), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := part.Kill(t.Context()); err != nil || part.Running() {
		t.Fatalf("a stale id counts as running (%v)", err)
	}
	if err := part.Start(); err != nil || !part.Running() {
		t.Fatalf("not running after Start (%v)", err)
	}
	if err := part.Stop(t.Context()); err != nil || part.Running() {
		t.Fatalf("running after Stop (%v)", err)
	}

	part.command, part.Port = []string{"sh", "-c", "echo cannot open the ledger"}, (&portPicker{taken: map[int]bool{}}).free()
	wantError(t, new(Network).start(t.Context(), part), "cannot open the ledger")
}
