package testnetwork

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/databases"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func init() { sharingModes["file"] = sharingMode{sharingByFile, startFiles} }

func (c *sharingCity) addFileServer(t *testing.T, server *databases.FileServer) string {
	t.Helper()
	return c.Consumer.Cataloger.In(t).Call("POST /file-servers",
		source.FileServerInput{Name: server.Settings.Kind, Settings: server.Settings, Credentials: server.Credentials}).Text("id")
}

// arrived gives the file of a delivery that is on a server, and its path.
func arrived(server *databases.FileServer, delivery, ending string) (content, path string) {
	paths, _ := filepath.Glob(filepath.Join(server.Root, "接收", "*_"+delivery+ending))
	if len(paths) != 1 {
		return "", ""
	}
	file, _ := os.ReadFile(paths[0])
	return string(file), paths[0]
}

// startFiles fetches in both ways, which must be refused alike.
func startFiles(t *testing.T, c *sharingCity) sharingConnect {
	server := databases.SFTP(t)
	c.Consumer.Cataloger.Call("POST /destinations", harness.Fields{"name": "前置机", "server": c.addFileServer(t, server), "folder": "接收"})
	return func(t *testing.T, grant string) sharingFetch {
		who, route := c.Consumer.Cataloger.In(t), "POST /grants/"+grant+"/deliveries"
		return func() (string, error) {
			sent, sendErr := delivered(who, route, harness.Fields{"destination": "前置机"})
			data, _ := arrived(server, sent.Text("id"), ".csv")
			prepared, err := delivered(who, route, harness.Fields{})
			if err == nil {
				data += string(who.Download("GET /deliveries/"+prepared.Text("id")+"/file", nil))
			}
			if (err == nil) != (sendErr == nil) || err != nil && err.Error() != sendErr.Error() {
				return data, errors.New("SFTP and the download differ: " + errors.Join(sendErr, err).Error())
			}
			return data, err
		}
	}
}

func sharingByFile(t *testing.T) {
	t.Parallel()
	c, sftp, ftps := newSharingCity(t), databases.SFTP(t), databases.FTPS(t)
	who, e := c.Consumer.Cataloger, c.publish(t)
	e.collect("rows.csv", residents+"003,=1+1,,310104,1,无\n004,赵六,,310104,很多,无\n")
	grant := e.decide(e.apply("file", nil), "approve", harness.Fields{"items": []string{"编号", "姓名", "身份证号"}})
	same := func(got, want string) {
		t.Helper()
		if got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}

	saved := filepath.Join(t.TempDir(), "list.xlsx")
	who.Run("", "grant", "download", grant, "-o", saved).Want(t, 0, "not in the file: 1")
	harness.Run(t, "file", "read", saved).Want(t, 0, `{"编号":"001","姓名":"张三","身份证号":"110***********002X","_watermark":"WM`+grant, `"=1+1"`)
	checked := who.CLIJSON("delivery", "check", saved, "--confirm").Want(t, "rows=3", "set_aside=1")
	c.Provider.Cataloger.CLIJSON("delivery", "downloads", checked.Text("id")).Want(t, "total=1", "items.0.address=127.0.0.1")
	c.Provider.Cataloger.Refused("access.other_agency", "POST /delivery-checks", harness.Fields{"digest": checked.Text("file"), "confirm": true})
	harness.ChangeByte(t, saved, "sheet1.xml")
	who.Run("", "delivery", "check", saved).Want(t, 1, "no delivery on the ledger")

	who.Refused("destination.not_encrypted", "POST /destinations", harness.Fields{"name": "明文", "server": c.addFileServer(t, databases.FTP(t))})
	who.CLI("destination", "add", "甲", "--server", c.addFileServer(t, ftps), "--folder", "接收")
	file, _ := arrived(ftps, who.CLIJSON("delivery", "send", grant, "--destination", "甲", "--format", "txt").Text("id"), ".txt")
	same(strings.ReplaceAll(harness.Unmarked(t, file), "\x01", "|"), "编号|姓名|身份证号\n001|张三|110***********002X\n002|李四|440***********0014\n003|=1+1|\n")

	who.CLI("destination", "add", "乙", "--server", c.addFileServer(t, sftp), "--folder", "接收")
	subscription, last := who.CLIJSON("delivery", "send", grant, "--destination", "乙", "--continuing").Text("id"), ""
	next := func() string {
		t.Helper()
		before := last
		harness.Eventually(t, "the next file", func() bool {
			last = who.Get("/subscriptions/" + subscription).Text("delivered")
			return last != before
		})
		return last
	}
	first := next()
	whole, _ := arrived(sftp, first, ".csv")
	same(harness.Unmarked(t, whole), "\uFEFF编号,姓名,身份证号\r\n001,张三,110***********002X\r\n002,李四,440***********0014\r\n003,'=1+1,\r\n")
	who.Refused("destination.in_use", "DELETE /destinations/乙", nil)
	who.CLI("delivery", "pause", subscription)
	e.collect("rows.csv", residentsHeader+",jhpt_delete\n002,李四,,,,,1\n")
	e.collect("rows.csv", residentsHeader+"\n004,赵六,,310104,1,无\n")
	c.Kill()
	c.Start()
	who.CLI("delivery", "resume", subscription)
	changes, path := arrived(sftp, next(), "_changes.csv")
	same(harness.Unmarked(t, changes), "\uFEFF编号,姓名,身份证号,_op\r\n002,,,delete\r\n004,赵六,,put\r\n")
	report, _ := arrived(sftp, last, "_changes.csv.json")
	harness.Parse(t, report).Want(t, "rows=2", "deleted=1", "set_aside=0", "since="+first, "file="+who.CLIJSON("delivery", "check", path).Text("file"))
	same(who.CLI("grant", "download", grant, "--since", first, "-o", "-"), changes)
	file, _ = arrived(sftp, who.CLIJSON("delivery", "replay", first).Text("id"), ".csv")
	same(file, whole)

	who.Refused("delivery.attachments", "POST /grants/"+grant+"/deliveries", harness.Fields{"attachments": true})
	sharingWithAttachments(t, c)
}

// sharingWithAttachments delivers an unmasked sensitive item, and the files of only the rows in scope.
func sharingWithAttachments(t *testing.T, c *sharingCity) {
	who, e := c.Consumer.Cataloger, c.publish(t, func(content *ledgerpb.Content) { content.Items = content.Items[:3] })
	var upload bytes.Buffer
	packed := zip.NewWriter(&upload)
	for name, content := range map[string]string{
		"rows.csv":   "编号,姓名,身份证号,jhpt_file_path\n001,张三,11010519491231002X,/scan/1.pdf\n002,李四,,/scan/2.pdf\n",
		"scan/1.pdf": "%PDF 张三的申请表", "scan/2.pdf": "%PDF 李四的申请表",
	} {
		if w, err := packed.Create(name); err == nil { // it writes to memory
			_, _ = io.WriteString(w, content)
		}
	}
	_ = packed.Close()
	e.collect("rows.zip", upload.String())
	grant := e.decide(e.apply("file", harness.Fields{"filter": []harness.Fields{{"item": "编号", "op": "=", "values": []string{"001"}}}}),
		"approve", harness.Fields{"terms": harness.Fields{"masks": harness.Fields{"身份证号": "none"}}})
	who.Refused("key.none", "POST /grants/"+grant+"/deliveries", nil)
	dir := t.TempDir()
	key, other, sealed, plain := filepath.Join(dir, "key"), filepath.Join(dir, "other"), filepath.Join(dir, "a.zip.age"), filepath.Join(dir, "a.zip")
	c.Consumer.Approver.CLI("key", "lodge", strings.TrimSpace(who.CLI("key", "new", "-o", key)))
	who.CLI("key", "new", "-o", other)
	who.Run("", "grant", "download", grant, "--attachments", "-o", sealed).Want(t, 0, "catalogchain decrypt")
	harness.Run(t, "decrypt", sealed, "--identity", other).Want(t, 1, "private key was not given")
	harness.Run(t, "decrypt", sealed, "--identity", key).Want(t, 0, plain)
	for _, path := range []string{sealed, plain} {
		who.CLIJSON("delivery", "check", path).Want(t, "rows=1", "attachments=1")
	}
	who.CLIJSON("trace", plain).Want(t, "matches.0.grant="+grant)
	who.Run("", "trace", sealed).Want(t, 1, "trace.encrypted")
	archive, err := zip.OpenReader(plain)
	if err != nil || len(archive.File) != 3 {
		t.Fatalf("the archive is %v: %v", archive, err)
	}
	defer func() { _ = archive.Close() }()
	for name, want := range map[string]string{
		"rows.csv": "001,张三,11010519491231002X", "attachments.csv": "1,attachments/1/scan/1.pdf,sha256:", "attachments/1/scan/1.pdf": "张三的申请表",
	} {
		if got, err := fs.ReadFile(archive, name); !strings.Contains(string(got), want) {
			t.Errorf("%s is %q, want %q: %v", name, got, want, err)
		}
	}
}
