package keys

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"slices"

	"github.com/emmansun/gmsm/sm4"
)

// The algorithms that a node can choose. The first of each list is the default.
const (
	AES = "aes-256-gcm"
	SM4 = "sm4-gcm" // GB/T 32907

	SHA256 = "sha256"
	SM3    = "sm3" // GB/T 32905
)

// Ciphers and Digests list them. Stored bytes name a cipher by its place here, from 1.
var (
	Ciphers = []string{AES, SM4}
	Digests = []string{SHA256, SM3}
)

const (
	keySize   = 32 // SM4 takes the first half
	nonceSize = 12
	tagSize   = 16
)

func cipherNumber(name string) byte { return byte(slices.Index(Ciphers, name) + 1) }

// newCipher returns nil for a number that names none.
func newCipher(number byte, key []byte) cipher.AEAD {
	switch number {
	case cipherNumber(AES):
		return must(cipher.NewGCM(must(aes.NewCipher(key))))
	case cipherNumber(SM4):
		return must(cipher.NewGCM(must(sm4.NewCipher(key[:sm4.BlockSize]))))
	}
	return nil
}

// sealRandom appends a random nonce, the ciphertext and its tag.
func sealRandom(c cipher.AEAD, b, plain, bound []byte) []byte {
	start := len(b)
	b = slices.Grow(b, nonceSize+len(plain)+tagSize)[:start+nonceSize]
	_, _ = rand.Read(b[start:]) // never fails
	return c.Seal(b, b[start:], plain, bound)
}

func openRandom(c cipher.AEAD, sealed, bound []byte) ([]byte, error) {
	if c == nil || len(sealed) < nonceSize+tagSize {
		return nil, ErrAltered
	}
	plain, err := c.Open(nil, sealed[:nonceSize], sealed[nonceSize:], bound)
	if err != nil {
		return nil, ErrAltered
	}
	return plain, nil
}

func expand(key []byte, purpose string) []byte {
	return must(hkdf.Expand(sha256.New, key, purpose, keySize))
}

// NewKey returns 32 random bytes.
func NewKey() []byte {
	key := make([]byte, keySize)
	_, _ = rand.Read(key) // never fails
	return key
}

// must is for constructors that fail only on a key of the wrong size, which loading rules out.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
