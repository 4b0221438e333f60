// Package backup copies one moment of a node, running or not, into an encrypted stream, and unpacks
// it again. It also keeps the node's record of its backups, and makes one every day.
//
// An archive is a tar, compressed with zstd and encrypted with age, so stock tools open it. age
// authenticates every chunk and marks the last, which is what shows an altered or shortened archive.
package backup

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"

	"filippo.io/age"
	"github.com/klauspost/compress/zstd"

	"github.com/catalogchain/catalogchain/gateway/lake"
)

// What an archive holds. The header comes first.
const (
	format     = 1
	headerName = "backup.json"
	// DataFolder is the node's data folder as it would be with SQLite and a lake on disk.
	DataFolder = "data"
	// FabricFolder is the folder of a Fabric node, less its gateway's data.
	FabricFolder = "fabric"
	// DatabaseFile is the database in DataFolder.
	DatabaseFile = "catalogchain.db"
	lakePrefix   = DataFolder + "/lake/"
	// uploads wait in the data folder, or under the same name in a lake that is in S3.
	uploads = lake.StagingFolder + "/uploads"

	window = 8 << 20
)

// Where a node's ledger is.
const (
	Embedded = "embedded"
	// Fabric is a network whose peer and orderers for this node are in the archive.
	Fabric = "fabric"
	// Outside is a ledger that others keep. The archive has the keys by which the node reaches it.
	Outside = "outside"
)

// Header says what an archive is of.
type Header struct {
	Format  int       `json:"format"`
	Program string    `json:"program"`
	Node    string    `json:"node"`
	Moment  time.Time `json:"moment"`
	Ledger  string    `json:"ledger"`
	// Height is how far a ledger that is not embedded had come, or 0 if it did not say.
	Height uint64 `json:"height,omitempty"`
	// WithoutLake means that the lake was left in its bucket.
	WithoutLake bool `json:"without_lake,omitempty"`
}

// ParseKey reads a public key that archives are encrypted to.
func ParseKey(text string) (age.Recipient, error) {
	keys, err := age.ParseRecipients(strings.NewReader(text))
	if err != nil || len(keys) != 1 { // its message may quote a private key that was given by mistake
		return nil, errors.New("give a public key, which starts with age1; `catalogchain key new -o FILE` prints one")
	}
	return keys[0], nil
}

// writer makes an archive. One that is not closed leaves a stream that no reader accepts.
type writer struct {
	tar        *tar.Writer
	compressed *zstd.Encoder
	encrypted  io.Closer
	moment     time.Time
	buffer     []byte
}

func newWriter(to io.Writer, keys []string, header Header) (*writer, error) {
	recipients := make([]age.Recipient, len(keys))
	for i, key := range keys {
		var err error
		if recipients[i], err = ParseKey(key); err != nil {
			return nil, err
		}
	}
	header.Format = format
	text, err := json.Marshal(header)
	if err != nil {
		return nil, err
	}
	encrypted, err := age.Encrypt(to, recipients...)
	if err != nil {
		return nil, err
	}
	// One goroutine: the node goes on working, and nothing is written once a call has returned.
	compressed, err := zstd.NewWriter(encrypted, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false))
	if err != nil {
		return nil, err
	}
	w := &writer{tar.NewWriter(compressed), compressed, encrypted, header.Moment, make([]byte, 1<<20)}
	return w, w.add(headerName, 0o600, int64(len(text)), bytes.NewReader(text))
}

func (w *writer) add(name string, mode fs.FileMode, size int64, content io.Reader) error {
	if err := w.tar.WriteHeader(&tar.Header{Name: name, Mode: int64(mode & 0o700), Size: size, ModTime: w.moment}); err != nil {
		return err
	}
	copied, err := io.CopyBuffer(w.tar, content, w.buffer)
	if err == nil && copied < size {
		err = errors.New("it became shorter while it was read")
	}
	if err != nil {
		return fmt.Errorf("copying %s: %w", name, err)
	}
	return nil
}

func (w *writer) close() error {
	for _, layer := range []io.Closer{w.tar, w.compressed, w.encrypted} {
		if err := layer.Close(); err != nil {
			return err
		}
	}
	return nil
}

// The reasons for which an archive is refused.
var (
	ErrWrongKey   = errors.New("it is encrypted to another key")
	ErrNotArchive = errors.New("it is not a backup, or its start is damaged")
	ErrDamaged    = errors.New("it is cut short or altered")
)

// Archive is one that is being read.
type Archive struct {
	Header
	source *counted
	plain  *zstd.Decoder
	tar    *tar.Reader
}

type counted struct {
	io.Reader
	bytes int64
}

func (c *counted) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.bytes += int64(n)
	return n, err
}

// Open reads as far as the header.
func Open(from io.Reader, identities ...age.Identity) (*Archive, error) {
	a := &Archive{source: &counted{Reader: from}}
	decrypted, err := age.Decrypt(a.source, identities...)
	if _, other := errors.AsType[*age.NoIdentityMatchError](err); other {
		return nil, ErrWrongKey
	} else if _, unread := errors.AsType[*fs.PathError](err); unread {
		return nil, err
	} else if err != nil {
		return nil, ErrNotArchive
	}
	// Without concurrency the decoder starts no goroutine, and needs no closing.
	if a.plain, err = zstd.NewReader(decrypted, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(window)); err != nil {
		return nil, err
	}
	a.tar = tar.NewReader(a.plain)
	first, err := a.tar.Next()
	if err != nil && !errors.Is(err, zstd.ErrMagicMismatch) && !errors.Is(err, tar.ErrHeader) {
		return nil, a.damaged(err)
	}
	if err != nil || first.Name != headerName || json.NewDecoder(io.LimitReader(a.tar, 1<<20)).Decode(&a.Header) != nil {
		return nil, ErrNotArchive
	}
	if a.Format > format {
		return nil, fmt.Errorf("it was written by a newer version of catalogchain, %s", a.Program)
	}
	return a, nil
}

func (a *Archive) damaged(cause error) error {
	return fmt.Errorf("%w shortly before byte %d (%w)", ErrDamaged, a.source.bytes, cause)
}
