package testnetwork

import (
	"archive/zip"
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/catalogchain/catalogchain/proto/nodepb"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func init() { cascadeParts["attachments"] = cascadeAttachments }

// zipped packs names and contents, given in turn.
func zipped(files ...string) string {
	var archive bytes.Buffer
	packed := zip.NewWriter(&archive)
	for i := 0; i < len(files); i += 2 {
		if w, err := packed.Create(files[i]); err == nil { // it writes to memory
			_, _ = io.WriteString(w, files[i+1])
		}
	}
	_ = packed.Close()
	return archive.String()
}

// wantArchive checks a delivery's rows, and that it has just some attachments: names and contents, in turn.
func wantArchive(t *testing.T, who *harness.User, route string, order harness.Fields, rows string, files ...string) (delivery string) {
	t.Helper()
	delivery = "/deliveries/" + who.Call(route, order).Text("id")
	who.Await(delivery, "state=ready")
	data := who.Download("GET "+delivery+"/file", nil)
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil || len(archive.File) != 2+len(files)/2 {
		t.Fatalf("the archive is %v: %v", archive, err)
	}
	table, _ := fs.ReadFile(archive, "rows.csv")
	wantRows(t, strings.Join(strings.Fields(harness.Unmarked(t, string(table)))[1:], " "), rows)
	for i := 0; i < len(files); i += 2 {
		got, _ := fs.ReadFile(archive, "attachments/"+files[i])
		wantRows(t, string(got), files[i+1])
	}
	return delivery
}

func cascadeAttachments(t *testing.T, c *cascadeChain) {
	const header, small, outside = "编号,区划,姓名,jhpt_file_path\n", "%PDF 乙的申请表", "%PDF 范围之外的申请表"
	e, who, large := c.Minhang.publishOpen(t), c.Xuhui.Consumer.Cataloger.In(t), strings.Repeat(rand.Text(), 30_000)
	e.collect("rows.zip", zipped("rows.csv", header+"1,310104,甲,/scan/1.pdf\n2,310104,乙,/scan/2.pdf\n3,310112,丙,/scan/outside.pdf\n",
		"scan/1.pdf", large, "scan/2.pdf", small, "scan/outside.pdf", outside))
	var wire struct {
		sync.Mutex
		bytes.Buffer
		broken, resumed bool
	}
	c.tap.meddle.Store(new(func(in *nodepb.FetchRequest, offset int64, piece []byte) error {
		wire.Lock()
		defer wire.Unlock()
		if wire.resumed = wire.resumed || in.Offset > 0; !wire.broken && offset > 0 && strings.Contains(in.Files[0], "/") {
			wire.broken = true
			return errors.New("the line is cut")
		}
		_, err := wire.Write(piece)
		return err
	}))
	defer c.tap.meddle.Store(nil)
	crossed := func(text string) int {
		wire.Lock()
		defer wire.Unlock()
		return strings.Count(wire.String(), text)
	}

	plain := c.Minhang.publishOpen(t)
	plain.collect("内部核查名单.csv", "编号,区划,姓名\n1,310104,甲\n")
	if wantRows(t, c.Xuhui.download(t, c.Xuhui.grant(t, plain, harness.Fields{}, nil)), "1,310104,甲"); crossed("内部核查名单")+crossed("attachment-") > 0 {
		t.Fatal("the name or the digests of an uploaded file crossed")
	}

	narrow := c.Xuhui.grant(t, e, harness.Fields{"items": []string{"编号", "区划"}}, nil)
	who.Refused("delivery.attachments", "POST /grants/"+narrow+"/deliveries", harness.Fields{"attachments": true})
	if wantRows(t, c.Xuhui.download(t, narrow), "1,310104 2,310104 3,310112"); crossed("/scan/")+crossed("%PDF") > 0 {
		t.Fatal("attachments crossed under a grant of only some items")
	}

	grant := c.Xuhui.grant(t, e, harness.Fields{"filter": []harness.Fields{{"item": "区划", "op": "=", "values": []string{"310104"}}}}, nil)
	route, all := "POST /grants/"+grant+"/deliveries", harness.Fields{"attachments": true}
	first := wantArchive(t, who, route, all, "1,310104,甲 2,310104,乙", "1/scan/1.pdf", large, "1/scan/2.pdf", small)
	if sent := who.Get("/transfers?grant=" + grant); sent.Int("items.0.size") < len(large) || !wire.resumed {
		t.Errorf("the stream was resumed: %t; the transfer is %s", wire.resumed, sent)
	}

	// One row changes only its file, and then another changes, and so loses its own.
	e.collect("more.zip", zipped("rows.csv", header+"2,310104,乙,/scan/2.pdf\n", "scan/2.pdf", "%PDF 补正"))
	c.Xuhui.sees(t, c.Minhang)
	wantArchive(t, who, route, harness.Fields{"attachments": true, "since": filepath.Base(first)}, "2,310104,乙,put", "2/scan/2.pdf", "%PDF 补正")
	e.collect("bare.csv", "编号,区划,姓名\n1,310104,丁\n")
	c.Xuhui.sees(t, c.Minhang)
	wantArchive(t, who, route, all, "2,310104,乙 1,310104,丁", "2/scan/2.pdf", "%PDF 补正")
	wantArchive(t, who, "POST "+first+"/replays", nil, "1,310104,甲 2,310104,乙", "1/scan/1.pdf", large, "1/scan/2.pdf", small)
	if crossed(small) != 1 || crossed(large) != 1 || crossed(outside)+crossed("outside.pdf") > 0 {
		t.Errorf("crossed: the small file %d times, the large one %d times, the one outside the grant %d times", crossed(small), crossed(large), crossed(outside))
	}

	folder := filepath.Join(c.Xuhui.Dir, "lake", "transfers", grant, "batches")
	transfers := who.Get("/transfers?grant="+grant).Want(t, "total=3").Column("items", "id")
	kept := filepath.Join(folder, transfers[2], "parcel-00001", "00002.enc")
	sealed, err := os.ReadFile(kept)
	if err != nil || bytes.Contains(sealed, []byte("%PDF")) {
		t.Fatalf("the receiver keeps %q: %v", sealed, err)
	}
	defer harness.ChangeByte(t, kept, string(sealed))()
	gone, away := filepath.Join(folder, transfers[1]), filepath.Join(t.TempDir(), "away")
	if err := os.Rename(gone, away); err != nil {
		t.Fatal(err)
	}
	c.Xuhui.Verify().Want(t, 1, "parcel-00001/00002.enc", "transfer/"+transfers[1])
	if err := os.Rename(away, gone); err != nil {
		t.Fatal(err)
	}
}
