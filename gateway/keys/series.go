package keys

import (
	"crypto/cipher"
	"encoding/binary"
	"time"
)

// A value of a series is its format, its cipher, a nonce, the ciphertext and a tag.
const (
	seriesFormat = 1
	seriesHeader = 2
)

// Series seals many values for one purpose under one derived key, and binds each to its place. No
// rotation wraps those values again, so it is for what is kept only briefly, or has left the node.
type Series struct {
	cipher cipher.AEAD
	header []byte
}

// Series starts one. Its values are opened by an Opener.
func (r *Ring) Series(purpose string) *Series {
	number := cipherNumber(r.Newest().Cipher)
	return &Series{newCipher(number, r.DeriveAt(time.Now(), seriesPurpose(number, purpose))), []byte{seriesFormat, number}}
}

func seriesPurpose(cipher byte, purpose string) string {
	return "series " + string(rune('0'+cipher)) + " " + purpose
}

// Append seals a value onto b.
func (s *Series) Append(b []byte, place uint64, plain []byte) []byte {
	return sealRandom(s.cipher, append(b, s.header...), plain, binary.BigEndian.AppendUint64(nil, place))
}

// Opener opens the values of a Series, and derives its keys once. It is for one goroutine.
type Opener struct {
	ring    *Ring
	purpose string
	number  byte
	ciphers []cipher.AEAD // one for each root
}

// Opener opens what a Series sealed for a purpose.
func (r *Ring) Opener(purpose string) *Opener { return &Opener{ring: r, purpose: purpose} }

// Open undoes Series.Append, or returns ErrAltered.
func (o *Opener) Open(place uint64, sealed []byte) ([]byte, error) {
	bound := binary.BigEndian.AppendUint64(nil, place)
	if isEarlier(sealed) {
		return o.ring.openEarlier(o.purpose, sealed, bound)
	}
	if len(sealed) < seriesHeader || sealed[0] != seriesFormat {
		return nil, ErrAltered
	}
	if sealed[1] != o.number {
		o.number, o.ciphers = sealed[1], nil
		for _, key := range o.ring.DeriveAll(seriesPurpose(o.number, o.purpose)) {
			o.ciphers = append(o.ciphers, newCipher(o.number, key))
		}
	}
	for _, c := range o.ciphers {
		if plain, err := openRandom(c, sealed[seriesHeader:], bound); err == nil {
			return plain, nil
		}
	}
	return nil, ErrAltered
}

// Token seals a value that leaves the node, such as a cursor, and so must outlast every rotation.
func (r *Ring) Token(purpose string, plain []byte) []byte {
	return r.Series(purpose).Append(nil, 0, plain)
}

// OpenToken undoes Token, or returns ErrAltered.
func (r *Ring) OpenToken(purpose string, token []byte) ([]byte, error) {
	if isEarlier(token) {
		return r.Unseal(purpose, token)
	}
	return r.Opener(purpose).Open(0, token)
}
