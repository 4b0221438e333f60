package keys

import (
	"bytes"
	"slices"
	"time"
)

// The first release's ring had one sealing key, from which it derived a key for each purpose. A value
// was EarlierPrefix, a nonce, the ciphertext and a tag; a file was earlierMagic, its own key as such a
// value, and the same segments as now. All of that is read, and none is written.
const (
	// EarlierPrefix is how a value of the first release starts.
	EarlierPrefix = "\x01\x00\x00"

	earlierMagic      = "CCENC\x00\x01\x01"
	earlierHeaderSize = len(earlierMagic) + len(EarlierPrefix) + nonceSize + keySize + tagSize
)

// earlierContents makes that ring's sealing key the first key, so that it is destroyed like any other.
func earlierContents(root, sealing []byte, made time.Time) contents {
	first := storedKey{Key: Key{Number: 1, Cipher: AES, CreatedAt: made.UTC()}, Secret: expand(sealing, "wrapping"), Earlier: sealing}
	return contents{Root: root, Digest: SHA256, Keys: []storedKey{first}}
}

// Earlier reports whether the ring was made by the first release, and still opens what that sealed.
func (r *Ring) Earlier() bool { return r.current().Keys[0].Earlier != nil }

func isEarlier(sealed []byte) bool { return bytes.HasPrefix(sealed, []byte(EarlierPrefix)) }

// openEarlier opens a value, which in a series is bound to its place.
func (r *Ring) openEarlier(purpose string, sealed, place []byte) ([]byte, error) {
	sealing := r.current().Keys[0].Earlier
	if sealing == nil || !isEarlier(sealed) {
		return nil, ErrAltered
	}
	return openRandom(newCipher(cipherNumber(AES), expand(sealing, purpose)), sealed[len(EarlierPrefix):], slices.Concat(place, []byte(EarlierPrefix)))
}

func isEarlierFile(start []byte) bool {
	return len(start) >= earlierHeaderSize && bytes.HasPrefix(start, []byte(earlierMagic))
}

func (r *Ring) earlierFileKey(start []byte) (ownKey, error) {
	secret, err := r.openEarlier("file key", start[len(earlierMagic):earlierHeaderSize], nil)
	return ownKey{cipherNumber(AES), secret}, err
}

func (r *Ring) rewrapEarlierFile(start []byte) ([]byte, error) {
	key, err := r.earlierFileKey(start)
	if err != nil {
		return nil, err
	}
	return append(r.current().wrap([]byte(fileMagic), key), start[earlierHeaderSize:]...), nil
}
