package testnetwork

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/databases"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func TestFileCollection(t *testing.T) {
	t.Parallel()
	f := newDepot(t)
	for _, c := range []struct {
		name string
		test func(depot)
	}{
		{"a large attachment", func(d depot) { largeAttachment(d.on(databases.SFTP(d.t))) }},
		{"every form gives the same rows", everyForm},
		{"Excel's ids and dates", excelValues},
		{"ambiguous files", ambiguousFiles},
		{"extra columns", extraColumns},
		{"declared uploads", declaredUploads},
		{"archives", archives},
		{"real files", realFiles},
		{"Shanghai on OpenSSH", func(d depot) { shanghaiFolder(d.on(databases.SFTP(d.t))) }},
		{"Shanghai on vsftpd", func(d depot) { shanghaiFolder(d.on(databases.FTP(d.t))) }},
		{"Shanghai on vsftpd with TLS", func(d depot) { shanghaiFolder(d.on(databases.FTPS(d.t))) }},
		{"attachments", func(d depot) { shanghaiAttachments(d.on(databases.SFTP(d.t))) }},
		{"retention", func(d depot) { fileRetention(d.on(databases.SFTP(d.t))) }},
		{"a download cut short", cutShort},
		{"file servers", fileServers},
		{"Shandong on PostgreSQL", func(d depot) { withDatabase(d.on(databases.SFTP(d.t)), databases.PostgreSQL(d.t)) }},
		{"Shandong on MariaDB", func(d depot) { withDatabase(d.on(databases.FTPS(d.t)), databases.MariaDB(d.t)) }},
		{"a crash", func(d depot) { killedFetch(d.on(databases.SFTP(d.t))) }},
	} {
		f.sub(c.name, func(f front) { c.test(depot{front: f}) })
	}
	f.node.Stop()
	f.node.Verify().Want(t, 0)
}

// depot is an agency with, perhaps, a file server registered on a node.
type depot struct {
	front
	files  *databases.FileServer
	server string
}

func newDepot(t *testing.T, flags ...string) depot {
	f := front{t: t, node: harness.Serve(t, flags...)}
	f.agency = f.node.Agency("市场监管局")
	f.user = f.agency.Cataloger
	f.node.Admin.Call("POST /allowed-hosts", harness.Fields{"network": "127.0.0.1"})
	return depot{front: f}
}

func (d depot) on(files *databases.FileServer) depot {
	d.files, d.server = files, d.user.Call("POST /file-servers", files.Registration(d.t.Name())).Text("id")
	return d
}

// filed is an entry and a task that feeds it with files.
type filed struct {
	depot
	code, task string
}

// entry publishes one that, without items, has a key, a name, a date and an amount.
func (d depot) entry(items ...*ledgerpb.Item) string {
	if items == nil {
		items = []*ledgerpb.Item{
			{Name: "编号", Field: "k", Length: 18, Key: true}, {Name: "名称", Field: "v", Length: 40},
			{Name: "日期", Field: "d", Type: "date"}, {Name: "金额", Field: "n", Type: "number", Length: 12, Scale: 2},
		}
	}
	return d.publish(fmt.Sprint("名录", d.user.Get("/tasks").Int("total")), items...)
}

func (d depot) uploads(mode string, items ...*ledgerpb.Item) filed {
	code := d.entry(items...)
	return filed{d, code, d.user.Call("POST /tasks", harness.Fields{"entry": code, "mode": mode}).Text("id")}
}

func (d depot) request(code, folder string, settings harness.Fields) harness.Fields {
	request := harness.Fields{"entry": code, "server": d.server, "folder": folder, "convention": "shanghai"}
	maps.Copy(request, settings)
	return request
}

func (d depot) folder(folder string, settings harness.Fields, items ...*ledgerpb.Item) filed {
	d.files.Put(d.t, folder+"/.keep", "")
	code := d.entry(items...)
	if settings["convention"] == "shandong" {
		d.db.Exec(d.t, d.user.Call("POST /file-tasks/ddl", d.request(code, folder, settings)).Text("sql"))
	}
	return filed{d, code, d.user.Call("POST /file-tasks", d.request(code, folder, settings)).Text("id")}
}

func (f filed) await(run harness.JSON) harness.JSON {
	f.t.Helper()
	for range 20 {
		if run = f.user.Get("/runs/" + run.Text("id") + "?wait=20"); run.Text("finished_at") != "" {
			break
		}
	}
	return run
}

func (f filed) upload(name, content, options string) harness.JSON {
	f.t.Helper()
	return f.await(f.user.Call("POST /tasks/"+f.task+"/uploads?"+options, client.File(harness.File(f.t, name, content))))
}

func (f filed) collect(pairs ...string) harness.JSON {
	f.t.Helper()
	return f.await(f.user.Call("POST /tasks/"+f.task+"/runs", harness.Fields{})).Want(f.t, pairs...)
}

// rows gives the current data as "a|b / c|d", sorted.
func (f filed) rows() string {
	f.t.Helper()
	var lines []string
	for _, row := range f.user.Get("/entries/" + f.code + "/rows?limit=1000").List("rows") {
		lines = append(lines, strings.Join(row.Column("", ""), "|"))
	}
	slices.Sort(lines)
	return strings.Join(lines, " / ")
}

func (f filed) wantRows(want string) {
	f.t.Helper()
	if got := f.rows(); got != want {
		f.t.Errorf("the rows are %q, want %q", got, want)
	}
}

// wantFiles reads back the current attachments, or a batch's files, given as pairs of a path and its content.
func (f filed) wantFiles(batch int, pairs ...string) {
	f.t.Helper()
	var got []string
	for _, file := range f.user.Get(fmt.Sprint("/entries/", f.code, "/files?batch=", batch)).List("items") {
		content := f.user.Download("POST /entries/"+f.code+"/files/exports", harness.Fields{"path": file.Text("path"), "batch": batch, "reason": "核对"})
		got = append(got, file.Text("path"), string(content))
		file.Want(f.t, "digest=sha256:"+sha256Of(string(content)))
	}
	if !slices.Equal(got, pairs) {
		f.t.Errorf("the files are %.60q, want %.60q", got, pairs)
	}
}

func (f filed) mentions(answer harness.JSON, texts ...string) {
	f.t.Helper()
	for _, text := range texts {
		if !strings.Contains(answer.String(), text) {
			f.t.Errorf("no %q in %.3000s", text, answer)
		}
	}
}

// followGuide does what the task's page says, and expects one row to be collected.
func (f filed) followGuide() {
	f.t.Helper()
	guide := f.user.Get("/tasks/" + f.task + "/file-guide")
	if f.files == nil {
		f.upload(guide.Text("files.0.path"), guide.Text("files.0.content"), "").Want(f.t, "batch.accepted=1")
		return
	}
	for _, file := range guide.List("files") {
		f.files.Put(f.t, file.Text("path"), file.Text("content"))
	}
	if guide.Text("sql") != "" {
		f.db.Exec(f.t, guide.Text("sql"))
	}
	f.collect("batches=1", "batch.accepted=1", "notes=")
}

func sha256Of(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

// zipOf packs pairs of a name and its content.
func zipOf(t *testing.T, pairs ...string) string {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for pair := range slices.Chunk(pairs, 2) {
		packed, err := archive.Create(pair[0])
		if err == nil {
			_, err = io.WriteString(packed, pair[1])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return file.String()
}
