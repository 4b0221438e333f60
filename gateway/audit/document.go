package audit

import (
	"encoding/json"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/catalogchain/catalogchain/proto/fault"
)

const (
	documentFormat = 1
	maxDocument    = 8 << 20
)

// Faults in reading a receipt or a trust file.
var (
	ErrDocument = fault.Define(fault.Invalid, "receipt.unreadable",
		"this is not a catalogchain %s file", "该文件不是 catalogchain 的%s文件")
	ErrNewer = fault.Define(fault.Invalid, "receipt.newer",
		"this %s file was written by a newer version of catalogchain", "该%s文件由更新版本的 catalogchain 生成")
)

var (
	trustNoun   = fault.Text{EN: "trust", ZH: "信任"}
	receiptNoun = fault.Text{EN: "receipt", ZH: "存证凭证"}
)

// Document starts each file that is handed out.
type Document struct {
	Kind   string `json:"kind"`
	Format int    `json:"format"`
}

func newDocument(noun fault.Text) Document {
	return Document{"catalogchain " + noun.EN, documentFormat}
}

func readDocument(r io.Reader, noun fault.Text, into any) error {
	text, err := io.ReadAll(io.LimitReader(unmarked(r), maxDocument))
	if err != nil {
		return err
	}
	var head Document
	switch {
	case json.Unmarshal(text, &head) != nil || head.Kind != newDocument(noun).Kind || head.Format < 1:
		return ErrDocument.New(noun)
	case head.Format > documentFormat:
		return ErrNewer.New(noun)
	case json.Unmarshal(text, into) != nil:
		return ErrDocument.New(noun)
	}
	return nil
}

// unmarked follows the byte-order mark that Windows programs add when they save a file.
func unmarked(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

func writeDocument(w io.Writer, document any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}
