package lake

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
)

// Salt hides a row from anyone who sees its leaf hash and could guess its values.
type Salt [16]byte

// Salts is the sequence of salts that follows from one seed: the AES-256-CTR key stream with a
// counter from zero. Knowing some of them tells nothing of the others.
type Salts struct {
	stream cipher.Stream
	buffer [256 * len(Salt{})]byte
	unused []byte
}

// NewSalts starts a sequence. A seed serves for one set of rows only.
func NewSalts(seed [32]byte) *Salts {
	block, _ := aes.NewCipher(seed[:])                                       // the size is right
	return &Salts{stream: cipher.NewCTR(block, make([]byte, aes.BlockSize))} // each key is used once
}

// Next returns the next salt.
func (s *Salts) Next() Salt {
	if len(s.unused) == 0 {
		s.unused = s.buffer[:]
		clear(s.unused)
		s.stream.XORKeyStream(s.unused, s.unused)
	}
	salt := Salt(s.unused)
	s.unused = s.unused[len(salt):]
	return salt
}

type hashSum = [sha256.Size]byte

// Tree works out the RFC 6962 root of rows as they pass. Its zero value is the empty tree.
type Tree struct {
	rows    uint64
	peaks   []hashSum // roots of the full subtrees so far, largest first
	scratch []byte
}

// Add appends a leaf: the row's salt followed by its canonical encoding.
func (t *Tree) Add(row *Row) { t.addLeaf(t.leaf(row)) }

func (t *Tree) leaf(row *Row) hashSum {
	t.scratch = row.AppendEncoding(append(append(t.scratch[:0], 0), row.Salt[:]...))
	return sha256.Sum256(t.scratch)
}

func (t *Tree) addLeaf(sum hashSum) {
	for carry := t.rows; carry&1 == 1; carry >>= 1 {
		last := len(t.peaks) - 1
		sum, t.peaks = join(&t.peaks[last], &sum), t.peaks[:last]
	}
	t.peaks = append(t.peaks, sum)
	t.rows++
}

// Rows counts the rows added.
func (t *Tree) Rows() uint64 { return t.rows }

// Root gives the root of the rows added so far, as a digest.
func (t *Tree) Root() string {
	if t.rows == 0 {
		return Digest(nil)
	}
	root := t.peaks[len(t.peaks)-1]
	for i := len(t.peaks) - 2; i >= 0; i-- {
		root = join(&t.peaks[i], &root)
	}
	return NameDigest(root[:])
}

func join(left, right *hashSum) hashSum {
	node := [1 + 2*sha256.Size]byte{1}
	copy(node[1:], left[:])
	copy(node[1+sha256.Size:], right[:])
	return sha256.Sum256(node[:])
}

// addAll adds rows of a raw view, where an erased row has only its leaf left.
func (t *Tree) addAll(rows []Row) error {
	for i := range rows {
		if rows[i].Op != Erased {
			t.Add(&rows[i])
			continue
		}
		leaf, err := parseDigest(rows[i].Note)
		if err != nil {
			return err
		}
		t.addLeaf(leaf)
	}
	return nil
}
