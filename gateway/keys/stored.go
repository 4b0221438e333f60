package keys

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/catalogchain/catalogchain/gateway/durable"
)

const (
	ringName   = "ring.json"
	ringFormat = 2
	// MasterVariable may name the master key's file, where that is no longer at the path in the ring.
	MasterVariable = "CATALOGCHAIN_MASTER_KEY"
)

// storedRing has either the contents, or those sealed by a master key.
type storedRing struct {
	Format int `json:"format"`
	contents
	Master string `json:"master,omitempty"`
	Cipher string `json:"cipher,omitempty"`
	Sealed []byte `json:"sealed,omitempty"`
	// Sealing is what the first release had in place of keys.
	Sealing [][]byte `json:"sealing,omitempty"`
}

// ringFile is where a ring lies, and where the operator says that its master key does.
type ringFile struct{ path, master string }

// Options are an operator's choices. Cipher and Digest count only for a new ring.
type Options struct{ Master, Cipher, Digest string }

// Load reads the ring in dir and never writes.
func Load(dir string) (*Ring, error) { return Options{}.load(dir) }

func (o Options) load(dir string) (*Ring, error) {
	r := &Ring{file: ringFile{filepath.Join(dir, ringName), cmp.Or(o.Master, os.Getenv(MasterVariable))}}
	s, err := r.file.read(nil)
	if err == nil {
		r.adopt(s)
	}
	return r, err
}

// Load reads the ring in dir, and puts it under the master key if it is under another or none.
func (o Options) Load(dir string) (*Ring, error) {
	r, err := o.load(dir)
	if err != nil {
		return nil, err
	} else if o.Master == "" {
		return r, nil
	}
	master, err := filepath.Abs(o.Master)
	if err != nil || master == r.Master() {
		return r, err
	}
	if err := makeMaster(master, dir); err != nil {
		return nil, err
	}
	return r, r.change(func(s *state) { s.master = master })
}

// Open is Load, but makes a ring in dir if there is none.
func (o Options) Open(dir string) (*Ring, error) {
	r := &Ring{file: ringFile{filepath.Join(dir, ringName), o.Master}}
	if _, err := os.Stat(r.file.path); !errors.Is(err, fs.ErrNotExist) {
		return o.Load(dir)
	}
	s := &state{contents: contents{Root: NewKey(), Digest: cmp.Or(o.Digest, SHA256)}}
	if s.add(cmp.Or(o.Cipher, AES)); !s.sound() {
		return nil, fmt.Errorf("the cipher must be one of %q, and the digest one of %q", Ciphers, Digests)
	}
	var err error
	if o.Master != "" {
		if s.master, err = filepath.Abs(o.Master); err == nil {
			err = makeMaster(s.master, dir)
		}
	}
	if err == nil {
		err = r.file.write(s)
	}
	if err != nil {
		return nil, err
	}
	r.adopt(s)
	return r, nil
}

// Export gives the content of a ring's file that needs no master key, for an encrypted archive.
func (r *Ring) Export() ([]byte, error) {
	return json.Marshal(storedRing{Format: ringFormat, contents: r.reread().contents})
}

// read returns known if the file has not changed.
func (f ringFile) read(known *state) (*state, error) {
	raw, err := os.ReadFile(f.path)
	if err != nil || known != nil && bytes.Equal(raw, known.raw) {
		return known, err
	}
	var stored storedRing
	if err := json.Unmarshal(raw, &stored); stored.Format > ringFormat {
		return nil, fmt.Errorf("key ring %s was written by a newer version of catalogchain", f.path)
	} else if err != nil {
		return nil, fmt.Errorf("key ring %s is damaged: %w", f.path, err)
	}
	if len(stored.Sealing) == 1 && len(stored.Sealing[0]) == keySize {
		info, err := os.Stat(f.path)
		if err != nil {
			return nil, err
		}
		stored.contents = earlierContents(stored.Root, stored.Sealing[0], info.ModTime())
	}
	if stored.Master != "" {
		if err := f.unwrap(&stored); err != nil {
			return nil, err
		}
	}
	if !stored.sound() {
		return nil, fmt.Errorf("key ring %s is damaged: a key is missing", f.path)
	}
	return &state{contents: stored.contents, master: stored.Master, raw: raw}, nil
}

// unwrap tries the master key where the operator says that it is, and then where it was.
func (f ringFile) unwrap(stored *storedRing) (err error) {
	for _, path := range []string{cmp.Or(f.master, stored.Master), stored.Master} {
		var key, plain []byte
		if key, err = readMaster(path); err != nil {
			continue
		}
		if plain, err = openRandom(newCipher(cipherNumber(stored.Cipher), key), stored.Sealed, nil); err == nil {
			return json.Unmarshal(plain, &stored.contents)
		}
	}
	// The cause is not wrapped: a missing master key must not pass for a missing ring.
	return fmt.Errorf("key ring %s needs its master key, which was at %s (%s); if it has moved, name it in %s", f.path, stored.Master, err.Error(), MasterVariable)
}

func (f ringFile) write(s *state) (err error) {
	var stored any = storedRing{Format: ringFormat, contents: s.contents}
	if s.master != "" {
		key, err := readMaster(s.master)
		if err != nil {
			return err
		}
		cipher := s.newest().Cipher
		sealed := sealRandom(newCipher(cipherNumber(cipher), key), nil, must(json.Marshal(s.contents)), nil)
		stored = map[string]any{"format": ringFormat, "master": s.master, "cipher": cipher, "sealed": sealed}
	}
	if s.raw, err = json.Marshal(stored); err != nil {
		return err
	}
	return durable.WriteFile(f.path, s.raw)
}

func readMaster(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	key, err := hex.DecodeString(string(bytes.TrimSpace(text)))
	if err != nil || len(key) != keySize {
		return nil, fmt.Errorf("the master key %s must be %d hexadecimal digits", path, 2*keySize)
	}
	return key, nil
}

// makeMaster writes a new master key unless there is one. It makes no folder: a missing one may be a
// volume that is not mounted.
func makeMaster(path, ringDir string) error {
	data, err := filepath.Abs(filepath.Dir(ringDir))
	if err != nil {
		return err
	}
	if within, err := filepath.Rel(data, path); err == nil && filepath.IsLocal(within) {
		return fmt.Errorf("the master key %s is in the data folder, where it would protect nothing", path)
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("the master key's folder: %w", err)
	}
	if _, err := readMaster(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return durable.WriteFile(path, fmt.Appendf(nil, "%x\n", NewKey()))
}
