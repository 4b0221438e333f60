// Package keys holds a node's secret keys and encrypts with them: small values by Seal, and files
// by one seekable layer. Each value and file has a key of its own, which one of the ring's keys wraps,
// so a rotation writes only those few bytes again.
package keys

import (
	"crypto/cipher"
	"errors"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Recheck is how long a ring may go on sealing with a key after another process has replaced it.
const Recheck = 500 * time.Millisecond

// ErrAltered means that the bytes are not what this ring encrypted.
var ErrAltered = errors.New("cannot be decrypted: it was altered, or encrypted with other keys")

// Ring is a node's keys. It is safe for concurrent use, and follows changes to its file.
type Ring struct {
	file  ringFile
	state atomic.Pointer[state]
	mu    sync.Mutex // held to read the file or to write it
}

// state is one reading of the file. It never changes.
type state struct {
	contents
	master   string        // the file of the key that wraps the ring, if any
	wrappers []cipher.AEAD // one for each key; nil once that is destroyed
	raw      []byte
	read     time.Time
}

type contents struct {
	// Root is the first. Each rotation's key comes with a later one.
	Root   []byte `json:"root"`
	Digest string `json:"digest"`
	// Keys are numbered by position, from 1. The last one wraps, and all that are left unwrap.
	Keys []storedKey `json:"keys"`
}

type storedKey struct {
	Key
	Secret []byte `json:"secret,omitempty"`
	Root   []byte `json:"root,omitempty"`
	// Earlier opens what the first release sealed.
	Earlier []byte `json:"earlier,omitempty"`
}

// Key is what anyone may know of one of the ring's keys.
type Key struct {
	Number      int       `json:"number"`
	Cipher      string    `json:"cipher"`
	CreatedAt   time.Time `json:"created_at"`
	DestroyedAt time.Time `json:"destroyed_at,omitzero"`
}

func (c *contents) add(cipher string) {
	c.Keys = append(slices.Clone(c.Keys), storedKey{Key: Key{Number: len(c.Keys) + 1, Cipher: cipher, CreatedAt: time.Now().UTC()}, Secret: NewKey()})
}

func (c *contents) newest() Key { return c.Keys[len(c.Keys)-1].Key }

func (c *contents) sound() bool {
	for i, key := range c.Keys {
		gone := !key.DestroyedAt.IsZero() && i < len(c.Keys)-1
		if key.Number != i+1 || cipherNumber(key.Cipher) == 0 || len(key.Secret) != keySize && !gone || key.Root != nil && len(key.Root) != keySize {
			return false
		}
	}
	return len(c.Root) == keySize && len(c.Keys) > 0 && len(c.Keys) <= math.MaxUint16 && slices.Contains(Digests, c.Digest)
}

func (r *Ring) adopt(s *state) *state {
	s.wrappers, s.read = make([]cipher.AEAD, len(s.Keys)), time.Now()
	for i, key := range s.Keys {
		if len(key.Secret) == keySize {
			s.wrappers[i] = newCipher(cipherNumber(key.Cipher), key.Secret)
		}
	}
	r.state.Store(s)
	return s
}

func (r *Ring) current() *state {
	if s := r.state.Load(); time.Since(s.read) < Recheck {
		return s
	}
	return r.reread()
}

// reread keeps the keys that it has while the file cannot be read, or is not a later state of this ring.
func (r *Ring) reread() *state {
	r.mu.Lock()
	defer r.mu.Unlock()
	known := r.state.Load()
	if s, err := r.file.read(known); err == nil && s != known && slices.Equal(s.Root, known.Root) && len(s.Keys) >= len(known.Keys) {
		return r.adopt(s)
	}
	again := *known
	again.read = time.Now()
	r.state.Store(&again)
	return &again
}

// change writes the file before any of the change is used. Only one process may do so at a time.
func (r *Ring) change(edit func(*state)) error {
	r.reread()
	r.mu.Lock()
	defer r.mu.Unlock()
	next := *r.state.Load()
	if edit(&next); !next.sound() {
		return errors.New("the cipher or the digest is unknown, or the ring is full")
	}
	if err := r.file.write(&next); err != nil {
		return err
	}
	r.adopt(&next)
	return nil
}

// Rotate adds a key, which wraps from now on. With it come a root, and the cipher and the digest for new data.
func (r *Ring) Rotate(cipher, digest string) error {
	return r.change(func(s *state) {
		s.add(cipher)
		s.Keys[len(s.Keys)-1].Root, s.Digest = NewKey(), digest
	})
}

// Destroy forgets the keys before a number. Whatever they still wrap can never be read again.
func (r *Ring) Destroy(before int) error {
	return r.change(func(s *state) {
		s.Keys = slices.Clone(s.Keys)
		for i := range min(before, len(s.Keys)) - 1 {
			if key := &s.Keys[i]; key.Secret != nil {
				key.Secret, key.Earlier, key.DestroyedAt = nil, nil, time.Now().UTC()
			}
		}
	})
}

// Keys lists the ring's keys, the one in use last.
func (r *Ring) Keys() (keys []Key) {
	for _, key := range r.current().Keys {
		keys = append(keys, key.Key)
	}
	return keys
}

// Newest is the key in use.
func (r *Ring) Newest() Key { return r.current().newest() }

// Digest names the algorithm for new digests.
func (r *Ring) Digest() string { return r.current().Digest }

// Master is the file of the key that wraps the ring, or "" if the ring lies open in its folder.
func (r *Ring) Master() string { return r.current().master }
