package lake

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"
)

// Format is the version of the stored format that this code writes, and the last that it reads.
const Format = 1

// Mode is how a batch bears on those before it. The values are the ledger's.
type Mode = string

// The modes. Collection refuses to append a key that exists, so the lake treats Append as Merge.
const (
	Replace Mode = "replace"
	Merge   Mode = "merge"
	Append  Mode = "append"
)

// View is one selection of a batch's rows.
type View string

// The views. Each gives its rows in the order received.
const (
	Raw      View = "raw"
	Accepted View = "accepted"
	SetAside View = "set_aside"
)

// Manifest describes one batch. Its digest is on the ledger.
type Manifest struct {
	Format int    `json:"format"`
	ID     string `json:"id"`
	// Generation counts the batch's manifests from 1. Each later one names the one it Supersedes.
	Generation int     `json:"generation"`
	Supersedes string  `json:"supersedes,omitempty"`
	Entry      string  `json:"entry"`
	Mode       Mode    `json:"mode"`
	Encrypted  bool    `json:"encrypted"`
	Columns    Columns `json:"columns"`

	// The counts and the root are those of the rows as received. They never change.
	Declared *uint64 `json:"declared,omitempty"` // what the provider said it sent
	Received uint64  `json:"received"`
	Accepted uint64  `json:"accepted"`
	SetAside uint64  `json:"set_aside"`
	Repeated uint64  `json:"repeated"` // accepted rows whose key an earlier one has too
	Deleting uint64  `json:"deleting"` // accepted rows that delete their key
	Ordered  uint64  `json:"ordered"`  // accepted rows that have an order from their source
	RowRoot  string  `json:"row_root"`

	// Erased counts the rows of which only the leaf's hash is left.
	Erased uint64 `json:"erased,omitempty"`

	// A run is files of rows in the order received. A view names the runs that it interleaves.
	Runs  map[string][]File `json:"runs"`
	Views map[View][]string `json:"views"`
	// Attachments are files kept as they came, such as the one that the rows were read from.
	Attachments []File `json:"attachments,omitempty"`
	// Parcels list the rows' attachments in a batch that was made for another node.
	Parcels []File `json:"parcels,omitempty"`
}

// File is one stored file. Its size and digests are those of the plain bytes.
type File struct {
	Name      string   `json:"name"`
	Size      int64    `json:"size"`
	Rows      int64    `json:"rows,omitempty"`
	Title     string   `json:"title,omitempty"`  // of an attachment: its provider's name for it
	Digest    string   `json:"digest,omitempty"` // of an attachment, whole
	Owners    []string `json:"owners,omitempty"` // of an attachment: the marks of its rows
	Packed    int64    `json:"packed,omitempty"` // of a parcel: the size of the files that it lists
	ChunkSize int64    `json:"chunk_size"`
	Chunks    []string `json:"chunks"`
}

// Reconciled reports whether the batch holds as many rows as its provider declared, if it did.
func (m *Manifest) Reconciled() bool { return m.Declared == nil || *m.Declared == m.Received }

// Stored counts the rows in the batch's files.
func (m *Manifest) Stored() (rows uint64) {
	for _, file := range m.files() {
		rows += uint64(file.Rows)
	}
	return rows
}

// files lists every file that the manifest covers.
func (m *Manifest) files() []File {
	files := slices.Concat(m.Attachments, m.Parcels)
	for _, run := range m.Runs {
		files = append(files, run...)
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	return files
}

func storedName(name string, encrypted bool) string {
	if encrypted {
		return name + encryptedSuffix
	}
	return name
}

// manifestPath is made from the digest, so that a superseding manifest can be written beside the
// one in force, and the ledger alone says which that is.
func manifestPath(dir, digest string, encrypted bool) (string, error) {
	sum, err := parseDigest(digest)
	return path.Join(dir, storedName(fmt.Sprintf("manifest-%x.json", sum[:8]), encrypted)), err
}

func (l *Lake) writeManifest(ctx context.Context, dir string, m *Manifest, algorithm Algorithm) (digest string, err error) {
	data, err := json.MarshalIndent(m, "", " ")
	if err != nil {
		return "", err
	}
	digest = algorithm.Digest(data)
	name, err := manifestPath(dir, digest, m.Encrypted)
	if err != nil {
		return "", err
	}
	return digest, l.writeFile(ctx, name, data)
}

func (l *Lake) readManifest(ctx context.Context, name, digest string) (*Manifest, error) {
	data, err := l.readFile(ctx, name)
	if err != nil {
		return nil, err
	}
	if !matches(digest, data) {
		return nil, wrongDigest(name)
	}
	m := Manifest{Ordered: math.MaxUint64} // the first release did not count them, so any row may be
	// A later format may give a field another type. The rest is decoded all the same.
	err = json.Unmarshal(data, &m)
	if m.Format > Format {
		return nil, ErrNewer.New(name)
	}
	if err != nil || m.Columns.check() != nil || slices.ContainsFunc(m.files(), File.uncovered) {
		return nil, damaged(name, "it is not a manifest", "不是有效的清单文件").Because(err)
	}
	m.Ordered = min(m.Ordered, m.Accepted)
	return &m, nil
}

func (f File) uncovered() bool {
	return f.ChunkSize <= 0 || int64(len(f.Chunks)) != (f.Size+f.ChunkSize-1)/f.ChunkSize
}
