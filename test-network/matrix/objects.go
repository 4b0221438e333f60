package matrix

import (
	"crypto/rand"
	"encoding/json"
	"strconv"
	"strings"

	"filippo.io/age"

	"github.com/catalogchain/catalogchain/test-network/harness"
)

// Planted is in the provider's rows, and in no record about them.
const Planted = "示例市远帆食品"

// plantedRows has it in a row that passes its entry's checks, and in one that does not.
const plantedRows = "统一社会信用代码,企业名称,行业门类,注册资本,成立日期,住所,登记状态\n" +
	"91990100MA0001000L," + Planted + "有限公司,制造业,500.00,2024-03-04,科创大道50号,2\n" +
	"91990100MA0001037D,另一企业,制造业," + Planted + ",2005-10-02,长桥街349号,2\n"

// build makes the objects that no one request can.
func (w *World) build(name string) string {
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
	}
	for _, area := range []func(string) (string, bool){w.buildAccounts, w.buildCollection, w.buildSharing, w.buildDeliveries, w.buildCascade, w.buildOversight} {
		if text, known := area(name); known {
			return text
		}
	}
	w.t.Fatalf("a rule names the unknown object {%s}", name)
	return ""
}

func asJSON(fields harness.Fields) string { return harness.JSON{Value: fields}.String() }
