package trail

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/catalogchain/catalogchain/gateway/durable"
	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/gateway/lake"
)

// A journal holds a part's lines until they are in the lake. After journalMagic and the format it is
// frames: a length in 4 bytes, the same inverted, and a line sealed by the node's ring together with
// the frame's number. A line is its length in 4 bytes and a row's canonical encoding. Zeros follow.
const (
	journalMagic  = "CCLOG\x00\x00"
	journalFormat = 1
	journalSuffix = ".journal"
	frameHeader   = 8
	// The file grows in steps, since syncing a write that lengthens it takes the file system a commit of its own.
	leastGrowth, mostGrowth = 16 << 10, 1 << 20
	// syncAfter is how long a line that nobody waits for stays unsynced. It leaves the disk as long
	// again within a tenth of a second.
	syncAfter = 50 * time.Millisecond
)

// journal is a part that is being written. The log's mutex guards all but its id, file and channels.
type journal struct {
	id     string
	minute int64
	file   medium
	wake   chan struct{} // signalled for each round, and closed when the part ends
	hurry  chan struct{} // signalled when someone waits for the round
	closed chan struct{} // closed with the file

	sealer         *keys.Series
	lines          int64
	subjects       map[string]bool
	written        int
	encoded, frame []byte
	round          *round
}

// medium is where a journal lies.
type medium interface {
	append(frame []byte) error
	// sync makes the bytes before end last. It may run beside append.
	sync(end int) error
	close()
}

// localFile is a journal on this gateway's disk.
type localFile struct {
	*os.File
	written, size int
}

func (f *localFile) append(frame []byte) error {
	end := f.written + len(frame)
	if end > f.size {
		frame = append(frame, make([]byte, min(max(end, leastGrowth), mostGrowth))...)
		f.size = f.written + len(frame)
	}
	_, err := f.WriteAt(frame, int64(f.written))
	f.written = end
	return err
}

func (f *localFile) sync(int) error { return syncData(f.File) }
func (f *localFile) close()         { _ = f.Close() } // every write was in a round

// round is the lines of one sync.
type round struct {
	done chan struct{}
	err  error
}

func (j *journal) current(now time.Time) bool { return now.Unix()/60 == j.minute }

func (j *journal) syncNow() {
	select {
	case j.hurry <- struct{}{}:
	default:
	}
}

func (l *Log) journalPath(id string) string { return filepath.Join(l.dir, id+journalSuffix) }

func (l *Log) purpose(id string) string { return "log " + l.kind.Name + " " + id }

func (l *Log) create(ctx context.Context, id string, minute int64) (medium, error) {
	if l.platform.Cluster.Shared() {
		return l.createShared(ctx, id, minute)
	}
	if err := durable.MkdirAll(l.dir); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(l.journalPath(id), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	if err := durable.SyncDir(l.dir); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &localFile{File: file}, nil
}

func (l *Log) startJournal(ctx context.Context, id string, now time.Time) (*journal, error) {
	file, err := l.create(ctx, id, now.Unix()/60)
	if err != nil {
		return nil, err
	}
	j := &journal{
		id: id, minute: now.Unix() / 60, file: file, subjects: map[string]bool{}, frame: append([]byte(journalMagic), journalFormat),
		sealer: l.platform.Keys.Series(l.purpose(id)),
		wake:   make(chan struct{}, 1), hurry: make(chan struct{}, 1), closed: make(chan struct{}),
	}
	go l.sync(j)
	return j, nil
}

// write puts a line in the file, and in the next round. It needs mu. After an error the part must
// end, so that every line that was acknowledged keeps its place.
func (l *Log) write(j *journal, line *Line) error {
	j.encoded = line.appendEncoding(j.encoded[:0])
	frame := j.sealer.Append(append(j.frame, make([]byte, frameHeader)...), uint64(j.lines), j.encoded)
	length := uint32(len(frame) - len(j.frame) - frameHeader)
	binary.BigEndian.PutUint64(frame[len(j.frame):], uint64(length)<<32|uint64(^length))
	j.frame = frame[:0]
	if err := j.file.append(frame); err != nil {
		return err
	}
	j.written, j.lines, j.subjects[line.Subject] = j.written+len(frame), j.lines+1, true
	if j.round == nil {
		j.round = &round{done: make(chan struct{})}
		j.wake <- struct{}{} // sync took the last signal before it took the last round
	}
	return nil
}

// sync makes each round last. It ends the part at its first failure, and fails the rounds after that
// too, since a later sync may succeed without having saved what the failed one dropped.
func (l *Log) sync(j *journal) {
	var err error
	for range j.wake {
		select {
		case <-j.hurry:
		case <-time.After(syncAfter):
		}
		l.mu.Lock()
		r, end := j.round, j.written
		j.round = nil
		l.mu.Unlock()
		if err == nil {
			if err = j.file.sync(end); err != nil {
				if !errors.Is(err, errClosed) {
					l.platform.Log.Error("a log could not be synced, and its latest lines may be lost", "log", l.kind.Name, "part", j.id, "error", err)
				}
				l.mu.Lock()
				if l.open == j {
					l.endPart()
				}
				l.mu.Unlock()
			}
		}
		r.err = err
		close(r.done)
	}
	j.file.close()
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.writing, j.id)
	l.due = true
	close(j.closed)
}

// errDamaged ends the reading of a journal at bytes that are not what was written.
var errDamaged = errors.New("the journal is damaged")

// read passes on a journal's lines. If the last frame is unreadable, a crash cut it short before it
// was synced, and it is passed over.
func (l *Log) read(id string, stored []byte, use func(*lake.Row) error) error {
	blank := func(b []byte) bool { return len(bytes.TrimLeft(b, "\x00")) == 0 }
	rest, known := bytes.CutPrefix(stored, []byte(journalMagic))
	switch {
	case len(stored) <= len(journalMagic) || blank(stored):
		return nil
	case !known:
		return errDamaged
	case rest[0] > journalFormat:
		return fmt.Errorf("%s was written by a newer version of catalogchain", l.journalPath(id))
	}
	rest = rest[1:]
	opener := l.platform.Keys.Opener(l.purpose(id))
	for number := uint64(0); len(rest) >= frameHeader; number++ {
		var sealed []byte
		length, inverted := binary.BigEndian.Uint32(rest), binary.BigEndian.Uint32(rest[4:])
		if rest = rest[frameHeader:]; length == ^inverted {
			end := min(int(length), len(rest))
			sealed, rest = rest[:end], rest[end:]
		}
		plain, err := opener.Open(number, sealed)
		if err != nil {
			break
		}
		if err := eachLine(plain, use); err != nil {
			return err
		}
	}
	if !blank(rest) && len(rest) >= frameHeader {
		return errDamaged
	}
	return nil
}

func eachLine(frame []byte, use func(*lake.Row) error) error {
	var row lake.Row
	for text, at := string(frame), 0; at < len(text); {
		end := at + 4 + int(binary.BigEndian.Uint32(frame[at:]))
		if err := row.Decode(text[at+4 : end]); err != nil {
			return err
		}
		if err := use(&row); err != nil {
			return err
		}
		at = end
	}
	return nil
}
