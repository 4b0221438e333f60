package audit

import (
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// summary says in a sentence what a revision did.
func (v *view) summary(item index.Item) fault.Text {
	action := item.Stamp.GetAction()
	switch body := item.Body.(type) {
	case *ledgerpb.Record_Version:
		if body.Version.Number == 1 {
			return say("Created “%s” as version 1", "创建目录“%s”（版本 1）", body.Version.Content.GetName())
		}
		return say("Saved version %d", "保存版本 %d", body.Version.Number)
	case *ledgerpb.Record_Entry:
		return v.entrySummary(action, body.Entry)
	case *ledgerpb.Record_Verification:
		c, result := body.Verification, rules.Results.Label
		return say("Verified version %d (metadata: %s; stored copy: %s; resource: %s)", "校验版本 %d（元数据：%s；本地副本：%s；挂接资源：%s）",
			c.Version, result(c.Metadata), result(c.Copy), result(c.Resource))
	case *ledgerpb.Record_Task:
		return v.taskSummary(action, body.Task)
	case *ledgerpb.Record_Batch:
		return batchSummary(action, body.Batch)
	case *ledgerpb.Record_Erasure:
		return erasureSummary(action, body.Erasure)
	case *ledgerpb.Record_Objection:
		return objectionSummary(action, body.Objection)
	case *ledgerpb.Record_Export:
		if body.Export.SetAside {
			return say("Took back the problem rows of batch %d (rows: %d)", "取回第 %d 批的问题数据：%d 行", body.Export.LastBatch, body.Export.Rows)
		}
		return say("Exported the data as of batch %d (rows: %d)", "导出截至第 %d 批的数据：%d 行", body.Export.LastBatch, body.Export.Rows)
	case *ledgerpb.Record_Benefit:
		b := body.Benefit
		return say("Reported what grant %s achieved in %s (cases: %d)", "填报授权 %s 在 %s 的应用成效：支撑办件 %d 件", b.Grant, b.Month, b.Cases)
	case *ledgerpb.Record_Negative:
		return negativeSummary(action, body.Negative)
	case *ledgerpb.Record_Grant:
		return v.grantSummary(action, body.Grant)
	case *ledgerpb.Record_Acknowledgement:
		return say("%s confirmed receipt of delivery %s", "%s确认收到交付 %s", v.reader.AgencyName(body.Acknowledgement.Consumer), body.Acknowledgement.Delivery)
	case *ledgerpb.Record_SandboxResult:
		r := body.SandboxResult
		return say("Result %s from the sandbox of grant %s (rows: %d): %s", "专库结果 %s（授权 %s，%d 行）：%s", r.Id, r.Grant, r.Rows, rules.ResultStates.Label(r.State))
	case *ledgerpb.Record_Delivery:
		d := body.Delivery
		return say("Delivered to %s under grant %s (rows: %d; format: %s)", "向%s交付数据（授权 %s）：%d 行，%s 格式",
			v.reader.AgencyName(d.Consumer), d.Grant, d.Rows, d.Format)
	}
	return plainSummary(item)
}

func (v *view) entrySummary(action string, entry *ledgerpb.Entry) fault.Text {
	version := rules.Proposed(entry).GetNumber()
	switch action {
	case rules.Create, rules.Edit:
		return say("Saved version %d", "保存版本 %d", version)
	case rules.Submit:
		return say("Submitted version %d for review", "提交版本 %d 送审", version)
	case rules.Sign:
		return say("Signed off", "部门负责人签批")
	case rules.Publish:
		return say("Published version %d", "发布版本 %d", entry.Live.GetNumber())
	case rules.Return:
		return say("Returned the request", "退回申请")
	case rules.Withdraw:
		return say("Withdrew the request", "撤回申请")
	case rules.Discard:
		return say("Discarded the draft", "废弃草稿")
	case rules.Republish:
		return say("Asked to publish version %d again", "申请重新发布版本 %d", version)
	case rules.RequestOffline:
		return say("Asked to take the entry offline", "申请下线")
	case rules.TakeOffline:
		return say("Took the entry offline", "批准下线")
	case rules.HandOver:
		return say("Handed the entry over to %s", "移交至%s", v.reader.AgencyName(entry.Agency))
	}
	return rules.Steps.Label(action)
}

func (v *view) taskSummary(action string, task *ledgerpb.Task) fault.Text {
	switch action {
	case rules.StartTask:
		return say("Started task %s (%s; %s)", "发起归集任务 %s（%s，%s）", task.Id, rules.Sources.Label(task.Source), rules.Modes.Label(task.Mode))
	case rules.PauseTask:
		return say("Paused task %s", "暂停归集任务 %s", task.Id)
	case rules.ResumeTask:
		return say("Resumed task %s", "恢复归集任务 %s", task.Id)
	case rules.Collect:
		return say("Collected batch %d under task %s", "归集第 %d 批（任务 %s）", task.LastBatch, task.Id)
	case rules.Reassign:
		return say("Moved task %s to %s", "归集任务 %s 转由%s负责", task.Id, v.reader.AgencyName(task.Agency))
	}
	return say("Closed task %s", "关闭归集任务 %s", task.Id)
}

func (v *view) grantSummary(action string, grant *ledgerpb.Grant) fault.Text {
	consumer := v.reader.AgencyName(grant.Consumer)
	items := fault.Text{EN: strings.Join(grant.Items, ", "), ZH: strings.Join(grant.Items, "、")}
	until := time.UnixMilli(grant.ExpiresAt - 1).In(platform.Zone).Format(time.DateOnly)
	if a := grant.Amendment; a != nil {
		return say("Request %s of %s about grant %s (%s): %s", "%[2]s对授权 %[3]s 的%[4]s申请 %[1]s：%[5]s",
			grant.Id, consumer, a.Grant, rules.Amendments.Label(a.Kind), rules.GrantStates.Label(grant.State))
	}
	switch action {
	case rules.Renew, rules.Change, rules.Restrict:
		return say("Grant %s for %s now covers: %s, until %s", "共享授权 %s（%s）调整为：%s，使用至 %s", grant.Id, consumer, items, until)
	case rules.Countersign:
		return say("Countersigned grant %s for %s (%s)", "会签共享授权 %s（%s，%s）", grant.Id, consumer, rules.Grades.Label(grant.Countersigned))
	case rules.ExtendReply:
		return say("Extended the time to reply to application %s of %s", "延期答复共享申请 %s（%s）", grant.Id, consumer)
	case rules.ApplyFor, rules.Resubmit:
		return say("Applied for grant %s for %s: %s, until %s", "提交共享申请 %s（%s）：%s，使用至 %s", grant.Id, consumer, items, until)
	case rules.Approve:
		return say("Approved grant %s for %s: %s, until %s", "同意共享申请 %s（%s）：%s，使用至 %s", grant.Id, consumer, items, until)
	case rules.Reassign:
		return say("Moved grant %s: %s now shares with %s", "共享授权 %s 变更为由%s向%s提供", grant.Id, v.reader.AgencyName(grant.Provider), consumer)
	case rules.Sign:
		return say("Signed off application %s for %s", "签批共享申请 %s（%s）", grant.Id, consumer)
	}
	return say("Grant %s for %s: %s", "共享授权 %s（%s）：%s", grant.Id, consumer, rules.GrantStates.Label(grant.State))
}

func negativeSummary(action string, negative *ledgerpb.Negative) fault.Text {
	switch bar := negative.Listed; {
	case action != rules.ConfirmBar && action != rules.ListBar && action != rules.LiftBar:
		return say("Negative list: %s", "负面清单：%s", rules.NegativeSteps.Label(action))
	case bar == nil:
		return say("Took the entry off the negative list", "移出负面清单")
	case len(bar.Items) == 0:
		return say("Put the entry on the negative list, under: %s", "整个目录列入负面清单，依据：%s", bar.Basis)
	default:
		items := fault.Text{EN: strings.Join(bar.Items, ", "), ZH: strings.Join(bar.Items, "、")}
		return say("Put %s on the negative list, under: %s", "%s列入负面清单，依据：%s", items, bar.Basis)
	}
}

func objectionSummary(action string, o *ledgerpb.Objection) fault.Text {
	switch action {
	case rules.RaiseObjection:
		return say("Raised objection %s to batch %d (%s; rows: %d)", "提出异议 %s：第 %d 批，%s，%d 行", o.Id, o.Batch, rules.ObjectionSubjects.Label(o.Subject), o.Rows)
	case rules.CorrectObjection:
		return say("Corrected the data of objection %s (grants told: %d)", "更正异议 %s 所涉数据，通知 %d 项授权的接收方", o.Id, len(o.Told))
	}
	return say("Objection %s: %s", "异议 %s：%s", o.Id, rules.ObjectionStates.Label(o.State))
}

func erasureSummary(action string, e *ledgerpb.Erasure) fault.Text {
	switch action {
	case rules.Erase:
		return say("Erasure %s has removed stored rows: %d", "数据删除申请 %s 已删除 %d 行存储数据", e.Id, e.Rows)
	case rules.ErasureClear:
		return say("Deleted this node's copies after erasure %s", "已按数据删除申请 %s 清除本节点的副本", e.Id)
	}
	return say("Erasure %s: %s", "数据删除申请 %s：%s", e.Id, rules.ErasureStates.Label(e.State))
}

func batchSummary(action string, b *ledgerpb.Batch) fault.Text {
	switch {
	case action == rules.Erase:
		return say("Erased rows of batch %d: %d", "删除第 %d 批中的 %d 行数据", b.Number, len(b.Rewrite.GetPositions()))
	case action == rules.Reseal:
		return say("Wrote the files of batch %d again, encrypted", "第 %d 批的文件已加密重写", b.Number)
	case action == rules.DiscardFiles:
		return say("Deleted the files of batch %d", "清除第 %d 批的文件", b.Number)
	case b.WithdrawnAt != 0:
		return say("Withdrew batch %d", "撤回第 %d 批", b.Number)
	case b.Lineage != nil:
		return say("Derived batch %d from its sources (rows: %d; set aside: %d)", "由来源目录派生第 %d 批：%d 行，问题数据 %d 行", b.Number, b.Accepted, b.SetAside)
	case b.Compaction != nil:
		return say("Compacted batches %d to %d into batch %d", "将第 %d 至 %d 批合并为第 %d 批", b.Compaction.First, b.Number-1, b.Number)
	}
	text := say("Collected batch %d under task %s (rows received: %d; accepted: %d; set aside: %d)",
		"归集第 %d 批（任务 %s）：接收 %d 行，入库 %d 行，问题数据 %d 行", b.Number, b.Task, b.Received, b.Accepted, b.SetAside)
	if r := b.Reconciliation; r != nil {
		return say("%s from %s.%s: %s", "%s；来自 %s.%s，%s", text, r.Database, r.Table, rules.Reconciled.Label(r.Result))
	}
	return text
}
