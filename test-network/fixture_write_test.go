package testnetwork

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// lastingLists are those from which time removes nothing, each with what is read for every item in it.
var lastingLists = map[string][]string{
	"/accounts": nil, "/agencies": {""}, "/applications": {""}, "/backflows": nil, "/categories": nil, "/code-lists": nil,
	"/deliveries": {""}, "/demands": {""}, "/entries": {"/versions"}, "/findings": {""}, "/grants": {""}, "/inquiries": {""},
	"/negative-list": nil, "/nodes": nil, "/norms": nil, "/objections": {""}, "/tasks": {"/batches"}, "/thematic": nil, "/transfers": nil,
	"/audit/log?kind=admin&DAYS": nil, "/calls?DAYS": {"/proof"}, "/backups": nil,
}

// writeFixture keeps the demo's city, since it has something of every feature, and adds an encrypted entry.
func writeFixture(t *testing.T, target string) {
	target, err := filepath.Abs(target)
	if err := errors.Join(err, os.RemoveAll(target), os.MkdirAll(target, 0o755)); err != nil {
		t.Fatal(err)
	}
	demo := harness.Demo(t)
	// Whoever opens the folder later must not have it call the ports of this run.
	for _, id := range demo.Admin.Get("/allowed-hosts").Column("items", "id") {
		demo.Admin.Call("DELETE /allowed-hosts/"+id, nil)
	}
	j := &job{t: t, node: demo, provider: demo.Agency("不动产登记中心"), reviewer: demo.As(access.Reviewer, "")}
	j.draft("产权人账户", harness.Fields{"name": "银行账号", "field": "account", "type": "string", "length": 30, "grade": "general-4", "personal": "sensitive"})
	j.publish()
	task := j.provider.Cataloger.CLIJSON("task", "start", j.code, "--mode", "replace").Text("id")
	j.provider.Cataloger.CLI("task", "upload", task, harness.File(t, "rows.csv", "银行账号\n0062001\n0062002\n"))
	demo.Stop()
	for _, name := range []string{"district", "demo.json", ".demo"} {
		if err := os.RemoveAll(filepath.Join(demo.Dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	key := strings.TrimSpace(harness.Run(t, "key", "new", "-o", filepath.Join(target, "backup.key")).Want(t, 0).Stdout)
	archive := harness.Run(t, "backup", "--data", demo.Dir, "--backup-key", key, "-o", "-").Want(t, 0).Stdout

	n := demo.At(t, demo.Dir)
	clerk := n.As(access.Cataloger, "")
	f := fixture{Username: clerk.Username, Password: clerk.Password, Sensitive: map[string]string{}}
	read := func(role access.Role, agency, path string) harness.JSON {
		answer := n.As(role, agency).Get(path)
		if items := lastingOf(answer); len(items) > 0 {
			f.Reads = append(f.Reads, reading{role, agency, path, items})
		}
		return answer
	}
	days := "from=" + time.Now().AddDate(0, 0, -1).Format(time.DateOnly) + "&to=" + time.Now().AddDate(0, 0, 1).Format(time.DateOnly)
	for list, details := range lastingLists {
		path, query, _ := strings.Cut(strings.Replace(list, "DAYS", days, 1), "?")
		items := itemsOf(read(access.Auditor, "", path+"?limit=200&"+query))
		if len(items) == 0 {
			t.Errorf("the demo has nothing in %s", path)
		}
		for _, item := range items {
			address := path + "/" + item.Text("id")
			if path == "/entries" {
				address = harness.EntryPath(item.Text("code"))
			}
			for _, detail := range details {
				read(access.Auditor, "", address+detail)
			}
			if path != "/entries" || item.Text("attached") != "true" || !strings.HasPrefix(item.Text("code"), "310") {
				continue
			}
			// The rows of a thematic entry are shown only while the grants of its sources last.
			if _, err := clerk.Try("GET /thematic/"+strings.TrimPrefix(address, "/entries/"), nil); err == nil {
				continue
			}
			owner := item.Text("agency")
			if _, err := n.As(access.Cataloger, owner).Try("GET "+address+"/rows", nil); client.HasCode(err, "lake.sensitive") {
				f.Sensitive[address] = owner
			} else {
				read(access.Cataloger, owner, address+"/rows")
			}
		}
	}
	if len(f.Sensitive) == 0 {
		t.Error("the demo has no encrypted rows")
	}
	f.Checkpoint = harness.Parse(t, harness.Run(t, "verify", "--data", n.Dir, "--json").Want(t, 0).Stdout).Text("checkpoint")
	n.Kill() // which leaves journals in the folder too

	var folder bytes.Buffer
	compressed, _ := zstd.NewWriter(&folder, zstd.WithEncoderLevel(zstd.SpeedBestCompression)) // the option is sound
	files := tar.NewWriter(compressed)
	answers, err := json.Marshal(f)
	err = errors.Join(err, files.AddFS(os.DirFS(n.Dir)), files.Close(), compressed.Close())
	for name, content := range map[string][]byte{"folder.tar.zst": folder.Bytes(), "answers.json": answers, "backup.tar.zst.age": []byte(archive)} {
		err = errors.Join(err, os.WriteFile(filepath.Join(target, name), content, 0o644))
	}
	if err != nil {
		t.Fatal(err)
	}
}
