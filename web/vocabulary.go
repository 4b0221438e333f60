package web

import "github.com/catalogchain/catalogchain/chaincode/rules"

// vocabularies lets templates name the rules' vocabularies, which bring their own labels, wherever
// they could give a prefix of messages.
var vocabularies = map[string]rules.Vocabulary{
	"Levels": rules.Levels, "States": rules.States, "Steps": rules.Steps,
	"Formats": rules.Formats, "Cycles": rules.Cycles, "Networks": rules.Networks,
	"Sharing": rules.Sharing, "SharingModes": rules.SharingModes, "Opening": rules.Opening,
	"Grades": rules.Grades, "Personal": rules.Personal, "ItemTypes": rules.ItemTypes,
	"Sources": rules.Sources, "Modes": rules.Modes, "Results": rules.Results, "Reconciled": rules.Reconciled,
	"GrantStates": rules.GrantStates, "GrantSteps": rules.GrantSteps, "NodeKinds": rules.NodeKinds,
}

func init() {
	colorTags("States", map[string]string{
		rules.StateSubmitted: "gold", rules.StateSigned: "blue", rules.StateReturned: "red",
		rules.StatePublished: "green", rules.StateOffline: "purple",
	})
	colorTags("GrantStates", map[string]string{
		rules.GrantApplied: "gold", rules.GrantSigned: "blue", rules.GrantActive: "green",
		rules.GrantRefused: "red", rules.GrantRevoked: "red",
	})
	colorTags("Levels", map[string]string{rules.LevelDuty: "purple", rules.LevelSystem: "gold", rules.LevelData: "blue"})
	colorTags("Sharing", map[string]string{rules.ShareFreely: "green", rules.ShareOnCondition: "gold", rules.ShareNever: "red"})
	colorTags("Opening", map[string]string{rules.OpenFreely: "green", rules.OpenOnCondition: "gold"})
	colorTags("Grades", map[string]string{"general-3": "gold", rules.GradeGeneral4: "gold", "important": "red", "core": "red"})
	colorTags("Personal", map[string]string{rules.PersonalOrdinary: "gold", rules.PersonalSensitive: "red"})
	colorTags("Reconciled", map[string]string{rules.Matched: "green", rules.Mismatched: "red"})
	colorTags("Results", map[string]string{rules.Passed: "green", rules.Failed: "red"})
}
