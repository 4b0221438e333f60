package testnetwork

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/databases"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// declare puts a file on the server, and then its reconciliation file.
func (f filed) declare(path, content string, rows int) {
	f.files.Put(f.t, path, content)
	f.files.Put(f.t, path+".chk", fmt.Sprintf("count=%d\nsha256=%s\n", rows, sha256Of(content)))
}

func (d depot) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func shanghaiFolder(d depot) {
	d.folder("/example", harness.Fields{"algorithm": "sm3"}).followGuide()
	f := d.folder("/in", nil)
	whole, forty := hundredLines()
	d.files.Put(d.t, "/in/2.csv", forty)
	f.mentions(f.collect("state=succeeded", "batches=0"), "/in/2.csv waits for its reconciliation file")

	// Neither a count nor a digest that disagrees lets it in, and the later file waits behind it.
	f.declare("/in/10.csv", "编号,名称,日期,金额\n000,改名,,\n001,错,2023-02-29,\n", 2)
	d.files.Put(d.t, "/in/2.csv.chk", "count=100\nsha256="+sha256Of(forty))
	f.mentions(f.collect("batches=0", "mismatched=1"), "the file has 40 rows, where 100 were declared")
	d.user.Get("/tasks/"+f.task+"/reconciliations").Want(d.t, "items.0.declared=100", "items.0.read=40", "items.0.result=mismatched")
	d.files.Put(d.t, "/in/2.csv.chk", "count=100\nsha256="+sha256Of(whole))
	f.mentions(f.collect("batches=0", "mismatched=1"), "does not have the declared sha256")
	d.user.Get("/tasks/"+f.task).Want(d.t, "last_batch=0", "fetching.firing_alerts=1")

	d.files.Put(d.t, "/in/2.csv", whole)
	f.collect("batches=2", "bad_rows=1", "problems.0.field=/in/10.csv C3", "batch.reconciliation.period=/in/10.csv", "batch.reconciliation.result=matched")
	d.user.Get("/tasks/"+f.task).Want(d.t, "fetching.firing_alerts=0")
	if rows := f.rows(); !strings.HasPrefix(rows, "000|改名|| / 001|企业1||") || strings.Count(rows, " / ") != 99 {
		d.t.Errorf("the rows are %.100q", rows)
	}
	f.wantFiles(1, "/in/2.csv", whole)

	// It is not collected again when it is touched, nor missed when it is cleared away.
	f.collect("batches=0", "notes=")
	local, later := filepath.Join(d.files.Root, "in"), time.Now().Add(-time.Hour)
	d.must(cmp.Or(os.Chtimes(local+"/2.csv", later, later), os.Remove(local+"/10.csv")))
	f.mentions(f.collect("batches=0", "mismatched=0"), "sent again unchanged")
	d.files.Put(d.t, "/in/2.chk", "count=100\nsha256="+sha256Of(whole)) // nor when it is declared under both names
	f.collect("batches=0", "mismatched=0")

	name := encoded(d.t, simplifiedchinese.GBK, "/in/一月/企业 名录")
	d.files.Put(d.t, name+".csv", cleanFile)
	d.files.Put(d.t, name+".CHK", fmt.Sprintf(`{"count": 2, "size": %d}`, len(cleanFile)))
	d.files.Put(d.t, "/in/idle.chk", "count=0")
	f.collect("batches=1", "batch.reconciliation.table=企业 名录.csv")
	f.wantFiles(3, "/in/一月/企业 名录.csv", cleanFile)
	d.user.Get("/tasks/"+f.task+"/reconciliations").Want(d.t, "items.1.period=/in/idle", "items.1.declared=0", "items.1.result=matched")

	f.declare("/in/坏.csv", "编号,名称,日期,金额\n1,甲,,,多\n", 1)
	f.collect("failure.code=file.surplus_field", "failure.field=/in/坏.csv E2")
}

func shanghaiAttachments(d depot) {
	settings := harness.Fields{"attachments": true, "max_file_mb": 1}
	d.folder("/example", settings).followGuide()
	f := d.folder("/in", settings, &ledgerpb.Item{Name: "编号", Key: true})
	large := strings.Repeat("扫描件", 100_000)
	d.files.Put(d.t, "/证照/甲.pdf", large)
	f.declare("/in/1.csv", "编号,jhpt_file_path\n1,/证照/甲.pdf\n2,/证照/乙.pdf\n3,\n4,证照/甲.pdf\n5,/../config\n6,/证照/a&b.pdf\n7,/"+strings.Repeat("长", 200)+"\n", 7)
	f.collect("failure.code=remote.missing", "failure.field=/in/1.csv B3", "batches=0")

	other := filepath.Join(d.files.Root, "证照/乙.pdf")
	d.must(os.Symlink("甲.pdf", other))
	f.collect("failure.code=remote.link")
	d.must(os.Remove(other))
	d.files.Put(d.t, "/证照/乙.pdf", large+large)
	f.mentions(f.collect("mismatched=1"), "threshold of 1 MB")
	d.files.Put(d.t, "/证照/乙.pdf", "")
	f.mentions(f.collect("batch.accepted=2", "batch.set_aside=5", "batch.attachments=2"), "is empty", "must start with /", "without , ", "longer than 200")
	f.wantFiles(0, "/证照/乙.pdf", "", "/证照/甲.pdf", large)
}

// largeAttachment fetches and exports a file far larger than the memory that the node may take for it. A smaller one
// comes first, since a new node's heap grows to the collector's goal on the first garbage of any kind.
func largeAttachment(d depot) {
	const allowedMB = 64
	before, peak := peakAfterAttachment(d, "/small", 128<<20), peakAfterAttachment(d, "/large", 512<<20)
	if d.t.Logf("the node's peak memory went from %d to %d MB", before, peak); peak > before+allowedMB {
		d.t.Error("it has grown with the file")
	}
}

func peakAfterAttachment(d depot, folder string, size int64) int {
	f, video := d.folder(folder, harness.Fields{"attachments": true}, &ledgerpb.Item{Name: "编号", Key: true}), folder+".mp4"
	d.files.Put(d.t, video, "")
	d.must(os.Truncate(filepath.Join(d.files.Root, video), size))
	f.declare(folder+"/1.csv", "编号,jhpt_file_path\n1,"+video+"\n", 1)
	f.collect("batch.attachments=1")
	sum := sha256.New()
	_, err := d.user.API().Download(d.t.Context(), "POST", "/entries/"+f.code+"/files/exports", harness.Fields{"path": video, "reason": "核对"}, sum)
	d.must(err)
	d.user.Get("/entries/"+f.code+"/files").Want(d.t, fmt.Sprint("items.0.size=", size), fmt.Sprintf("items.0.digest=sha256:%x", sum.Sum(nil)))
	_, peak := d.node.Memory()
	return peak
}

// relay passes an FTP control connection on, and lets change see each line in either direction.
func (d depot) relay(to string, change func(line string) string) (port int) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	d.must(err)
	d.t.Cleanup(func() { _ = listener.Close() })
	pass := func(from, to net.Conn) {
		defer to.Close()
		for lines := bufio.NewScanner(from); lines.Scan(); {
			_, _ = io.WriteString(to, change(lines.Text())+"\r\n") // the other direction ends too
		}
	}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			if far, err := net.Dial("tcp", to); err == nil {
				go pass(near, far)
				go pass(far, near)
			}
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port
}

// cutShort has vsftpd send 40 of 100 lines and then reply 426, and next send them all and still reply 426.
func cutShort(d depot) {
	files := databases.FTP(d.t)
	whole, forty := hundredLines()
	local := filepath.Join(files.Root, "in/rows.csv")
	var tries, sending atomic.Int32
	files.Settings.Port = d.relay(files.Settings.Address(), func(line string) string {
		switch {
		case strings.HasPrefix(line, "RETR") && strings.HasSuffix(line, "rows.csv"):
			if sending.Store(tries.Add(1)); tries.Load() == 1 {
				_ = os.Truncate(local, int64(len(forty))) // the run's failure shows that it worked
			}
		case strings.HasPrefix(line, "226"):
			if try := sending.Swap(0); try == 1 || try == 2 {
				_ = os.WriteFile(local, []byte(whole), 0o644) // as does the last run's success
				return "426 Failure writing network stream."
			}
		}
		return line
	})
	f := d.on(files).folder("/in", nil)
	f.declare("/in/rows.csv", whole, 100)
	f.mentions(f.collect("failure.code=remote.cut_short", "batches=0"), fmt.Sprintf("after %d of %d bytes", len(forty), len(whole)))
	if tries.Load() == 1 {
		d.user.Get("/tasks/"+f.task).Want(d.t, "fetching.failures=1")
	}
	// The node tries again by itself, after five seconds and then ten; the test hurries the last try.
	harness.Eventually(d.t, "a second failure", func() bool { return d.user.Get("/tasks/"+f.task).Int("fetching.failures") == 2 })
	f.collect("state=succeeded")
	d.user.Get("/tasks/"+f.task+"/batches").Want(d.t, "total=1", "items.0.accepted=100")
}

func fileServers(d depot) {
	files := databases.SFTP(d.t)
	key := harness.File(d.t, "key", files.Credentials.PrivateKey)
	add := []string{"file-server", "add", "前置机", "--kind", "sftp", "--host", "127.0.0.1", "--port", fmt.Sprint(files.Settings.Port), "--user", files.Credentials.User, "--private-key", key}
	d.user.Run("", add...).Want(d.t, 1, "shows the host key SHA256:")
	d.files, d.server = files, d.user.CLIJSON(append(add, "--host-key", "256 "+files.Settings.HostKey+" root@front (ECDSA)")...).Text("id")
	d.user.Run("", "file-server", "update", d.server, "--host-key", "SHA256:other").Want(d.t, 1, "give the user and password again")
	files.Put(d.t, "/root/in/1.csv", "")
	if shown := d.user.CLI("file-server", "update", d.server, "--root", "root", "--json"); strings.Contains(shown, "PRIVATE") || !strings.Contains(shown, files.Settings.HostKey) {
		d.t.Errorf("the server is shown as %s", shown)
	}
	d.user.Refused("not_found", "GET /sources/"+d.server, nil)
	d.node.Agency("教育局").Cataloger.In(d.t).Refused("not_found", "GET /file-servers/"+d.server, nil)
	d.node.As(access.Auditor, "").In(d.t).Refused("access.role", "DELETE /file-servers/"+d.server, nil)

	task := []string{d.entry(), "--server", d.server, "--convention", "shanghai", "--folder"}
	d.user.Run("", append([]string{"folder", "check"}, append(task, "/none")...)...).Want(d.t, 1, "/none is not on the file server")
	d.user.Run("", append([]string{"folder", "check"}, append(task, "/../in")...)...).Want(d.t, 1, "not a usable path")
	f := filed{d, task[0], d.user.CLIJSON(append([]string{"folder", "start"}, append(task, "/in", "--schedule", "realtime")...)...).Text("id")}
	d.user.Run("", "folder", "example", f.task).Want(d.t, 0, "sftp://"+files.Settings.Address()+"/root/in", "count=1")
	f.declare("/root/in/1.csv", cleanFile, 2)
	harness.Eventually(d.t, "the file to be collected", func() bool { return d.user.Get("/tasks/"+f.task).Int("last_batch") == 1 })
	d.user.CLI("task", "close", f.task)
	d.user.CLI("file-server", "delete", d.server)
}

// killedFetch appends, so a file that was collected twice would show.
func killedFetch(d depot) {
	f := d.folder("/in", nil, &ledgerpb.Item{Name: "名称"})
	var want []string
	for i := range 20 {
		want = append(want, fmt.Sprintf("企业%02d", i))
		f.declare(fmt.Sprint("/in/", i, ".csv"), "名称\n"+want[i]+"\n", 1)
	}
	run := d.user.Call("POST /tasks/"+f.task+"/runs", harness.Fields{})
	harness.Eventually(d.t, "a first batch", func() bool { return d.user.Get("/tasks/"+f.task).Int("last_batch") > 0 })
	d.node.Kill()
	d.node.Start()
	f.await(run).Want(d.t, "state=succeeded")
	f.wantRows(strings.Join(want, " / "))
}
