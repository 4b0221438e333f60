package catalog

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// maxExtraBytes bounds the further columns of one entry.
const maxExtraBytes = 1 << 20

// Private is the part of a version that stays on its node, behind a salted digest.
type Private struct {
	Contact string   `json:"contact,omitempty"`
	Phone   string   `json:"phone,omitempty"`
	Email   string   `json:"email,omitempty"`
	Extra   []Column `json:"extra,omitempty" doc:"Imported columns that match no field"`
}

// Column is a value that the catalog has no field for.
type Column struct {
	Name  string `json:"name" required:"true"`
	Value string `json:"value"`
	Item  string `json:"item,omitempty" doc:"The item that it is about; absent for the entry itself"`
}

func (p Private) equal(other Private) bool {
	return p.Contact == other.Contact && p.Phone == other.Phone && p.Email == other.Email && slices.Equal(p.Extra, other.Extra)
}

func (p Private) tidy() Private {
	return Private{strings.TrimSpace(p.Contact), strings.TrimSpace(p.Phone), strings.TrimSpace(p.Email), p.Extra}
}

func (p Private) check() error {
	var problems fault.List
	for _, field := range [][2]string{{"contact", p.Contact}, {"phone", p.Phone}, {"email", p.Email}} {
		if utf8.RuneCountInString(field[1]) > rules.MaxName {
			problems.Add(fault.ErrTooLong.New(rules.MaxName).At("private." + field[0]))
		}
	}
	size := 0
	for _, column := range p.Extra {
		size += len(column.Name) + len(column.Value) + len(column.Item) + 1
	}
	if size > maxExtraBytes {
		problems.Add(fault.ErrTooLong.New(maxExtraBytes).At("private.extra"))
	}
	return problems.Err()
}

// private reads the note that a version's content cites. It is empty if this node does not hold it.
func (s *Service) private(ctx context.Context, digest string) (private Private, err error) {
	_, err = s.platform.Notes.Get(ctx, digest, &private)
	return private, err
}
