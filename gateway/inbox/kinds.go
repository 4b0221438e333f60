package inbox

import (
	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// TodoKinds names every kind of task that a tracker opens.
var TodoKinds = rules.Vocabulary{
	{Value: "entry.sign", Label: fault.Text{EN: "Sign off an entry", ZH: "签批目录"}},
	{Value: "entry.review", Label: fault.Text{EN: "Review an entry", ZH: "审核目录"}},
	{Value: "entry.duty", Label: fault.Text{EN: "Update the catalog after a change in duties", ZH: "按职责调整更新目录"}},
	{Value: "grant.sign", Label: fault.Text{EN: "Sign off an application", ZH: "签批共享申请"}},
	{Value: "grant.reply", Label: fault.Text{EN: "Reply to an application", ZH: "答复共享申请"}},
	{Value: "grant.complete", Label: fault.Text{EN: "Complete an application", ZH: "补正共享申请"}},
	{Value: "grant.dispute", Label: fault.Text{EN: "Settle a dispute", ZH: "协调共享争议"}},
	{Value: "grant.rectify", Label: fault.Text{EN: "Resume or revoke a grant", ZH: "复核授权整改"}},
	{Value: "grant.deliver", Label: fault.Text{EN: "Provide data", ZH: "提供数据"}},
	{Value: "demand.sign", Label: fault.Text{EN: "Sign off a demand", ZH: "签批数据需求"}},
	{Value: "demand.assign", Label: fault.Text{EN: "Assign a demand", ZH: "分派数据需求"}},
	{Value: "demand.meet", Label: fault.Text{EN: "Meet a demand", ZH: "办理数据需求"}},
	{Value: "negative.sign", Label: fault.Text{EN: "Sign off a negative-list proposal", ZH: "签批负面清单申请"}},
	{Value: "negative.review", Label: fault.Text{EN: "Review a negative-list proposal", ZH: "审核负面清单申请"}},
	{Value: "objection.answer", Label: fault.Text{EN: "Answer an objection", ZH: "答复异议"}},
	{Value: "objection.correct", Label: fault.Text{EN: "Correct data after an objection", ZH: "按异议更正数据"}},
	{Value: "objection.confirm", Label: fault.Text{EN: "Confirm an objection's outcome", ZH: "确认异议办理结果"}},
	{Value: "result.review", Label: fault.Text{EN: "Review a sandbox's result", ZH: "审核专库结果"}},
	{Value: "erasure.approve", Label: fault.Text{EN: "Decide on an erasure", ZH: "审批数据删除"}},
	{Value: "finding.answer", Label: fault.Text{EN: "Answer an audit finding", ZH: "答复审计发现"}},
}
