package matrix

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"filippo.io/age"
	"github.com/jackc/pgx/v5"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/test-network/databases"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// Planted is in the provider's rows, and in no record about them.
const Planted = "示例市远帆食品"

// plantedRows has it in a row that passes its entry's checks, and in one that does not.
const plantedRows = "统一社会信用代码,企业名称,行业门类,注册资本,成立日期,住所,登记状态\n" +
	"91990100MA0001000L," + Planted + "有限公司,制造业,500.00,2024-03-04,科创大道50号,2\n" +
	"91990100MA0001037D,另一企业,制造业," + Planted + ",2005-10-02,长桥街349号,2\n"

// entryCode is written with a dash in addresses.
var entryCode = regexp.MustCompile(`^(\d+)/(\d+)$`)

// Resolve puts real objects into a rule's request. It fails if the node refuses to make one.
func (w *World) Resolve(rule Rule) (_ Rule, err error) {
	request := placeholder.ReplaceAllStringFunc(strings.ReplaceAll(rule.Request, `\n`, "\n"), func(name string) (text string) {
		name = strings.Trim(name, "{}")
		if text, literal := strings.CutPrefix(name, "="); literal || err != nil {
			return text
		} else if kind, fresh := strings.CutPrefix(name, "new "); fresh {
			text, err = w.create(kind)
			return text
		}
		text, err = w.object(name)
		return text
	})
	if rule.body = request; rule.Surface != CLI {
		parts := append(strings.SplitN(request, " ", 3), "")
		rule.Method, rule.Path, rule.body = parts[0], parts[1], parts[2]
	}
	return rule, err
}

// Object returns the object of a name, which is made when it is first asked for.
func (w *World) Object(name string) string {
	text, err := w.object(name)
	if err != nil {
		w.t.Fatal(err)
	}
	return text
}

// Forget has an object made again when it is next asked for.
func (w *World) Forget(name string) { delete(w.objects, name) }

func (w *World) object(name string) (string, error) {
	if text, made := w.objects[name]; made {
		return text, nil
	}
	text, err := w.create(name)
	if err == nil {
		w.objects[name] = text
	}
	return text, err
}

func (w *World) create(name string) (string, error) {
	recipe, described := w.recipes[name]
	if !described {
		return w.build(name), nil
	}
	recipe, err := w.Resolve(recipe)
	if err != nil {
		return "", err
	}
	var body any
	if strings.HasPrefix(recipe.body, "@") {
		body = client.File(harness.File(w.t, "rows.csv", recipe.body[1:]))
	} else if recipe.body != "" {
		body = json.RawMessage(recipe.body)
	}
	answer, err := w.Caller(recipe.Allowed).User.Try(recipe.Method+" "+escapeQuery(recipe.Path), body)
	if answer.Text(recipe.field) == "" {
		return "", fmt.Errorf("there is no {%s}: %w", name, cmp.Or(err, fmt.Errorf("no %s in %.600s", recipe.field, answer)))
	}
	return entryCode.ReplaceAllString(answer.Text(recipe.field), "$1-$2"), nil
}

// build makes the objects that no one request can.
func (w *World) build(name string) string {
	asJSON := func(fields harness.Fields) string { return harness.JSON{Value: fields}.String() }
	switch name {
	case "name":
		return "n" + strings.ToLower(rand.Text()[:8])
	case "number":
		w.numbers++
		return strconv.Itoa(w.numbers)
	case "absent":
		return "0"
	case "planted":
		return Planted
	case "rows":
		return plantedRows
	case "content": // of a new entry
		text, _ := json.Marshal(harness.PlainEntry(w.build("name"))) // never fails
		return string(text)
	case "sign-in":
		return asJSON(harness.Fields{"username": w.Consumer.Approver.Username, "password": w.Consumer.Approver.Password})
	case "rows-file":
		return harness.File(w.t, "rows.csv", plantedRows)
	case "own-address":
		return strings.Replace(w.URL, "http:", "https:", 1)
	case "recipient":
		identity, _ := age.GenerateX25519Identity() // never fails
		return identity.Recipient().String()
	case "spare": // a published entry of the provider's
		return strings.Replace(w.Publish(w.Provider, w.build("name")), "/", "-", 1)
	case "sandbox-server": // also the provider's source
		var registration harness.Fields
		w.database, registration = databases.Sandbox(w.t)
		w.database.Exec(w.t, "CREATE TABLE firms (id integer PRIMARY KEY)")
		return asJSON(registration)
	case "boxable": // an entry for the sandbox
		content := harness.PlainEntry(w.build("name"))
		content.SharingModes = []string{"sandbox"}
		return strings.Replace(w.PublishContent(w.Provider, content), "/", "-", 1)
	case "box-table":
		w.Object("box-server")
		w.Object("box-rows")
		w.inSandbox("CREATE TABLE copied AS SELECT * FROM data")
		return "copied"
	case "database":
		w.Object("sandbox-server")
		db := w.database
		return asJSON(harness.Fields{
			"name": w.build("name"), "kind": db.Kind, "host": db.Host, "port": db.Port, "database": db.Database, "user": db.User, "password": db.Password, "ca": db.CA,
		})
	case "sftp":
		if w.files == nil {
			w.files = databases.SFTP(w.t)
		}
		return asJSON(w.files.Registration(w.build("name")))
	case "call":
		app, grant, id := w.Anonymous(), w.Object("call-grant"), ""
		app.Token = w.Object("call-secret")
		app.Get("/data/" + grant + "/rows")
		harness.Eventually(w.t, "the call to be logged", func() bool {
			id = w.Provider.Cataloger.Get("/calls?grant=" + grant).Text("items.0.id")
			return id != ""
		})
		return id
	case "alert": // of repeated refusals
		for range 20 {
			w.Admin.Refused("access.role", "GET /audit/log", nil)
		}
		w.Admin.Call("POST /monitor/checks", nil)
		return w.As(access.SecAdmin, "").Get("/alerts?kind=refusals").Text("items.0.id")
	case "anchor": // asking for a line's proof anchors it
		w.As(access.Auditor, "").Get("/audit/log/" + w.Object("line") + "/proof")
		id, _, _ := strings.Cut(w.Object("line"), ".")
		return id
	}
	w.t.Fatalf("a rule names the unknown object {%s}", name)
	return ""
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
