package lake

import (
	"context"
	"encoding/hex"
	"math/bits"
	"slices"
	"strings"
)

// Inclusion ties one row to a row root, by RFC 6962, section 2.1.1. The other rows stay hidden behind
// their salts.
type Inclusion struct {
	Position uint64   `json:"position" doc:"In the order received, from 1"`
	Salt     string   `json:"salt"`
	Path     []string `json:"path"`
}

// span is the rows from one place up to another, counting from 0.
type span struct{ from, to uint64 }

// siblings lists the subtrees that hang off the way from a leaf up to the root of count rows.
func siblings(leaf, count uint64) (spans []span) {
	for from, to := uint64(0), count; to-from > 1; {
		if split := from + 1<<(bits.Len64(to-from-1)-1); leaf < split {
			spans, to = append(spans, span{split, to}), split
		} else {
			spans, from = append(spans, span{from, split}), split
		}
	}
	slices.Reverse(spans)
	return spans
}

// Prove returns the row at a position that the batch has, as it was received. It reads the whole batch.
func (b *Batch) Prove(ctx context.Context, position uint64) (Row, Inclusion, error) {
	spans := siblings(position-1, b.Received)
	trees, at := slices.Repeat([]Tree{{Algorithm: AlgorithmOf(b.RowRoot)}}, len(spans)), uint64(0)
	var found Row
	err := b.scan(ctx, Raw, false, func(rows []Row) error {
		for len(rows) > 0 {
			taken := uint64(1)
			if i := slices.IndexFunc(spans, func(s span) bool { return s.from <= at && at < s.to }); i >= 0 {
				taken = min(spans[i].to-at, uint64(len(rows)))
				if err := trees[i].addAll(rows[:taken]); err != nil {
					return err
				}
			} else {
				found = rows[0]
				found.Values = slices.Clone(found.Values)
			}
			rows, at = rows[taken:], at+taken
		}
		return nil
	})
	proof := Inclusion{Position: position, Salt: hex.EncodeToString(found.Salt[:]), Path: []string{}}
	for i := range trees {
		_, digits, _ := strings.Cut(trees[i].Root(), ":")
		proof.Path = append(proof.Path, digits)
	}
	if err == nil && found.Op != Erased && !proof.Holds(found, b.Received, b.RowRoot) {
		err = damaged(b.dir, "its rows do not give the count and root on the ledger", "其数据行与链上记录的行数或行根不符")
	}
	return found, proof, err
}

// Holds reports whether a row is the one at the position, among count rows with that root.
func (p Inclusion) Holds(row Row, count uint64, root string) bool {
	salt, err := hex.DecodeString(p.Salt)
	if err != nil || len(salt) != len(row.Salt) || p.Position == 0 || p.Position > count {
		return false
	}
	row.Salt = Salt(salt)
	tree := Tree{Algorithm: AlgorithmOf(root)}
	spans, sum := siblings(p.Position-1, count), tree.leaf(&row)
	if len(spans) != len(p.Path) {
		return false
	}
	for i, s := range spans {
		sibling, err := parseDigest(tree.Algorithm.Name(nil) + p.Path[i])
		switch {
		case err != nil:
			return false
		case s.to < p.Position:
			sum = tree.join(&sibling, &sum)
		default:
			sum = tree.join(&sum, &sibling)
		}
	}
	return tree.Algorithm.Name(sum[:]) == root
}
