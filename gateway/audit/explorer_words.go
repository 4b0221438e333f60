package audit

import (
	"slices"

	"github.com/hyperledger/fabric-protos-go-apiv2/peer"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// actions names what is done to the records that no entry's provenance tells of.
var actions = rules.Vocabulary{
	{Value: "register", Label: say("Registered", "登记")},
	{Value: rules.Create, Label: say("Created", "新建")},
	{Value: rules.Edit, Label: say("Changed", "修改")},
	{Value: "merge", Label: say("Merged into another agency", "并入其他部门")},
	{Value: "found", Label: say("Founded the chain on an earlier one", "基于原链建链")},
	{Value: "import", Label: say("Imported records of the earlier chain", "导入原链记录")},
	{Value: "seal", Label: say("Sealed the import", "封存导入结果")},
	{Value: rules.Anchor, Label: say("Anchored a digest", "摘要上链存证")},
	{Value: rules.Announce, Label: say("Announced the node's address", "公布节点地址")},
	{Value: rules.SetBackflow, Label: say("Set how data flows back", "设置数据回流")},
	{Value: rules.Transfer, Label: say("Sent data to another node", "向其他节点传输数据")},
	{Value: rules.Acknowledge, Label: say("Confirmed receipt", "确认收到")},
	{Value: rules.Inquire, Label: say("Asked for evidence", "发起调证")},
	{Value: rules.AnswerInquiry, Label: say("Answered", "答复")},
	{Value: rules.FileDemand, Label: say("Filed", "提出")},
	{Value: rules.StartTask, Label: say("Started a task", "发起归集任务")},
	{Value: rules.Collect, Label: say("Collected a batch", "归集批次")},
	{Value: rules.WithdrawBatch, Label: say("Withdrew a batch", "撤回批次")},
	{Value: rules.Erase, Label: say("Erased rows", "删除数据行")},
	{Value: rules.Reseal, Label: say("Wrote files again, encrypted", "加密重写文件")},
	{Value: rules.DiscardFiles, Label: say("Deleted files", "清除文件")},
}

// plainSummary says what such a revision did.
func plainSummary(item index.Item) fault.Text {
	action := item.Stamp.GetAction()
	step := func(steps, states rules.Vocabulary, state string) fault.Text {
		return say("%s (then: %s)", "%s（此后状态：%s）", slices.Concat(steps, actions).Label(action), states.Label(state))
	}
	if demand := item.GetDemand(); demand != nil {
		return step(rules.DemandSteps, rules.DemandStates, demand.State)
	} else if finding := item.GetFinding(); finding != nil {
		return step(rules.FindingSteps, rules.FindingStates, finding.State)
	}
	return actions.Label(action)
}

// invalidity says why the peers passed over a transaction, and is nil for a valid one.
func invalidity(code peer.TxValidationCode) *fault.Text {
	switch code {
	case peer.TxValidationCode_VALID:
		return nil
	case peer.TxValidationCode_MVCC_READ_CONFLICT, peer.TxValidationCode_PHANTOM_READ_CONFLICT:
		return new(say("Another transaction first changed what it had read", "所读取的记录已被其他交易先行修改"))
	case peer.TxValidationCode_ENDORSEMENT_POLICY_FAILURE:
		return new(say("It lacks the endorsements that the policy asks for", "背书不满足背书策略"))
	case peer.TxValidationCode_DUPLICATE_TXID:
		return new(say("An earlier transaction has the same id", "交易 ID 与此前的交易重复"))
	case peer.TxValidationCode_BAD_CREATOR_SIGNATURE:
		return new(say("Its sender's signature does not hold", "发起方签名无效"))
	case peer.TxValidationCode_EXPIRED_CHAINCODE, peer.TxValidationCode_CHAINCODE_VERSION_CONFLICT:
		return new(say("It was made for another version of the contract", "所用合约版本已变更"))
	}
	return new(say("It failed the peers' checks", "未通过节点的交易校验"))
}
