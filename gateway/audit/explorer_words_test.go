package audit

import (
	"strings"
	"testing"

	"github.com/hyperledger/fabric-protos-go-apiv2/peer"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func TestOnlyInvalidTransactionsHaveAReason(t *testing.T) {
	for number, name := range peer.TxValidationCode_name {
		if reason := invalidity(peer.TxValidationCode(number)); (reason == nil) != (name == "VALID") {
			t.Errorf("%s: %v", name, reason)
		}
	}
	if reason := invalidity(peer.TxValidationCode_MVCC_READ_CONFLICT); !strings.Contains(reason.ZH, "其他交易") {
		t.Errorf("a conflict: %v", reason)
	}
}

func TestADemandsRevisionGivesItsStepAndState(t *testing.T) {
	got := plainSummary(index.Item{Record: &ledgerpb.Record{
		Stamp: &ledgerpb.Stamp{Action: rules.FileDemand},
		Body:  &ledgerpb.Record_Demand{Demand: &ledgerpb.Demand{State: rules.DemandFiled}},
	}})
	if got.ZH != "提出（此后状态：待申请方签批）" || got.EN != "Filed (then: Awaiting the applicant's sign-off)" {
		t.Error(got)
	}
}
