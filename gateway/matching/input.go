// Package matching compares two parties' values without showing them: by one canonical form, and by
// private set intersection on the oblivious pseudorandom function of RFC 9497.
//
// The provider holds a key, and hands out the function's value, a tag, for each of its rows. The
// consumer gets tags for its own rows by sending them blinded. So the provider learns only how many
// there were, and the consumer only which of them the provider has, and how many the provider has in all.
package matching

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// ErrValue refuses a value that could match nothing. It never quotes the value.
var ErrValue = fault.Define(fault.Invalid, "question.value",
	"the value is not of the type of %q: %s", "取值不符合“%s”的类型：%s")

// Input stands for one row's values: SHA-256 of each in its standard spelling, without the spaces
// around it, after its length in four bytes, big-endian. A null is empty text, and bytes are in hexadecimal.
type Input [sha256.Size]byte

// Blank reports whether a row has no value at all, and so stands for nobody.
func Blank(values []lake.Value) bool {
	for _, value := range values {
		if strings.TrimSpace(value.Text) != "" {
			return false
		}
	}
	return true
}

// Parse reads one text for each column, as people write them.
func Parse(columns lake.Columns, texts []string) ([]lake.Value, *fault.Error) {
	values := make([]lake.Value, len(columns))
	for i := range columns {
		column, text := &columns[i], strings.TrimSpace(texts[i])
		if text == "" {
			continue
		}
		standard, ok := column.Standard(text)
		if column.Type == lake.Binary {
			decoded, err := hex.DecodeString(text)
			standard, ok = string(decoded), err == nil
		}
		if !ok {
			return nil, ErrValue.New(column.Name, string(column.Type)).At(column.Name)
		}
		values[i].Text = standard
	}
	return values, nil
}

// InputOf takes values in their standard spelling.
func InputOf(columns lake.Columns, values []lake.Value) Input {
	encoded := make([]byte, 0, 256)
	for i, value := range values {
		text := strings.TrimSpace(value.Text)
		if columns[i].Type == lake.Binary {
			text = hex.EncodeToString([]byte(value.Text))
		}
		encoded = append(binary.BigEndian.AppendUint32(encoded, uint32(len(text))), text...)
	}
	return sha256.Sum256(encoded)
}
