package keys

import (
	"crypto/cipher"
	"encoding/binary"
)

// A value of a series is its format, its cipher, a nonce, the ciphertext and a tag.
const (
	seriesFormat = 1
	seriesHeader = 2
)

// Series seals many values for one purpose under one derived key, and binds each to its place. No
// rotation changes that key, so it is for what is kept only briefly, or has left the node.
type Series struct {
	cipher cipher.AEAD
	header []byte
}

// Series starts one. Its values are opened by an Opener.
func (r *Ring) Series(purpose string) *Series {
	number := cipherNumber(r.Newest().Cipher)
	return &Series{r.derived(number, purpose), []byte{seriesFormat, number}}
}

func (r *Ring) derived(cipher byte, purpose string) cipher.AEAD {
	return newCipher(cipher, r.Derive("series "+string(rune('0'+cipher))+" "+purpose))
}

// Append seals a value onto b.
func (s *Series) Append(b []byte, place uint64, plain []byte) []byte {
	return sealRandom(s.cipher, append(b, s.header...), plain, binary.BigEndian.AppendUint64(nil, place))
}

// Opener opens the values of a Series, and derives its key once. It is for one goroutine.
type Opener struct {
	ring    *Ring
	purpose string
	number  byte
	cipher  cipher.AEAD
}

// Opener opens what a Series sealed for a purpose.
func (r *Ring) Opener(purpose string) *Opener { return &Opener{ring: r, purpose: purpose} }

// Open undoes Series.Append, or returns ErrAltered.
func (o *Opener) Open(place uint64, sealed []byte) ([]byte, error) {
	if len(sealed) < seriesHeader || sealed[0] != seriesFormat {
		return nil, ErrAltered
	}
	if sealed[1] != o.number {
		o.number, o.cipher = sealed[1], o.ring.derived(sealed[1], o.purpose)
	}
	return openRandom(o.cipher, sealed[seriesHeader:], binary.BigEndian.AppendUint64(nil, place))
}

// Token seals a value that leaves the node, such as a cursor, and so must outlast every rotation.
func (r *Ring) Token(purpose string, plain []byte) []byte {
	return r.Series(purpose).Append(nil, 0, plain)
}

// OpenToken undoes Token, or returns ErrAltered.
func (r *Ring) OpenToken(purpose string, token []byte) ([]byte, error) {
	return r.Opener(purpose).Open(0, token)
}
