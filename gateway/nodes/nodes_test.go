package nodes

import (
	"fmt"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func TestCheckFounding(t *testing.T) {
	city := &ledgerpb.Node{Id: "city", Name: "市级节点", Kind: rules.NodeCity, Prefix: "310"}
	for prefix, want := range map[string]string{"311": "<nil>", "3101": "node east: prefix: the code prefix overlaps 310", "31": "node east: prefix"} {
		err := CheckFounding(city, &ledgerpb.Node{Id: "east", Name: "东区", Kind: rules.NodeDistrict, Prefix: prefix})
		if !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("prefix %s gives %v, want %s", prefix, err, want)
		}
	}
}
