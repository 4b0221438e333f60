package compliance

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/audit"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/gateway/trail"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// AnchorKind is the kind of every document's anchor.
const AnchorKind = "compliance"

const (
	format         = 1
	reportKind     = "catalogchain compliance report"
	assessmentKind = "catalogchain risk assessment"
	anchorWait     = 10 * time.Second
)

// Why a document cannot be had.
var (
	ErrAltered = fault.Define(fault.Conflict, "compliance.altered",
		"the document %s is no longer the one whose digest is on the ledger", "文档 %s 与链上摘要不符，已被改动")
	ErrNewer = fault.Define(fault.Conflict, "compliance.newer",
		"the document %s was written by a newer version of catalogchain", "文档 %s 由更新版本的 catalogchain 生成")
)

var noun = fault.Text{EN: "compliance report", ZH: "合规报告"}

// Document starts a report or an assessment.
type Document struct {
	Kind     string      `json:"kind"`
	Format   int         `json:"format"`
	ID       string      `json:"id" doc:"Also its anchor's"`
	Node     string      `json:"node"`
	MadeAt   time.Time   `json:"made_at"`
	MadeBy   string      `json:"made_by"`
	MadeRole access.Role `json:"made_role"`
	// Salt keeps other members of the chain from confirming a guess at the text.
	Salt string `json:"salt"`
}

// Anchor is where the ledger has a document's digest.
type Anchor struct {
	Digest string       `json:"digest" doc:"Of the original file"`
	Place  *index.Place `json:"place,omitempty" doc:"Absent until the ledger has it"`
	Time   time.Time    `json:"time,omitzero"`
}

func (s *Service) newDocument(ctx context.Context, kind string, who access.Principal, now time.Time) (Document, error) {
	id, err := s.platform.NewID(ctx, ledgerpb.AnchorKey)
	return Document{kind, format, id, s.platform.NodeID, now.UTC().Truncate(time.Second), who.Name, who.Role, rand.Text()}, err
}

// digest is SHA-256 whatever the lake uses, so that any machine's own tools can check a file.
func digest(text string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text))) }

// keep stores a document before it anchors it. If the ledger is out of reach, Tend does that later.
func (s *Service) keep(ctx context.Context, d Document, report, month string, whole, summary any) error {
	text, _ := json.Marshal(whole) // strings, numbers and times always encode
	listed, _ := json.Marshal(summary)
	note, err := s.platform.Notes.Save(ctx, string(text)+"\n")
	if err != nil {
		return err
	}
	_, err = s.platform.DB.ExecContext(ctx, "INSERT INTO compliance_documents (id, report, month, made_at, note, summary) VALUES ($1, $2, $3, $4, $5, $6)",
		d.ID, report, sql.NullString{String: month, Valid: month != ""}, d.MadeAt.UnixMilli(), note, string(listed))
	if err != nil {
		return err
	}
	brief, cancel := context.WithTimeout(ctx, anchorWait)
	defer cancel()
	if err := s.anchor(brief, d.ID); err != nil {
		s.platform.Log.WarnContext(ctx, "a compliance document is anchored later", "document", d.ID, "error", err)
	}
	return nil
}

func (s *Service) anchorAll(ctx context.Context) error {
	waiting, err := store.All(ctx, s.platform.DB, store.Value[string], "SELECT id FROM compliance_documents WHERE NOT anchored ORDER BY made_at")
	for _, id := range waiting {
		err = errors.Join(err, s.anchor(ctx, id))
	}
	return err
}

func (s *Service) anchor(ctx context.Context, id string) error {
	err := trail.Record(ctx, s.platform, id, func() (*ledgerpb.Anchor, error) {
		_, sum, err := s.text(ctx, id)
		return &ledgerpb.Anchor{Id: id, Kind: AnchorKind, Count: 1, Root: sum}, err
	})
	if err == nil {
		_, err = s.platform.DB.ExecContext(ctx, "UPDATE compliance_documents SET anchored = TRUE WHERE id = $1", id)
	}
	return err
}

func (s *Service) noteOf(ctx context.Context, id string) (string, error) {
	note, err := store.Value[string](s.platform.DB.QueryRowContext(ctx, "SELECT note FROM compliance_documents WHERE id = $1", id))
	if errors.Is(err, sql.ErrNoRows) {
		return "", fault.ErrNotFound.New(noun, id)
	}
	return note, err
}

// text reads a document in full, and gives its digest too.
func (s *Service) text(ctx context.Context, id string) (text, sum string, err error) {
	note, err := s.noteOf(ctx, id)
	if err != nil {
		return "", "", err
	}
	text, err = s.platform.Notes.Text(ctx, note)
	if text == "" && ctx.Err() == nil {
		s.digests.Drop(note)
		s.reports.Drop(id)
		return "", "", ErrAltered.New(id).Because(err)
	} else if err != nil {
		return "", "", err
	}
	sum = digest(text)
	s.digests.Put(note, sum, len(note)+len(sum))
	return text, sum, nil
}

// original returns a document's text once it is found to be what the ledger has.
func (s *Service) original(ctx context.Context, id string) (string, Anchor, error) {
	text, sum, err := s.text(ctx, id)
	if err != nil {
		return "", Anchor{}, err
	}
	anchor, err := s.check(ctx, id, sum)
	if err != nil {
		return "", Anchor{}, err
	}
	return text, anchor, nil
}

// checked is original for a caller that needs no text. A note is named by its own digest, so one that
// is still there need not be hashed again.
func (s *Service) checked(ctx context.Context, id string) (Anchor, error) {
	note, err := s.noteOf(ctx, id)
	if err != nil {
		return Anchor{}, err
	}
	held, err := s.platform.Notes.Has(ctx, note)
	if err != nil {
		return Anchor{}, err
	}
	if sum, known := s.digests.Get(note); known && held {
		return s.check(ctx, id, sum)
	}
	_, anchor, err := s.original(ctx, id)
	return anchor, err
}

// check holds a document's digest against the ledger.
func (s *Service) check(ctx context.Context, id, sum string) (Anchor, error) {
	anchor, key := Anchor{Digest: sum}, ledgerpb.AnchorKey(id)
	records, err := s.platform.Ledger.Read(ctx, key)
	if err != nil || records[0] == nil {
		return anchor, err
	} else if records[0].GetAnchor().GetRoot() != sum {
		return Anchor{}, ErrAltered.New(id)
	}
	item, err := s.platform.Index.Get(key)
	if item.Found() {
		anchor.Place, anchor.Time = &item.Place, item.Time()
	}
	return anchor, err
}

func (s *Service) read(ctx context.Context, id, kind string, into any) (Anchor, error) {
	text, anchor, err := s.original(ctx, id)
	if err != nil {
		return Anchor{}, err
	}
	return anchor, decode(text, id, kind, into)
}

func decode(text, id, kind string, into any) error {
	var head Document
	switch err := json.Unmarshal([]byte(text), &head); {
	case err != nil:
		return err
	case head.Format > format:
		return ErrNewer.New(id)
	case head.Kind != kind || head.ID != id:
		return fault.ErrNotFound.New(noun, id)
	}
	return json.Unmarshal([]byte(text), into)
}

// Original returns a name, and what writes the file of a report or an assessment. Its SHA-256 is on the ledger.
func (s *Service) Original(ctx context.Context, who access.Principal, id string) (string, func(io.Writer) error, error) {
	if err := who.Require(Overseers...); err != nil {
		return "", nil, err
	}
	text, _, err := s.original(ctx, id)
	return "compliance-" + id + ".json", func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}, err
}

// Receipt has the endorsers vouch for a document's digest.
func (s *Service) Receipt(ctx context.Context, who access.Principal, id string) (audit.Receipt, error) {
	if err := who.Require(Overseers...); err != nil {
		return audit.Receipt{}, err
	} else if _, err := s.checked(ctx, id); err != nil {
		return audit.Receipt{}, err
	}
	return s.sources.Audit.AnchorReceipt(ctx, id)
}

// Holds reports whether the node still has the document under an anchor.
func (s *Service) Holds(ctx context.Context, anchor *ledgerpb.Anchor) (bool, error) {
	_, sum, err := s.text(ctx, anchor.Id)
	if fault.ErrNotFound.Is(err) || ErrAltered.Is(err) {
		return false, nil
	}
	return sum == anchor.Root, err
}
