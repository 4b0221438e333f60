// Package watermark makes and recognises the two marks by which data is traced to its grant: a
// declared column, and a mark hidden in the values.
package watermark

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base32"
	"regexp"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/lake"
)

// ColumnName is the declared column's, after the underscore that starts every added column.
const ColumnName = "watermark"

// IsColumn reports whether a name is that of the declared column.
func IsColumn(name string) bool {
	return strings.HasPrefix(name, "_") && strings.TrimLeft(name, "_") == ColumnName
}

// secretBytes make 16 letters. Every member can test guesses against the digest on the chain.
const secretBytes = 10

// MaxLength is the most characters that a mark has.
const MaxLength = 64

// Mark is the value that every row of a grant's files and tables has in the declared column, such as
// WM310-7-K3XQ2M5TZP4AB6CD. No spreadsheet takes it for a number, a date or a formula, and every
// encoding has its characters.
type Mark string

// New returns a grant's mark under a secret of that grant.
func New(secret []byte, grant string) Mark {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte("watermark column\x00"))
	return Mark("WM" + grant + "-" + base32.StdEncoding.EncodeToString(mac.Sum(nil)[:secretBytes]))
}

// Grant is the grant that a mark claims to be of.
func (m Mark) Grant() string { return string(m[len("WM"):strings.LastIndexByte(string(m), '-')]) }

// Digest is what a delivery's record has, so that any node can tell a true mark and none can make one.
// It is empty for no mark.
func (m Mark) Digest() string {
	if m == "" {
		return ""
	}
	return lake.Digest([]byte(m))
}

var form = regexp.MustCompile(`(?:WM|wm)\d{1,18}-\d{1,18}-[A-Za-z2-7]{16}`)

// Find lists whatever has the form of a mark in a text, also in small letters.
func Find(text string) (marks []Mark) {
	if !strings.Contains(text, "WM") && !strings.Contains(text, "wm") {
		return nil
	}
	for _, found := range form.FindAllString(text, -1) {
		marks = append(marks, Mark(strings.Clone(strings.ToUpper(found))))
	}
	return marks
}
