package lake

import (
	"encoding/hex"
	"math/rand/v2"
	"testing"

	"github.com/transparency-dev/merkle/rfc6962"
	"github.com/transparency-dev/merkle/testonly"
)

func TestRootsAgreeWithAnotherRFC6962Implementation(t *testing.T) {
	var tree Tree
	reference, salts := testonly.New(rfc6962.DefaultHasher), NewSalts([32]byte{1})
	seen := map[Salt]bool{}
	for _, row := range randomRows(rand.New(rand.NewPCG(6, 6)), 600) {
		if want := NameDigest(reference.Hash()); tree.Root() != want {
			t.Fatalf("%d rows: got %s, want %s", tree.Rows(), tree.Root(), want)
		}
		if row.Salt = salts.Next(); seen[row.Salt] {
			t.Fatal("a salt came twice")
		}
		seen[row.Salt] = true
		tree.Add(&row)
		reference.AppendData(row.AppendEncoding(row.Salt[:]))
	}
}

// The manual gives this example. Roots are on the ledger for ever, so it must never change.
func TestTheManualsExample(t *testing.T) {
	rows := []Row{
		{Values: []Value{{Text: "007"}, {Text: "沪"}, {Null: true}}},
		{Values: Texts("8", "", "1.5"), Op: Delete, Order: 300},
	}
	var tree Tree
	salts := NewSalts([32]byte{})
	for i, want := range []string{
		"dc95c078a2408989ad48a21492842087" + "00000430303704e6b2aa00",
		"530f8afbc74536b9a963b4f1c4cb738b" + "03d80402380104312e35",
	} {
		rows[i].Salt = salts.Next()
		if got := hex.EncodeToString(rows[i].AppendEncoding(rows[i].Salt[:])); got != want {
			t.Errorf("leaf %d: %s", i+1, got)
		}
		tree.Add(&rows[i])
	}
	if tree.Root() != "sha256:97aba25edc946e8f0dd8c197a1a7b254ee2aa921f66ad19ecd2da1201053af27" {
		t.Error(tree.Root())
	}
}
