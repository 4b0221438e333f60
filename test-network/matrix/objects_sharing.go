package matrix

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/test-network/databases"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// buildSharing makes the objects of sharing and its oversight.
func (w *World) buildSharing(name string) (string, bool) {
	switch name {
	case "sandbox-server": // also the provider's source
		var registration harness.Fields
		w.database, registration = databases.Sandbox(w.t)
		w.database.Exec(w.t, "CREATE TABLE firms (id integer PRIMARY KEY)")
		return asJSON(registration), true
	case "boxable": // an entry for the sandbox
		return w.entryFor("sandbox"), true
	case "box-table":
		w.Object("box-server")
		w.Object("box-rows")
		w.inSandbox("CREATE TABLE copied AS SELECT * FROM data")
		return "copied", true
	case "call":
		app, grant, id := w.Anonymous(), w.Object("call-grant"), ""
		app.Token = w.Object("call-secret")
		app.Get("/data/" + grant + "/rows")
		harness.Eventually(w.t, "the call to be logged", func() bool {
			id = w.Provider.Cataloger.Get("/calls?grant=" + grant).Text("items.0.id")
			return id != ""
		})
		return id, true
	case "alert": // of repeated refusals
		for range 20 {
			w.Admin.Refused("access.role", "GET /audit/log", nil)
		}
		w.Admin.Call("POST /monitor/checks", nil)
		return w.As(access.SecAdmin, "").Get("/alerts?kind=refusals").Text("items.0.id"), true
	case "anchor": // asking for a line's proof anchors it
		w.As(access.Auditor, "").Get("/audit/log/" + w.Object("line") + "/proof")
		id, _, _ := strings.Cut(w.Object("line"), ".")
		return id, true
	}
	return "", false
}

// inSandbox runs a statement as the consumer's analyst.
func (w *World) inSandbox(statement string) {
	clerk, grant := w.Consumer.Cataloger, w.Object("box-grant")
	clerk.CLIJSON("sandbox", "open", grant).Want(w.t, "state=open")
	login := clerk.CLIJSON("sandbox", "password", grant)
	conn, err := pgx.Connect(w.t.Context(), fmt.Sprintf("host=%s port=%d dbname=%s user=%s password=%s sslmode=require",
		login.Text("host"), login.Int("port"), login.Text("database"), login.Text("user"), login.Text("password")))
	if err == nil {
		_, err = conn.Exec(w.t.Context(), statement)
		err = cmp.Or(err, conn.Close(w.t.Context()))
	}
	if err != nil {
		w.t.Fatal(err)
	}
}
