package audit

import (
	"archive/zip"
	"compress/flate"
	"context"
	"encoding/hex"
	"encoding/json"
	"io"
	"time"

	"google.golang.org/protobuf/encoding/protodelim"

	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/trail"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// An evidence bundle is a ZIP of these. It holds no row of data.
const (
	evidenceHead   = "evidence.json"
	evidenceBlocks = "blocks.bin" // Fabric blocks, each after its length as a varint
	evidenceLines  = "lines.jsonl"
)

var evidenceNoun = fault.Text{EN: "evidence", ZH: "证据包"}

// cover starts a bundle. Only the inquiry's id is needed: what was asked for is read from the chain.
type cover struct {
	Document
	Inquiry   string `json:"inquiry"`
	Chaincode string `json:"chaincode"`
	// Columns says what the values of each log's lines are, as their anchors do.
	Columns map[string][]string `json:"columns"`
	// Names are by account.
	Names map[string]string `json:"names"`
}

// evidenceLine is a log's line with all that its leaf is made from.
type evidenceLine struct {
	Log    string    `json:"log"`
	Anchor string    `json:"anchor"`
	Time   time.Time `json:"time"`
	Values []string  `json:"values"`
	Salt   string    `json:"salt"`
}

func lineEncoder(w io.Writer) *json.Encoder {
	out := json.NewEncoder(w)
	out.SetEscapeHTML(false)
	return out
}

// eachAsked visits the anchors whose lines answer an inquiry: those of its period that the chain had when the node
// answered. The node and the verifier choose them alike, so none can be left out.
func eachAsked(x *index.Index, answered index.Item, visit func(index.Item) error) error {
	inquiry := answered.GetInquiry()
	for _, log := range inquiry.Logs {
		err := x.Since(index.PartsOf(inquiry.Node, log), 0, func(item index.Item) error {
			a := item.GetAnchor()
			minute := time.UnixMilli(a.FirstAt).Truncate(time.Minute).UnixMilli()
			if a.Manifest == "" || minute < inquiry.From || minute >= inquiry.Until || item.Place.Block > answered.Place.Block {
				return nil
			}
			return visit(item)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) writeEvidence(ctx context.Context, answered index.Item, w io.Writer) (err error) {
	inquiry, conn := answered.GetInquiry(), s.platform.Ledger.Conn()
	head := cover{Document: newDocument(evidenceNoun), Inquiry: inquiry.Id, Chaincode: conn.Chaincode, Columns: map[string][]string{}}
	if head.Names, err = s.accounts.Names(ctx, inquiry.Accounts...); err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	add := func(name string, write func(io.Writer) error) {
		var out io.Writer
		if err == nil {
			out, err = archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now()})
		}
		if err == nil {
			err = write(out)
		}
	}
	if inquiry.Chain {
		add(evidenceBlocks, func(out io.Writer) error { return writeBlocks(out, PeerChain(ctx, conn)) })
	}
	add(evidenceLines, func(out io.Writer) error {
		return eachAsked(s.platform.Index, answered, func(item index.Item) error {
			head.Columns[item.GetAnchor().Kind] = item.GetAnchor().Columns
			// What is damaged must not keep the rest from the auditor, whose check will name it.
			if err := s.writeLines(ctx, out, item.Record); !lake.ErrDamaged.Is(err) && !trail.ErrExpired.Is(err) {
				return err
			}
			return nil
		})
	})
	if add(evidenceHead, func(out io.Writer) error { return writeDocument(out, head) }); err != nil {
		return err
	}
	return archive.Close()
}

func writeBlocks(w io.Writer, chain Chain) error {
	for block, err := range chain {
		if err == nil {
			_, err = protodelim.MarshalTo(w, block)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) writeLines(ctx context.Context, w io.Writer, anchored *ledgerpb.Record) error {
	anchor := anchored.GetAnchor()
	batch, err := trail.Open(ctx, s.platform.Lake, anchored)
	if err != nil {
		return err
	}
	out, line := lineEncoder(w), evidenceLine{Log: anchor.Kind, Anchor: anchor.Id}
	for row, err := range batch.Rows(ctx, lake.Raw) {
		if err != nil {
			return err
		}
		line.Time, line.Salt, line.Values = time.UnixMicro(row.Order).UTC(), hex.EncodeToString(row.Salt[:]), line.Values[:0]
		for _, value := range row.Values {
			line.Values = append(line.Values, value.Text)
		}
		if err := out.Encode(line); err != nil {
			return err
		}
	}
	return nil
}
