package lake

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"strings"

	"github.com/emmansun/gmsm/sm3"

	"github.com/catalogchain/catalogchain/gateway/keys"
)

// Algorithm is a hash function. Every digest names its own, so data of both kinds can lie side by side.
type Algorithm uint8

// The algorithms, in the order of keys.Digests. Their sums have one size.
const (
	SHA256 Algorithm = iota
	SM3
)

type hashSum = [sha256.Size]byte

// AlgorithmOf gives the algorithm that a digest names. For any unknown one it gives SHA-256, by
// which that digest then matches nothing.
func AlgorithmOf(digest string) Algorithm {
	if strings.HasPrefix(digest, keys.SM3) {
		return SM3
	}
	return SHA256
}

// Algorithm is the one that the node has chosen for new digests.
func (l *Lake) Algorithm() Algorithm { return AlgorithmOf(l.ring.Digest()) }

// New starts a hash.
func (a Algorithm) New() hash.Hash {
	if a == SM3 {
		return sm3.New()
	}
	return sha256.New()
}

func (a Algorithm) sum(data []byte) hashSum {
	if a == SM3 {
		// The copy keeps callers' arrays on the stack, which the library would move to the heap.
		return sm3.Sum(append([]byte(nil), data...))
	}
	return sha256.Sum256(data)
}

// Name writes a sum in the form "sha256:hex".
func (a Algorithm) Name(sum []byte) string { return keys.Digests[a] + ":" + hex.EncodeToString(sum) }

// Digest gives the digest of data in that form.
func (a Algorithm) Digest(data []byte) string {
	sum := a.sum(data)
	return a.Name(sum[:])
}

// Digest is SHA256.Digest.
func Digest(data []byte) string { return SHA256.Digest(data) }

// NameDigest is SHA256.Name.
func NameDigest(sum []byte) string { return SHA256.Name(sum) }

func matches(digest string, data []byte) bool { return AlgorithmOf(digest).Digest(data) == digest }

func parseDigest(digest string) (hashSum, error) {
	digits, named := strings.CutPrefix(digest, keys.Digests[AlgorithmOf(digest)]+":")
	sum, err := hex.DecodeString(digits)
	if !named || err != nil || len(sum) != sha256.Size {
		return hashSum{}, fmt.Errorf("%q is not a digest by a known algorithm", digest)
	}
	return hashSum(sum), nil
}
