package push

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/broker"
	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/gateway/lake"
)

// A group's rows, in the lake's canonical encoding, are laid end to end, cut into messages and sealed.
// A push's place is storedFormat and then four varints for each message that has a piece of it.
const (
	storedFormat = 1
	plainSize    = broker.MaxMessage - keys.Overhead
)

var errStored = errors.New("a stored push cannot be read: it is damaged, or was written by a newer version of catalogchain")

type piece struct {
	position uint64
	// mark is part of the message's seal, so that the broker cannot pass another off as it.
	mark, offset, length uint64
}

func (p piece) purpose(task string) string { return fmt.Sprint("push ", task, " ", p.mark) }

func appendPieces(b []byte, pieces []piece) []byte {
	b = append(b, storedFormat)
	for _, p := range pieces {
		for _, n := range [...]uint64{p.position, p.mark, p.offset, p.length} {
			b = binary.AppendUvarint(b, n)
		}
	}
	return b
}

func parsePieces(b []byte) (pieces []piece, err error) {
	if len(b) < 2 || b[0] != storedFormat {
		return nil, errStored
	}
	for b = b[1:]; len(b) > 0; {
		var p piece
		for _, n := range [...]*uint64{&p.position, &p.mark, &p.offset, &p.length} {
			var size int
			if *n, size = binary.Uvarint(b); size <= 0 {
				return nil, errStored
			}
			b = b[size:]
		}
		pieces = append(pieces, p)
	}
	return pieces, nil
}

// store appends a group to the broker, and tells each push where it lies.
func (s *Service) store(ctx context.Context, t *topic, group []*ticket) error {
	messages, err := s.broker.Intake.Topic(ctx, t.name)
	if err != nil {
		return err
	}
	left := 0
	for _, k := range group {
		left += len(k.rows)
	}
	plain := make([]byte, 0, min(left, plainSize))
	var inside []*ticket
	for _, k := range group {
		for rest := k.rows; len(rest) > 0; {
			n := min(len(rest), plainSize-len(plain))
			k.pieces, inside = append(k.pieces, piece{offset: uint64(len(plain)), length: uint64(n)}), append(inside, k)
			if plain, rest, left = append(plain, rest[:n]...), rest[n:], left-n; len(plain) < plainSize && left > 0 {
				continue
			}
			sent := piece{mark: rand.Uint64()} //nolint:gosec // it must differ, and need not be secret
			if sent.position, err = messages.Append(ctx, s.Keys.Seal(sent.purpose(t.id), plain)); err != nil {
				return err
			}
			for _, k := range inside {
				last := &k.pieces[len(k.pieces)-1]
				last.position, last.mark = sent.position, sent.mark
			}
			plain, inside = plain[:0], inside[:0]
		}
	}
	return nil
}

// fetcher reads pushes back. It keeps the last message, which the next push mostly shares.
type fetcher struct {
	service *Service
	topic   *topic
	reader  broker.Reader
	last    piece
	plain   string
}

// fetch returns a push's encoded rows, or broker.ErrMissing.
func (f *fetcher) fetch(ctx context.Context, pieces []piece) (string, error) {
	if f.reader == nil {
		messages, err := f.service.broker.Intake.Topic(ctx, f.topic.name)
		if err != nil {
			return "", err
		}
		f.reader = messages.Reader()
	}
	var parts []string
	for _, p := range pieces {
		if p.position != f.last.position || p.mark != f.last.mark {
			sealed, err := f.reader.Get(ctx, p.position)
			if err != nil {
				return "", err
			}
			plain, err := f.service.Keys.Unseal(p.purpose(f.topic.id), sealed)
			if err != nil {
				return "", fmt.Errorf("%w: message %d %w", broker.ErrMissing, p.position, err)
			}
			f.last, f.plain = p, string(plain)
		}
		if size := uint64(len(f.plain)); p.offset > size || p.length > size-p.offset {
			return "", errStored
		}
		parts = append(parts, f.plain[p.offset:p.offset+p.length])
	}
	return strings.Join(parts, ""), nil
}

func (f *fetcher) close() {
	if f.reader != nil {
		f.reader.Close()
	}
}

// decodeRows undoes lake.Row.AppendEncoding. It uses the row's Values again.
func decodeRows(text string, items int, use func(lake.Row) error) (err error) {
	for row := (lake.Row{}); text != ""; {
		if text, err = row.DecodeFirst(text, items); err != nil || len(row.Values) != items {
			return errStored
		}
		if err := use(row); err != nil {
			return err
		}
	}
	return nil
}
