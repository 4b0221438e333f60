package keys

import (
	"bytes"
	"crypto/cipher"
	"encoding/binary"
)

// An envelope is envelopeMagic, the cipher of what follows, the number of a key of the ring, and under
// that key a nonce, the key of what follows, and a tag over all of this.
const (
	envelopeMagic = "\xccK\x01" // the last byte is the format
	envelopeHead  = len(envelopeMagic) + 1 + 2
	envelopeSize  = envelopeHead + nonceSize + keySize + tagSize

	// SealedPrefix is how every sealed value starts.
	SealedPrefix = envelopeMagic
	// Overhead is how much longer a sealed value is than a plain one.
	Overhead = envelopeSize + tagSize
)

// ownKey is the key of one value or file.
type ownKey struct {
	cipher byte
	secret []byte
}

func (s *state) newOwnKey() ownKey { return ownKey{cipherNumber(s.newest().Cipher), NewKey()} }

func (k ownKey) aead() cipher.AEAD { return newCipher(k.cipher, k.secret) }

// wrap appends an envelope.
func (s *state) wrap(b []byte, key ownKey) []byte {
	head := binary.BigEndian.AppendUint16(append([]byte(envelopeMagic), key.cipher), uint16(len(s.Keys)))
	return sealRandom(s.wrappers[len(s.Keys)-1], append(b, head...), key.secret, head)
}

// wrappedBy gives the number of the key in the envelope that some bytes start with, or 0.
func wrappedBy(b []byte) int {
	if len(b) < envelopeSize || !bytes.HasPrefix(b, []byte(envelopeMagic)) {
		return 0
	}
	return int(binary.BigEndian.Uint16(b[envelopeHead-2:]))
}

func (r *Ring) unwrap(b []byte) (key ownKey, err error) {
	s, number := r.current(), wrappedBy(b)
	if number > len(s.Keys) {
		s = r.reread()
	}
	if number == 0 || number > len(s.Keys) {
		return key, ErrAltered
	}
	key.cipher = b[len(envelopeMagic)]
	key.secret, err = openRandom(s.wrappers[number-1], b[envelopeHead:envelopeSize], b[:envelopeHead])
	if err == nil && int(key.cipher) > len(Ciphers) {
		err = ErrAltered
	}
	return key, err
}

// onlyNonce serves a key that encrypts one value.
var onlyNonce [nonceSize]byte

// Seal encrypts and authenticates a small value. Only Unseal with the same purpose opens it. A
// rotation finds it if it is the whole of a BLOB in the database.
func (r *Ring) Seal(purpose string, plain []byte) []byte {
	s := r.current()
	key := s.newOwnKey()
	return key.aead().Seal(s.wrap(make([]byte, 0, Overhead+len(plain)), key), onlyNonce[:], plain, []byte(purpose))
}

// Unseal undoes Seal, or returns ErrAltered.
func (r *Ring) Unseal(purpose string, sealed []byte) ([]byte, error) {
	if isEarlier(sealed) {
		return r.openEarlier(purpose, sealed, nil)
	}
	key, err := r.unwrap(sealed)
	if err != nil {
		return nil, err
	}
	plain, err := key.aead().Open(nil, onlyNonce[:], sealed[envelopeSize:], []byte(purpose))
	if err != nil {
		return nil, ErrAltered
	}
	return plain, nil
}

// Rewrap returns a sealed value, or an encrypted file's first HeaderSize bytes, with its own key under
// the key in use. It returns nil if that is so already, and ErrAltered for other bytes. The length
// changes only for a file of the first release.
func (r *Ring) Rewrap(stored []byte) ([]byte, error) {
	if isEarlierFile(stored) {
		return r.rewrapEarlierFile(stored)
	}
	envelope, _ := bytes.CutPrefix(stored, []byte(fileMagic))
	if wrappedBy(envelope) == r.Newest().Number {
		return nil, nil
	}
	key, err := r.unwrap(envelope)
	if err != nil {
		return nil, err
	}
	again := append(make([]byte, 0, len(stored)), stored[:len(stored)-len(envelope)]...)
	return append(r.current().wrap(again, key), envelope[envelopeSize:]...), nil
}
