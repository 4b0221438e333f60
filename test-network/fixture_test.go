package testnetwork

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

var newFixture = flag.String("write-fixture", "", "write the data folder of this version under that name; see "+fixtures+"/README.md")

const (
	fixtures = "testdata/folders"
	// firstRelease made no backups, and had another form of encryption.
	firstRelease = "first"
)

// fixture is what a data folder's own version said of it.
type fixture struct {
	Username, Password string
	Checkpoint         string
	Reads              []reading
	// Sensitive has the owner of each entry whose rows are encrypted, and can only be exported.
	Sensitive map[string]string
}

// reading is the lasting fields of an answer, or of each item if it is a list.
type reading struct {
	Role   access.Role
	Agency string `json:",omitempty"`
	Path   string
	Items  []map[string]string
}

// TestEarlierDataFolders opens what each earlier version wrote. It makes its own accounts and
// compares nothing that follows from the date, so it does not age with tokens, grants and passwords.
func TestEarlierDataFolders(t *testing.T) {
	t.Parallel()
	if os.Getenv("CATALOGCHAIN_HOST") == "fabric" {
		t.Skip("the folders have embedded ledgers")
	}
	if *newFixture != "" {
		writeFixture(t, filepath.Join(fixtures, *newFixture))
	}
	found, _ := filepath.Glob(filepath.Join(fixtures, "*", "folder.tar.zst")) // the pattern is sound
	if len(found) == 0 {
		t.Fatal("there is no folder in " + fixtures)
	}
	for _, packed := range found {
		t.Run(filepath.Base(filepath.Dir(packed)), func(t *testing.T) {
			source, err := filepath.Abs(filepath.Dir(packed))
			var f fixture
			if err := errors.Join(err, json.Unmarshal(fileContent(t, source, "answers.json"), &f)); err != nil {
				t.Fatal(err)
			}
			t.Parallel()
			first := filepath.Base(source) == firstRelease
			if !first {
				harness.Run(t, "restore", filepath.Join(source, "backup.tar.zst.age"), "-i", filepath.Join(source, "backup.key"), "--data", t.TempDir()).Want(t, 0, "Passed")
			}
			f.open(t, unpackFolder(t, packed), first)
		})
	}
}

func (f fixture) open(t *testing.T, dir string, first bool) {
	harness.Run(t, "verify", "--data", dir, "--checkpoint", f.Checkpoint).Want(t, 0)
	n := harness.Attach(t, dir).Recover("later")
	if log := n.Log(); strings.Contains(log, "/link/") {
		t.Errorf("a node that has administrators offers to make the first:\n%s", log)
	}
	n.Anonymous().Call("POST /login", harness.Fields{"username": f.Username, "password": f.Password})
	f.compare(t, n)
	if first {
		f.leaveFirstRelease(t, n)
	}
	sharedList(t, n, n.Agency("新设机构"), 2)
	n.Stop()
	if log := n.Log(); strings.Contains(log, "job kind is not registered") {
		t.Errorf("nothing takes a job that the folder's version left:\n%s", log)
	}
	harness.Run(t, "verify", "--data", dir, "--checkpoint", f.Checkpoint).Want(t, 0)
}

// leaveFirstRelease destroys that release's key, and has its plain batches encrypted.
func (f fixture) leaveFirstRelease(t *testing.T, n *harness.Node) {
	officer := n.As(access.SecAdmin, "")
	officer.CLIJSON("keys", "rotate").Want(t, "unreadable=0")
	officer.CLIJSON("keys", "destroy").Want(t, "state=settled", "unreadable=0")
	if ring, err := keys.Load(filepath.Join(n.Dir, "keys")); err != nil || ring.Earlier() {
		t.Fatalf("the ring still has the first release's key: %v", err)
	}
	n.Restart()
	f.compare(t, n)

	plain := func() int {
		files, _ := filepath.Glob(filepath.Join(n.Dir, "lake", "batches", "*", "*", "*.parquet")) // the pattern is sound
		return len(files)
	}
	if plain() == 0 {
		t.Fatal("the folder has no plain batch")
	}
	officer.CLI("policy", "set", "general-1", "--encrypt")
	harness.Eventually(t, "the plain batches to be encrypted", func() bool { return plain() == 0 })
	// That release did not count its plain batches, so taking one off must not wrap around.
	record := n.As(access.Auditor, "").Get("/ledger/records?key=resource/310006003/000001").String()
	if !strings.Contains(record, "rewrites") || strings.Contains(record, "1844674407370955") {
		t.Errorf("the resource is %s", record)
	}
}

func (f fixture) compare(t *testing.T, n *harness.Node) {
	for _, r := range f.Reads {
		now := lastingOf(n.As(r.Role, r.Agency).Get(r.Path))
		for _, then := range r.Items {
			same := func(item map[string]string) bool {
				item = maps.Clone(item)
				maps.DeleteFunc(item, func(field, _ string) bool { return then[field] == "" })
				return maps.Equal(item, then)
			}
			if !slices.ContainsFunc(now, same) {
				t.Errorf("GET %s no longer gives %v, but %.2000s", r.Path, then, fmt.Sprint(now))
			}
		}
	}
	for entry, agency := range f.Sensitive {
		if file := n.As(access.Approver, agency).Download("POST "+entry+"/exports", harness.Fields{"reason": "升级后核对"}); !bytes.HasSuffix(file, []byte("PAR1")) {
			t.Errorf("%s exports %.40q", entry, file)
		}
	}
	// Whatever else this version can list must at least not fail on the old data.
	for _, path := range plainReads(t, n) {
		for _, role := range []access.Role{access.Reviewer, access.Auditor, access.SecAdmin, access.SysAdmin} {
			_, err := n.As(role, "").API().Download(t.Context(), "GET", path, nil, io.Discard)
			if refusal, ok := errors.AsType[*client.Error](err); err != nil && (!ok || refusal.Status >= 500) {
				t.Errorf("GET %s as %s: %v", path, role, err)
			}
		}
	}
}

// plainReads lists the operations that read and have no parameter in their path.
func plainReads(t *testing.T, n *harness.Node) (paths []string) {
	var api struct{ Paths map[string]map[string]any }
	if err := json.Unmarshal(n.Admin.Download("GET /openapi.json", nil), &api); err != nil {
		t.Fatal(err)
	}
	for path, methods := range api.Paths {
		if methods["get"] != nil && !strings.Contains(path, "{") {
			paths = append(paths, path)
		}
	}
	return paths
}

// lastingFields never change with time. Among them are what the ledger, the database, the sealed notes and the lake hold.
var lastingFields = strings.Fields(`id code name username role agency entry grant kind number abstract basis scenario reason summary detail
	description purpose items rows received row_root manifest file subject text`)

func itemsOf(list harness.JSON) []harness.JSON {
	return append(list.List("items"), list.List("entries")...)
}

func lastingOf(answer harness.JSON) (items []map[string]string) {
	list := []harness.JSON{answer}
	if answer.Text("total") != "" && answer.Text("rows") == "" {
		list = itemsOf(answer)
	}
	for _, item := range list {
		fields := map[string]string{}
		for _, field := range lastingFields {
			// A later version may add to an object.
			if text := item.Text(field); text != "" && !strings.Contains(text, `{"`) {
				fields[field] = text
			}
		}
		items = append(items, fields)
	}
	return items
}

func unpackFolder(t *testing.T, packed string) (dir string) {
	dir = t.TempDir()
	plain, err := zstd.NewReader(bytes.NewReader(fileContent(t, packed)))
	if err != nil {
		t.Fatal(err)
	}
	defer plain.Close()
	for files := tar.NewReader(plain); ; {
		entry, err := files.Next()
		if errors.Is(err, io.EOF) {
			return dir
		} else if err != nil {
			t.Fatal(err)
		} else if entry.Typeflag != tar.TypeReg {
			continue
		}
		path := filepath.Join(dir, entry.Name)
		content, err := io.ReadAll(files)
		if err := errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}
