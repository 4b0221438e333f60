package rules

import "github.com/catalogchain/catalogchain/proto/ledgerpb"

// Contended lists the keys that a command writes and that another command could write too. A
// gateway keeps two commands that share one out of flight together.
func Contended(command *ledgerpb.Command) []string { //nolint:gocyclo // one plain case for each command
	switch body := command.Body.(type) {
	case *ledgerpb.Command_SaveEntry:
		return []string{ledgerpb.EntryKey(body.SaveEntry.GetCode())}
	case *ledgerpb.Command_StepEntry:
		code := body.StepEntry.GetCode()
		return []string{ledgerpb.EntryKey(code), ledgerpb.VerificationKey(code)}
	case *ledgerpb.Command_HandOver:
		return []string{ledgerpb.EntryKey(body.HandOver.GetCode())}
	case *ledgerpb.Command_Verify:
		return []string{ledgerpb.VerificationKey(body.Verify.GetCode())}
	case *ledgerpb.Command_StartTask:
		return []string{ledgerpb.TaskKey(body.StartTask.GetId()), ledgerpb.ResourceKey(body.StartTask.GetEntry())}
	case *ledgerpb.Command_CloseTask:
		return []string{ledgerpb.TaskKey(body.CloseTask.GetId())}
	case *ledgerpb.Command_RecordBatch:
		return []string{ledgerpb.TaskKey(body.RecordBatch.GetTask()), ledgerpb.ResourceKey(body.RecordBatch.GetEntry())}
	case *ledgerpb.Command_PauseTask:
		return []string{ledgerpb.TaskKey(body.PauseTask.GetId())}
	case *ledgerpb.Command_WithdrawBatch:
		return []string{ledgerpb.ResourceKey(body.WithdrawBatch.GetEntry())}
	case *ledgerpb.Command_RequestErasure, *ledgerpb.Command_StepErasure:
		return []string{ledgerpb.ErasureKey(command.GetRequestErasure().GetId() + command.GetStepErasure().GetId())}
	case *ledgerpb.Command_RewriteBatches:
		return []string{ledgerpb.ResourceKey(body.RewriteBatches.GetEntry()), ledgerpb.ErasureKey(body.RewriteBatches.GetErasure())}
	case *ledgerpb.Command_DiscardBatches:
		return []string{ledgerpb.ResourceKey(body.DiscardBatches.GetEntry())}
	case *ledgerpb.Command_RaiseObjection:
		return []string{ledgerpb.ObjectionKey(body.RaiseObjection.GetId())}
	case *ledgerpb.Command_StepObjection:
		return []string{ledgerpb.ObjectionKey(body.StepObjection.GetId())}
	case *ledgerpb.Command_RecordExport:
		return []string{ledgerpb.ExportKey(body.RecordExport.GetId())}
	case *ledgerpb.Command_RecordAnchor:
		return []string{ledgerpb.AnchorKey(body.RecordAnchor.GetId())}
	case *ledgerpb.Command_FileFinding, *ledgerpb.Command_StepFinding:
		return []string{ledgerpb.FindingKey(command.GetFileFinding().GetId() + command.GetStepFinding().GetId())}
	case *ledgerpb.Command_Inquire, *ledgerpb.Command_AnswerInquiry:
		return []string{ledgerpb.InquiryKey(command.GetInquire().GetId() + command.GetAnswerInquiry().GetId())}
	case *ledgerpb.Command_Apply:
		return []string{ledgerpb.GrantKey(body.Apply.GetId())}
	case *ledgerpb.Command_FileDemand:
		return []string{ledgerpb.DemandKey(body.FileDemand.GetId())}
	case *ledgerpb.Command_StepDemand:
		return []string{ledgerpb.DemandKey(body.StepDemand.GetId())}
	case *ledgerpb.Command_StepNegative:
		return []string{ledgerpb.NegativeKey(body.StepNegative.GetEntry())}
	case *ledgerpb.Command_StepGrant:
		if amends := body.StepGrant.GetAmends(); amends != "" {
			return []string{ledgerpb.GrantKey(body.StepGrant.Id), ledgerpb.GrantKey(amends)}
		}
		return []string{ledgerpb.GrantKey(body.StepGrant.GetId())}
	case *ledgerpb.Command_RecordDelivery:
		return []string{ledgerpb.DeliveryKey(body.RecordDelivery.GetId())}
	case *ledgerpb.Command_SubmitResult, *ledgerpb.Command_StepResult:
		return []string{ledgerpb.ResultKey(command.GetSubmitResult().GetId() + command.GetStepResult().GetId())}
	case *ledgerpb.Command_Acknowledge:
		return []string{ledgerpb.AcknowledgementKey(body.Acknowledge.GetDelivery())}
	case *ledgerpb.Command_ReportBenefit:
		return []string{ledgerpb.BenefitKey(body.ReportBenefit.GetGrant(), body.ReportBenefit.GetMonth())}
	case *ledgerpb.Command_Announce:
		return []string{ledgerpb.EndpointKey(body.Announce.GetNode())}
	case *ledgerpb.Command_SetBackflow:
		return []string{ledgerpb.BackflowKey(body.SetBackflow.GetEntry())}
	case *ledgerpb.Command_RecordTransfer, *ledgerpb.Command_ReceiveTransfer:
		return []string{ledgerpb.TransferKey(command.GetRecordTransfer().GetId() + command.GetReceiveTransfer().GetId())}
	case *ledgerpb.Command_Reassign:
		return []string{body.Reassign.GetKey()}
	case *ledgerpb.Command_RegisterNode:
		return []string{ledgerpb.NetworkKey, ledgerpb.NodeKey(body.RegisterNode.GetId())}
	case *ledgerpb.Command_SaveAgency:
		return []string{ledgerpb.AgencyKey(body.SaveAgency.GetAgency().GetId())}
	case *ledgerpb.Command_SaveNorms:
		return []string{body.SaveNorms.GetNorms().Key()}
	case *ledgerpb.Command_Countersign:
		return []string{ledgerpb.GrantKey(body.Countersign.GetGrant())}
	case *ledgerpb.Command_SaveCategory:
		return []string{ledgerpb.CategoryKey(body.SaveCategory.GetCategory().GetName())}
	case *ledgerpb.Command_SaveCodeList:
		return []string{ledgerpb.CodeListKey(body.SaveCodeList.GetCodeList().GetName())}
	}
	return []string{ledgerpb.MigrationKey}
}

// prefetch reads in two round trips what the commands would otherwise read key by key.
func (t *transaction) prefetch() {
	keys := []string{ledgerpb.MigrationKey, ledgerpb.NodeKey(t.Node)}
	for _, command := range t.Commands {
		if keys = append(keys, Contended(command)...); command.Key != "" {
			keys = append(keys, ledgerpb.OutcomeKey(t.Node, command.Key))
		}
		if agency := command.GetSaveEntry().GetAgency(); agency != "" {
			keys = append(keys, ledgerpb.AgencyKey(agency))
		}
		if check := command.GetVerify(); check != nil {
			keys = append(keys, ledgerpb.EntryKey(check.Code), ledgerpb.VersionKey(check.Code, check.Version))
		}
	}
	t.load(keys...)

	keys = keys[:0]
	for _, command := range t.Commands {
		step := command.GetStepEntry()
		if step == nil || (step.Action != Submit && step.Action != Publish && step.Action != Republish) {
			continue
		}
		if entry := t.get(ledgerpb.EntryKey(step.Code)).GetEntry(); entry != nil {
			keys = append(keys, ledgerpb.VersionKey(entry.Code, Proposed(entry).GetNumber()))
			if entry.Live != nil {
				keys = append(keys, ledgerpb.VersionKey(entry.Code, entry.Live.Number), ledgerpb.ResourceKey(entry.Code), ledgerpb.NegativeKey(entry.Code))
			}
		}
	}
	t.load(keys...)
}
