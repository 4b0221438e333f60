// Package notes keeps what must stay off chain, such as contacts and reasons, behind salted digests
// that go on it. A note is stored before the record that cites it, and is never changed.
package notes

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/gateway/store"
)

const (
	saltSize = 16
	purpose  = "notes"
)

// Note is a value with its digest: the SHA-256 of a random salt followed by the value's JSON.
type Note struct {
	Digest string
	body   []byte
}

// New makes a note of a value, which must encode as JSON.
func New(value any) (Note, error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return Note{}, err
	}
	body := make([]byte, saltSize, saltSize+len(encoded))
	_, _ = rand.Read(body) // never fails
	body = append(body, encoded...)
	return Note{digest(body), body}, nil
}

func digest(body []byte) string {
	sum := sha256.Sum256(body)
	return "sha256:" + hex.EncodeToString(sum[:])
}

// Store keeps notes, encrypted, in the node's database.
type Store struct {
	// Missing, if set, may fetch from another node a note that Get does not find.
	Missing func(ctx context.Context, digest string) error

	db   *sql.DB
	ring *keys.Ring

	mu      sync.Mutex
	open    *group     // gathers the notes that arrive during a commit
	writing sync.Mutex // held for a commit
}

type group struct {
	notes   []Note
	written bool
	err     error
}

// NewStore returns the notes kept in db.
func NewStore(db *sql.DB, ring *keys.Ring) *Store { return &Store{db: db, ring: ring} }

// Put returns once the notes are on disk. Concurrent callers share one commit.
func (s *Store) Put(ctx context.Context, notes ...Note) error {
	if len(notes) == 0 {
		return nil
	}
	s.mu.Lock()
	if s.open == nil {
		s.open = new(group)
	}
	g := s.open
	g.notes = append(g.notes, notes...)
	s.mu.Unlock()

	s.writing.Lock()
	defer s.writing.Unlock()
	if !g.written {
		s.mu.Lock()
		s.open = nil
		s.mu.Unlock()
		g.written, g.err = true, s.write(context.WithoutCancel(ctx), g.notes)
	}
	return g.err
}

func (s *Store) write(ctx context.Context, notes []Note) error {
	return store.Tx(ctx, s.db, func(tx *sql.Tx) error {
		insert, err := tx.PrepareContext(ctx, "INSERT INTO notes (digest, body) VALUES ($1, $2) ON CONFLICT DO NOTHING")
		if err != nil {
			return err
		}
		defer func() { _ = insert.Close() }() // the transaction's end reports any failure
		for _, note := range notes {
			if _, err := insert.ExecContext(ctx, note.Digest, s.ring.Seal(purpose, note.body)); err != nil {
				return err
			}
		}
		return nil
	})
}

// Save stores one value and returns its digest.
func (s *Store) Save(ctx context.Context, value any) (string, error) {
	note, err := New(value)
	if err != nil {
		return "", err
	}
	return note.Digest, s.Put(ctx, note)
}

// Get reads a note into value, after checking it against its digest. It reports false for an empty
// digest and for a note that this node does not hold, such as another node's.
func (s *Store) Get(ctx context.Context, wanted string, value any) (bool, error) {
	if wanted == "" {
		return false, nil
	}
	body, err := s.Body(ctx, wanted)
	if body == nil && err == nil && s.Missing != nil && s.Missing(ctx, wanted) == nil {
		body, err = s.Body(ctx, wanted)
	}
	if body == nil {
		return false, err
	}
	return true, json.Unmarshal(body[saltSize:], value)
}

// Body gives a note with its salt, or nil if this node does not hold it.
func (s *Store) Body(ctx context.Context, wanted string) ([]byte, error) {
	sealed, err := store.Value[[]byte](s.db.QueryRowContext(ctx, "SELECT body FROM notes WHERE digest = $1", wanted))
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	body, err := s.ring.Unseal(purpose, sealed)
	if err != nil || digest(body) != wanted {
		return nil, errors.Join(fmt.Errorf("the note %s does not match its digest", wanted), err)
	}
	return body, nil
}

// Has reports whether this node holds a note, without reading it.
func (s *Store) Has(ctx context.Context, digest string) (bool, error) {
	return store.Value[bool](s.db.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM notes WHERE digest = $1)", digest))
}

// Text reads a note that holds a string, or returns "" where Get reports false.
func (s *Store) Text(ctx context.Context, digest string) (text string, err error) {
	_, err = s.Get(ctx, digest, &text)
	return text, err
}

// Forget deletes a note, which need not exist.
func (s *Store) Forget(ctx context.Context, digest string) error {
	_, err := s.db.ExecContext(ctx, "DELETE FROM notes WHERE digest = $1", digest)
	return err
}
