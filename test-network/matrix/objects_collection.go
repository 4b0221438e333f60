package matrix

import (
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"

	"github.com/catalogchain/catalogchain/test-network/databases"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// buildCollection makes the places that data is collected from.
func (w *World) buildCollection(name string) (string, bool) {
	switch name {
	case "database":
		w.Object("sandbox-server")
		db := w.database
		return asJSON(harness.Fields{
			"name": w.build("name"), "kind": db.Kind, "host": db.Host, "port": db.Port, "database": db.Database, "user": db.User, "password": db.Password, "ca": db.CA,
		}), true
	case "sftp":
		if w.files == nil {
			w.files = databases.SFTP(w.t)
		}
		return asJSON(w.files.Registration(w.build("name"))), true
	case "keyed": // a spare entry whose item is its key
		content := harness.PlainEntry(w.build("name"))
		content.Items[0].Key = true
		return w.PublishContent(w.Provider, content), true
	case "front-table": // for any spare entry, by the method "full"
		request := harness.Fields{"entry": w.Object("new spare"), "source": w.Object("source"), "table": "roster", "method": "full"}
		statements := w.Provider.Cataloger.Call("POST /table-tasks/ddl", request).Text("sql")
		w.database.Exec(w.t, statements+"\nINSERT INTO roster VALUES ('第一福利院')")
		return "roster", true
	case "front-folder": // with a file for any spare entry, under Shanghai's convention
		const rows = "机构名称\n第一福利院\n"
		w.Object("sftp")
		folder := "/" + w.build("name")
		w.files.Put(w.t, folder+"/rows.csv", rows)
		w.files.Put(w.t, folder+"/rows.chk", fmt.Sprintf("count=1\nsize=%d\n", len(rows)))
		return folder, true
	case "front-interface": // with a row for any spare entry
		server := httptest.NewTLSServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(out, `{"data":[{"机构名称":"第一福利院"}]}`)
		}))
		w.t.Cleanup(server.Close)
		ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
		return asJSON(harness.Fields{"url": server.URL, "ca": string(ca)}), true
	}
	return "", false
}
