package catalog_test

import (
	"testing"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func TestAHandOverThatWasCutShortIsFinished(t *testing.T) {
	n, ctx := gatewaytest.Start(t), t.Context()
	owner, heir := n.Agency("市场监管局"), n.Agency("民政局")
	code := n.Publish(owner, gatewaytest.Content("企业", &ledgerpb.Item{Name: "名称"}))
	task, err := n.Collection.Start(ctx, owner.Cataloger, collection.TaskRequest{Entry: code, Mode: rules.ModeAppend})
	n.Must(err)
	n.Must(n.Catalog.FinishHandOvers(ctx)) // which finds nothing, and must look again after what follows
	_, err = n.Ledger.Do(ctx, gatewaytest.Reviewer, nil, func() (*ledgerpb.Command, error) {
		return &ledgerpb.Command{Body: &ledgerpb.Command_HandOver{HandOver: &ledgerpb.HandOver{Code: code, Agency: heir.ID}}}, nil
	})
	n.Must(err)
	n.Must(n.Catalog.FinishHandOvers(ctx))
	if got := n.Index.Reader().Record(ledgerpb.TaskKey(task.ID)).GetTask().GetAgency(); got != heir.ID {
		t.Errorf("the task is with %s, want %s", got, heir.ID)
	}
}
