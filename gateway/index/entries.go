package index

import (
	"bytes"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func namePrefix(agency, level, name string) string {
	return nameKeys + agency + "\x00" + level + "\x00" + name + "\x00"
}

// rename files an entry under its owner and its proposed name. Either revision may be nil.
func (u *update) rename(before, after *ledgerpb.Entry) {
	key := func(e *ledgerpb.Entry) string {
		return namePrefix(e.Agency, e.Level, rules.Proposed(e).GetName()) + e.Code
	}
	if before != nil {
		u.delete(key(before))
	}
	if after != nil {
		u.set(key(after), nil)
	}
}

// Named returns the codes of an agency's entries of one level whose proposed version has this name.
func (x *Index) Named(agency, level, name string) ([]string, error) {
	return x.codes(namePrefix(agency, level, name))
}

// Owned returns the codes of all of an agency's entries, by level and name.
func (x *Index) Owned(agency string) ([]string, error) { return x.codes(nameKeys + agency + "\x00") }

// Below returns the codes of the entries that have linked to an entry in any version.
func (x *Index) Below(code string) ([]string, error) { return x.codes(linkKeys + code + "\x00") }

// codes returns the last part of each key with the prefix.
func (x *Index) codes(prefix string) (codes []string, err error) {
	err = x.scan(prefix, false, func(rest, _ []byte) (bool, error) {
		codes = append(codes, string(rest[bytes.LastIndexByte(rest, 0)+1:]))
		return true, nil
	})
	return codes, err
}
