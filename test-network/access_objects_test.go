package testnetwork

import (
	"crypto/rand"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"filippo.io/age"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/test-network/databases"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// plantedValue is in the provider's rows, and in no record about them.
const plantedValue = "示例市远帆食品"

// plantedRows has it in a row that passes its entry's checks, and in one that does not.
const plantedRows = "统一社会信用代码,企业名称,行业门类,注册资本,成立日期,住所,登记状态\n" +
	"91990100MA0001000L," + plantedValue + "有限公司,制造业,500.00,2024-03-04,科创大道50号,2\n" +
	"91990100MA0001037D,另一企业,制造业," + plantedValue + ",2005-10-02,长桥街349号,2\n"

// entryCode is written with a dash in addresses.
var entryCode = regexp.MustCompile(`^(\d+)/(\d+)$`)

// resolve puts real objects into a rule's request.
func (w *accessWorld) resolve(rule *accessRule) {
	request := placeholder.ReplaceAllStringFunc(strings.ReplaceAll(rule.request, `\n`, "\n"), func(name string) string {
		name = strings.Trim(name, "{}")
		if text, literal := strings.CutPrefix(name, "="); literal {
			return text
		} else if kind, fresh := strings.CutPrefix(name, "new "); fresh {
			return w.create(kind)
		}
		return w.object(name)
	})
	parts := append(strings.SplitN(request, " ", 3), "")
	rule.method, rule.path, rule.body = parts[0], parts[1], parts[2]
}

func (w *accessWorld) object(name string) string {
	if _, made := w.objects[name]; !made {
		w.objects[name] = w.create(name)
	}
	return w.objects[name]
}

func (w *accessWorld) create(name string) string {
	recipe, described := w.recipes[name]
	if !described {
		return w.build(name)
	}
	var body any
	if w.resolve(&recipe); strings.HasPrefix(recipe.body, "@") {
		body = client.File(harness.File(w.t, "rows.csv", recipe.body[1:]))
	} else if recipe.body != "" {
		body = json.RawMessage(recipe.body)
	}
	answer, err := w.caller(recipe.allowed).user.Try(recipe.method+" "+escapeQuery(recipe.path), body)
	if answer.Text(recipe.field) == "" {
		w.t.Errorf("there is no {%s}: %v in %.600s", name, err, answer)
	}
	return entryCode.ReplaceAllString(answer.Text(recipe.field), "$1-$2")
}

// build makes the objects that no one request can.
func (w *accessWorld) build(name string) string {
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
		return plantedValue
	case "rows":
		return plantedRows
	case "own-address":
		return strings.Replace(w.URL, "http:", "https:", 1)
	case "recipient":
		identity, _ := age.GenerateX25519Identity() // never fails
		return identity.Recipient().String()
	case "spare": // a published entry of the provider's
		return strings.Replace(w.Publish(w.provider, w.build("name")), "/", "-", 1)
	case "sandbox-server": // also the provider's source
		var registration harness.Fields
		w.database, registration = sandboxServer(w.t)
		w.database.Exec(w.t, "CREATE TABLE firms (id integer PRIMARY KEY)")
		return asJSON(registration)
	case "boxable": // an entry for the sandbox
		content := harness.PlainEntry(w.build("name"))
		content.SharingModes = []string{"sandbox"}
		return strings.Replace(w.PublishContent(w.provider, content), "/", "-", 1)
	case "box-table":
		w.object("box-server")
		w.object("box-rows")
		enterSandbox(w.t, w.caller(asConsumerClerk).user, w.object("box-grant")).want("CREATE TABLE copied AS SELECT * FROM data", "")
		return "copied"
	case "database":
		w.object("sandbox-server")
		db := w.database
		return asJSON(harness.Fields{
			"name": w.build("name"), "kind": db.Kind, "host": db.Host, "port": db.Port, "database": db.Database, "user": db.User, "password": db.Password, "ca": db.CA,
		})
	case "sftp":
		if w.files == nil {
			w.files = databases.SFTP(w.t)
		}
		return asJSON(serverFields(w.build("name"), w.files))
	case "call":
		app, grant, id := w.Anonymous(), w.object("call-grant"), ""
		app.Token = w.object("call-secret")
		app.Get("/data/" + grant + "/rows")
		harness.Eventually(w.t, "the call to be logged", func() bool {
			id = w.provider.Cataloger.Get("/calls?grant=" + grant).Text("items.0.id")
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
		w.As(access.Auditor, "").Get("/audit/log/" + w.object("line") + "/proof")
		id, _, _ := strings.Cut(w.object("line"), ".")
		return id
	}
	w.t.Fatalf("a rule names the unknown object {%s}", name)
	return ""
}
