package audit

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"github.com/catalogchain/catalogchain/proto/fault"
)

// maxFindings bounds a report, however much is damaged.
const maxFindings = 1000

// Report is the result of [Verify].
type Report struct {
	Passed bool `json:"passed"`
	// Checkpoint names the end of the chain. Whoever keeps it can later tell a rewritten chain from this one.
	Checkpoint string `json:"checkpoint,omitempty"`
	// Genesis is the hash of the first block.
	Genesis        string          `json:"genesis,omitempty"`
	Configurations []Configuration `json:"configurations"`

	Blocks       uint64 `json:"blocks"`
	Transactions uint64 `json:"transactions"`
	Records      uint64 `json:"records"`
	Batches      uint64 `json:"batches"`
	Deliveries   uint64 `json:"deliveries"`
	Copies       uint64 `json:"copies" doc:"Batches that came from other nodes"`
	Anchors      uint64 `json:"anchors"`
	// Damaged counts what was found; Findings lists the first thousand.
	Damaged   int          `json:"damaged"`
	Findings  []Damage     `json:"findings"`
	Checked   []fault.Text `json:"checked"`
	Unchecked []fault.Text `json:"unchecked"`

	damaged map[string]bool // by part
}

// Damage is one damaged place.
type Damage struct {
	Part string     `json:"part" enum:"chain,record,state,index,lake,log,earlier"`
	Text fault.Text `json:"text"`
}

// The parts that a finding can be in.
const (
	PartChain   = "chain"
	PartRecord  = "record"
	PartState   = "state"
	PartIndex   = "index"
	PartLake    = "lake"
	PartLog     = "log"
	PartEarlier = "earlier"
)

// Parts lists them.
var Parts = []string{PartChain, PartRecord, PartState, PartIndex, PartLake, PartLog, PartEarlier}

func newReport() *Report {
	return &Report{
		Configurations: []Configuration{}, Findings: []Damage{}, Checked: []fault.Text{}, Unchecked: []fault.Text{}, damaged: map[string]bool{},
	}
}

var say = fault.Textf

func (r *Report) found(part string, text fault.Text) {
	r.damaged[part] = true
	if r.Damaged++; r.Damaged <= maxFindings {
		r.Findings = append(r.Findings, Damage{part, text})
	}
}

func (r *Report) has(part string) bool    { return r.damaged[part] }
func (r *Report) checked(text fault.Text) { r.Checked = append(r.Checked, text) }
func (r *Report) skipped(text fault.Text) { r.Unchecked = append(r.Unchecked, text) }

// ErrCheckpoint refuses text that is not a report's checkpoint.
var ErrCheckpoint = fault.Define(fault.Invalid, "audit.checkpoint",
	"a checkpoint is a height, a colon and 64 hexadecimal digits, as an earlier report gave it",
	"检查点由区块高度、冒号和 64 位十六进制数组成，请从以往的核验报告中复制")

func checkpoint(height uint64, hash []byte) string { return fmt.Sprintf("%d:%x", height, hash) }

// parseCheckpoint returns height 0 for empty text.
func parseCheckpoint(text string) (height uint64, hash []byte, err error) {
	if text = strings.TrimSpace(text); text == "" {
		return 0, nil, nil
	}
	number, digits, _ := strings.Cut(text, ":")
	height, err = strconv.ParseUint(number, 10, 64)
	hash, hashErr := hex.DecodeString(digits)
	if err != nil || hashErr != nil || height == 0 || len(hash) != 32 {
		return 0, nil, ErrCheckpoint.New().At("checkpoint")
	}
	return height, hash, nil
}
