package keys

import (
	"bytes"
	"crypto/cipher"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"
)

// An encrypted file is fileMagic, an envelope with the file's own key, and then the plain bytes
// in segments, each encrypted alone so that a reader can start anywhere. A segment's nonce holds
// its number and whether it is the last, so segments cannot be moved, dropped or added.
const (
	fileMagic   = "CCENC\x00\x00\x01" // the last byte is the format
	segmentSize = 64 << 10
	sealedSize  = segmentSize + tagSize

	// HeaderSize is all of a file that a rotation changes.
	HeaderSize = len(fileMagic) + envelopeSize
)

func segmentNonce(number int64, last bool) []byte {
	nonce := make([]byte, 12)
	binary.BigEndian.PutUint64(nonce[3:], uint64(number))
	if last {
		nonce[11] = 1
	}
	return nonce
}

// Encrypt returns a writer that encrypts into w under a new key. The file is complete only after
// Close, which does not close w.
func (r *Ring) Encrypt(w io.Writer) *Encrypter {
	key := r.current().newOwnKey()
	return &Encrypter{w: w, ring: r, key: key, cipher: key.aead(), plain: make([]byte, 0, sealedSize)}
}

// Encrypter writes one encrypted file.
type Encrypter struct {
	w      io.Writer
	ring   *Ring
	key    ownKey
	cipher cipher.AEAD
	header []byte
	plain  []byte // the segment being filled, with room to encrypt in place
	number int64
	err    error
}

func (e *Encrypter) Write(p []byte) (int, error) {
	written := 0
	for written < len(p) && e.err == nil {
		// A full segment waits for more input, since only then is it known not to be the last.
		if len(e.plain) == segmentSize {
			e.err = e.flush(false)
			continue
		}
		n := min(segmentSize-len(e.plain), len(p)-written)
		e.plain = append(e.plain, p[written:written+n]...)
		written += n
	}
	return written, e.err
}

// Close ends the file.
func (e *Encrypter) Close() error {
	if e.err != nil {
		return e.err
	}
	e.err = errors.New("the encrypted file is closed")
	return e.flush(true)
}

func (e *Encrypter) flush(last bool) error {
	if e.number == 0 {
		e.header = e.ring.current().wrap([]byte(fileMagic), e.key)
		if _, err := e.w.Write(e.header); err != nil {
			return err
		}
	}
	_, err := e.w.Write(e.cipher.Seal(e.plain[:0], segmentNonce(e.number, last), e.plain, nil))
	e.plain = e.plain[:0]
	e.number++
	return err
}

// Overtaken returns the header that a closed file should have if the ring was rotated while it was
// being written, and otherwise nil. The rotation cannot have seen the file.
func (e *Encrypter) Overtaken() []byte {
	if s := e.ring.current(); wrappedBy(e.header[len(fileMagic):]) != len(s.Keys) {
		return s.wrap([]byte(fileMagic), e.key)
	}
	return nil
}

// AlteredError is ErrAltered with the place: a range of the file as it is stored.
type AlteredError struct{ Offset, Length int64 }

func (e *AlteredError) Error() string {
	return fmt.Sprintf("bytes %d to %d %v", e.Offset, e.Offset+e.Length-1, ErrAltered)
}

// Unwrap returns ErrAltered.
func (e *AlteredError) Unwrap() error { return ErrAltered }

// Decrypt opens an encrypted file of the given stored size. Every byte read is authenticated
// first; a failure is an *AlteredError. ReadAt is safe for concurrent use.
func (r *Ring) Decrypt(stored io.ReaderAt, size int64) (*io.SectionReader, error) {
	if size < int64(earlierHeaderSize+tagSize) {
		return nil, &AlteredError{0, int64(HeaderSize)}
	}
	key, start, err := r.fileKey(stored)
	if errors.Is(err, ErrAltered) { // a rotation may have been writing the header just then
		key, start, err = r.fileKey(stored)
	}
	if err != nil {
		return nil, err
	}
	body := size - start
	d := &decrypter{stored: stored, start: start, size: size, cipher: key.aead(), last: (body - 1) / sealedSize}
	// Only the last segment proves the length, and a reader might never come to it.
	if err := d.load(d.last); err != nil {
		return nil, err
	}
	return io.NewSectionReader(d, 0, body-(d.last+1)*tagSize), nil
}

// fileKey also tells where the segments start.
func (r *Ring) fileKey(stored io.ReaderAt) (key ownKey, start int64, err error) {
	header := make([]byte, HeaderSize)
	if _, err := stored.ReadAt(header, 0); err != nil {
		return key, 0, err
	}
	start, err = int64(HeaderSize), ErrAltered
	if envelope, ok := bytes.CutPrefix(header, []byte(fileMagic)); ok {
		key, err = r.unwrap(envelope)
	} else if isEarlierFile(header) {
		start = int64(earlierHeaderSize)
		key, err = r.earlierFileKey(header)
	}
	if err != nil {
		return key, 0, &AlteredError{0, start}
	}
	return key, start, nil
}

type decrypter struct {
	stored io.ReaderAt
	start  int64 // of the first segment
	size   int64
	cipher cipher.AEAD
	last   int64

	mutex  sync.Mutex
	buffer [sealedSize]byte
	plain  []byte // of the segment loaded, kept for the next small read
	loaded int64
}

// ReadAt relies on the section reader to keep it within the file.
func (d *decrypter) ReadAt(p []byte, offset int64) (int, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	read := 0
	for read < len(p) {
		at := offset + int64(read)
		if number := at / segmentSize; number != d.loaded {
			if err := d.load(number); err != nil {
				return read, err
			}
		}
		read += copy(p[read:], d.plain[at%segmentSize:])
	}
	return read, nil
}

func (d *decrypter) load(number int64) error {
	d.loaded = -1
	offset := d.start + number*sealedSize
	sealed := d.buffer[:min(sealedSize, d.size-offset)]
	if n, err := d.stored.ReadAt(sealed, offset); n < len(sealed) && !errors.Is(err, io.EOF) {
		return err
	}
	plain, err := d.cipher.Open(sealed[:0], segmentNonce(number, number == d.last), sealed, nil)
	if err != nil {
		return &AlteredError{offset, int64(len(sealed))}
	}
	d.plain, d.loaded = plain, number
	return nil
}
