package chaincode_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func TestAnEntryWithOnlyANameReadsBackInJSON(t *testing.T) {
	n := gatewaytest.Start(t)
	agency := n.Agency("民政局")
	contract := n.Ledger.Conn().Network().GetContract(ledgerpb.Chaincode)
	const commands = `{"commands": [{"key": "k", "actor": {"account": "a", "role": "reviewer"},
		"save_entry": {"code": "310001003/000001", "agency": "310001", "level": "data", "content": {"name": "婚姻登记"}}}]}`
	result, err := contract.SubmitTransaction("ApplyJSON", commands)
	if n.Must(err); !strings.Contains(string(result), `"key":"entry/310001003/000001","revision":"1"`) {
		t.Fatalf("the result is %s", result)
	}
	result, err = contract.EvaluateTransaction("ReadJSON", "version/310001003/000001/000001", "nothing", "entry/310001003/000001")
	n.Must(err)
	var records []*struct {
		Version struct{ Content map[string]any }
		Entry   struct{ Agency string }
	}
	n.Must(json.Unmarshal(result, &records))
	if content := records[0].Version.Content; len(content) != 1 || content["name"] != "婚姻登记" || records[1] != nil || records[2].Entry.Agency != agency.ID {
		t.Fatalf("read back %s", result)
	}

	_, err = contract.SubmitTransaction("ApplyJSON", strings.Replace(commands, `"k"`, `"k2"`, 1))
	if err == nil || !strings.Contains(err.Error(), rules.ErrExists.Code) {
		t.Fatalf("creating it again: %v", err)
	}
	for _, args := range [][]string{nil, {"{"}, {`{"commands": [{"key": "k3", "actor": {"account": "a"}}]}`}} {
		if _, err := contract.SubmitTransaction("ApplyJSON", args...); err == nil || strings.Contains(err.Error(), "panicked") {
			t.Errorf("%q: %v", args, err)
		}
	}
}
