package audit

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// What a receipt can show.
const (
	ShowsRecord = "record"
	ShowsRow    = "row"
	ShowsLine   = "line"
)

// Proof is what a receipt shows: that a record was on the chain, not that it is still the current one, and perhaps
// that a row or a line of a log is under that record's root.
type Proof struct {
	Shows  string `json:"shows" enum:"record,row,line"`
	Record string `json:"record"`
	// Entry is the code of the entry that the record is about.
	Entry string `json:"entry"`
	// Name is the entry's, for a version or a row.
	Name      string    `json:"name,omitempty"`
	Revision  uint64    `json:"revision"`
	Digest    string    `json:"digest"`
	WrittenAt time.Time `json:"written_at"`
	WrittenBy string    `json:"written_by" doc:"The node"`
	Imported  bool      `json:"imported" doc:"Whether it was first written on an earlier chain"`
	ReadAt    time.Time `json:"read_at" doc:"As the node that asked for the receipt stated it"`
	Endorsers []string  `json:"endorsers"`
	// Trust is the fingerprint of the trust file that the endorsers were checked against.
	Trust string `json:"trust"`
	// Facts are the record's main points, and Content the whole of it.
	Facts   []Fact          `json:"facts"`
	Content json.RawMessage `json:"content"`

	// The rest is for a row or a line.
	Position uint64 `json:"position,omitempty"`
	Deletes  bool   `json:"deletes,omitempty" doc:"The row deletes the one with its key"`
	Values   []Cell `json:"values,omitempty" doc:"Binary ones are in hexadecimal"`

	record *ledgerpb.Record
}

// Fact is one point of a record, for people.
type Fact struct {
	Label fault.Text `json:"label"`
	Value fault.Text `json:"value"`
}

// Cell is one value of a row or a line.
type Cell struct {
	Name  string  `json:"name"`
	Value *string `json:"value"`
}

func factsOf(r *ledgerpb.Record) []Fact {
	facts := []Fact{}
	add := func(english, chinese string, value any) {
		if text := say("%v", "%v", value); text.EN != "" {
			facts = append(facts, Fact{fault.Text{EN: english, ZH: chinese}, text})
		}
	}
	when := func(milliseconds int64) string {
		return time.UnixMilli(milliseconds).In(platform.Zone).Format(time.DateTime + " -07:00")
	}
	switch body := r.Body.(type) {
	case *ledgerpb.Record_Version:
		var items []string
		for _, item := range body.Version.Content.GetItems() {
			items = append(items, item.Name)
		}
		add("Version", "版本", body.Version.Number)
		add("Items", "信息项", strings.Join(items, ", "))
	case *ledgerpb.Record_Batch:
		b := body.Batch
		add("Rows", "行数", say("%d received, %d accepted, %d set aside", "接收 %d 行，入库 %d 行，问题数据 %d 行", b.Received, b.Accepted, b.SetAside))
		add("Row root", "行根", b.RowRoot)
		add("Manifest", "清单摘要", b.Manifest)
		if b.WithdrawnAt != 0 {
			add("Withdrawn", "撤回时间", when(b.WithdrawnAt))
		}
	case *ledgerpb.Record_Grant:
		g := body.Grant
		add("Provider and consumer", "提供方与使用方", g.Provider+" → "+g.Consumer)
		add("State", "状态", rules.GrantStates.Label(g.State))
		add("Mode", "共享方式", rules.SharingModes.Label(g.Mode))
		add("Items", "信息项", strings.Join(g.Items, ", "))
		add("Expires", "到期时间", when(g.ExpiresAt))
	case *ledgerpb.Record_Delivery:
		d := body.Delivery
		add("Provider and consumer", "提供方与使用方", d.Provider+" → "+d.Consumer)
		add("Grant", "共享授权", d.Grant)
		add("Batches", "批次", fmt.Sprintf("%d–%d", d.FirstBatch, d.LastBatch))
		add("Rows", "行数", d.Rows)
		add("Row root", "行根", d.RowRoot)
		add("File", "文件摘要", d.File)
	case *ledgerpb.Record_SandboxResult:
		r := body.SandboxResult
		add("Provider and consumer", "提供方与使用方", r.Provider+" → "+r.Consumer)
		add("Grant", "共享授权", r.Grant)
		add("State", "状态", rules.ResultStates.Label(r.State))
		add("Rows", "行数", r.Rows)
	case *ledgerpb.Record_Anchor:
		add("Log", "日志", body.Anchor.Kind)
		add("Root", "根", body.Anchor.Root)
	}
	return facts
}

// VerifyFile checks a receipt of any kind with no network: of a record, a row or a line of a log.
func VerifyFile(file io.Reader, trust Trust) (Proof, error) {
	text, err := io.ReadAll(io.LimitReader(unmarked(file), maxDocument))
	if err != nil {
		return Proof{}, err
	}
	var head Document
	_ = json.Unmarshal(text, &head) // whatever is not a document is refused as a receipt
	switch head.Kind {
	case newDocument(rowNoun).Kind:
		var receipt RowReceipt
		if err := readDocument(bytes.NewReader(text), rowNoun, &receipt); err != nil {
			return Proof{}, err
		}
		return receipt.Verify(trust)
	case newDocument(lineNoun).Kind:
		receipt, err := ReadLineReceipt(bytes.NewReader(text))
		if err != nil {
			return Proof{}, err
		}
		line, err := receipt.Verify(trust)
		proof := line.Anchor
		proof.Shows, proof.Position = ShowsLine, receipt.Line.Position
		proof.Values = []Cell{{"time", new(line.Time.In(platform.Zone).Format(time.RFC3339Nano))}}
		for _, name := range line.Columns {
			if value := line.Values[name]; value != "" {
				proof.Values = append(proof.Values, Cell{name, &value})
			}
		}
		return proof, err
	}
	receipt, err := ReadReceipt(bytes.NewReader(text))
	if err != nil {
		return Proof{}, err
	}
	return receipt.Verify(trust)
}

// VerifyReceipt is [VerifyFile] against this chain's present endorsers.
func (s *Service) VerifyReceipt(ctx context.Context, who access.Principal, file io.Reader) (Proof, error) {
	trust, err := s.Trust(ctx, who, TrustRequest{})
	if err != nil {
		return Proof{}, err
	}
	return VerifyFile(file, trust)
}

// ProveActivity returns the proof of one line of the activity log.
func (s *Service) ProveActivity(ctx context.Context, who access.Principal, id string) (LineReceipt, error) {
	line, err := s.activity.Prove(ctx, who, id)
	if err != nil {
		return LineReceipt{}, err
	}
	return s.LineReceipt(ctx, line)
}
