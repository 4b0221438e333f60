package search

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// A snapshot is a header and a frame for each segment, the open one last. A frame holds the
// segment's exported fields in gob. Signatures are not stored, so readings and hashes may change
// freely; a change to folding or to those fields needs a new version.
const snapshotVersion = 1

var snapshotMagic = [8]byte{'c', 'c', 's', 'e', 'a', 'r', 'c', 'h'}

type header struct {
	Magic             [8]byte
	Version, Segments uint32
}

type frame struct {
	Remaining, Length, Checksum uint32 // Remaining counts down to 0, so no frame goes missing unseen
}

// ErrSnapshot means that a snapshot cannot be used. Build the index again from its documents.
var ErrSnapshot = errors.New("unusable search snapshot")

// WriteTo writes a snapshot of the index as it is at the call. Searches and writes go on meanwhile.
func (x *Index) WriteTo(w io.Writer) (int64, error) {
	// The stored fields are only ever appended to, so shallow copies keep still.
	x.mu.RLock()
	segments := make([]segment, 0, len(x.sealed)+1)
	for _, s := range x.sealed {
		segments = append(segments, *s)
	}
	segments = append(segments, *x.open)
	x.mu.RUnlock()

	head := header{snapshotMagic, snapshotVersion, uint32(len(segments))}
	if err := binary.Write(w, binary.LittleEndian, head); err != nil {
		return 0, err
	}
	written := int64(binary.Size(head))
	var body bytes.Buffer
	for i := range segments {
		if err := gob.NewEncoder(&body).Encode(&segments[i]); err != nil {
			return written, err
		}
		f := frame{uint32(len(segments) - 1 - i), uint32(body.Len()), crc32.ChecksumIEEE(body.Bytes())}
		if err := binary.Write(w, binary.LittleEndian, f); err != nil {
			return written, err
		}
		n, err := body.WriteTo(w)
		if written += int64(binary.Size(f)) + n; err != nil {
			return written, err
		}
	}
	return written, nil
}

// Read restores an index, reading no further than the snapshot's end. Its errors wrap ErrSnapshot.
func Read(r io.Reader) (*Index, error) {
	segments, err := readSegments(r)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrSnapshot, err)
	}
	last := len(segments) - 1
	x := New()
	x.sealed, x.places = segments[:last:last], make(map[string]place, last*segmentDocs)
	for _, s := range x.sealed {
		for doc := range s.Live.ascending {
			x.places[s.IDs[doc]] = place{s, doc}
		}
	}
	x.move(segments[last], segmentDocs)
	segments[last] = nil
	return x, nil
}

func readSegments(r io.Reader) ([]*segment, error) {
	var head header
	switch err := binary.Read(r, binary.LittleEndian, &head); {
	case err != nil:
		return nil, err
	case head.Magic != snapshotMagic || head.Segments == 0:
		return nil, errors.New("it has no header")
	case head.Version != snapshotVersion:
		return nil, fmt.Errorf("it has format version %d, and this release reads version %d", head.Version, snapshotVersion)
	}
	var restoring errgroup.Group
	restoring.SetLimit(runtime.GOMAXPROCS(0))
	var segments []*segment
	for i := range head.Segments {
		body, err := readFrame(r, head.Segments-1-i)
		if err != nil {
			return nil, errors.Join(fmt.Errorf("segment %d: %w", i, err), restoring.Wait())
		}
		s := newSegment()
		segments = append(segments, s)
		restoring.Go(func() error { return s.restore(body) })
	}
	return segments, restoring.Wait()
}

func readFrame(r io.Reader, remaining uint32) (*bytes.Buffer, error) {
	var f frame
	if err := binary.Read(r, binary.LittleEndian, &f); err != nil {
		return nil, err
	}
	// A damaged length must not reserve gigabytes.
	body := bytes.NewBuffer(make([]byte, 0, min(f.Length, segmentText)+bytes.MinRead))
	if _, err := io.CopyN(body, r, int64(f.Length)); err != nil {
		return nil, err
	}
	if f.Remaining != remaining || crc32.ChecksumIEEE(body.Bytes()) != f.Checksum {
		return nil, errors.New("its checksum or position is wrong")
	}
	return body, nil
}

// restore decodes a segment and derives what is not stored.
func (s *segment) restore(body io.Reader) error {
	if err := gob.NewDecoder(body).Decode(s); err != nil {
		return err
	}
	for _, c := range s.columns() {
		for i := range c.Texts.len() {
			c.sign(i)
		}
	}
	for id, l := range s.Labels {
		s.labelIDs[l] = uint16(id)
	}
	s.dead = len(s.IDs) - s.Live.len()
	s.seal()
	return nil
}
