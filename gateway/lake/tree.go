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

// Tree works out the RFC 6962 root of rows as they pass. Its zero value is the empty tree.
type Tree struct {
	Algorithm Algorithm

	// rows is where the next leaf goes. A tree that starts further on yields peaks for push.
	rows    uint64
	peaks   []peak // from left to right
	scratch []byte
}

// peak is the root of a full subtree.
type peak struct {
	Sum    hashSum `json:"sum"`
	Height uint8   `json:"height"`
}

// Add appends a leaf: the row's salt followed by its canonical encoding.
func (t *Tree) Add(row *Row) { t.addLeaf(t.leaf(row)) }

func (t *Tree) leaf(row *Row) hashSum {
	t.scratch = row.AppendEncoding(append(append(t.scratch[:0], 0), row.Salt[:]...))
	return t.Algorithm.sum(t.scratch)
}

func (t *Tree) addLeaf(sum hashSum) { t.push(peak{Sum: sum}) }

// push appends a subtree, and joins it with its left sibling for as long as it has one.
func (t *Tree) push(p peak) {
	t.rows += 1 << p.Height
	last := len(t.peaks) - 1
	for ; last >= 0 && t.peaks[last].Height == p.Height && t.rows>>p.Height&1 == 0; last-- {
		p = peak{t.join(&t.peaks[last].Sum, &p.Sum), p.Height + 1}
	}
	t.peaks = append(t.peaks[:last+1], p)
}

// Rows counts the rows added.
func (t *Tree) Rows() uint64 { return t.rows }

// Root gives the root of the rows added so far, as a digest.
func (t *Tree) Root() string {
	if t.rows == 0 {
		return t.Algorithm.Digest(nil)
	}
	root := t.peaks[len(t.peaks)-1].Sum
	for i := len(t.peaks) - 2; i >= 0; i-- {
		root = t.join(&t.peaks[i].Sum, &root)
	}
	return t.Algorithm.Name(root[:])
}

func (t *Tree) join(left, right *hashSum) hashSum {
	node := [1 + 2*sha256.Size]byte{1}
	copy(node[1:], left[:])
	copy(node[1+sha256.Size:], right[:])
	return t.Algorithm.sum(node[:])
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
