package embedded

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/catalogchain/catalogchain/network/pki"
)

const frozenFile = "frozen"

// Held is a stopped node's folder, in which no node can start until Close.
type Held struct {
	io.Closer
	dir string
}

// Hold takes the folder of an existing chain. The error wraps [ErrInUse] if its node is running.
func Hold(dir string) (*Held, error) {
	if !Exists(dir) {
		return nil, fmt.Errorf("there is no embedded ledger in %s", dir)
	}
	lock, err := lockFolder(dir)
	if err != nil {
		return nil, err
	}
	return &Held{lock, dir}, nil
}

// Freeze ends the chain for good, in favor of the ledger that successor names. Its blocks stay readable.
func (h *Held) Freeze(successor string) error {
	if earlier, err := Successor(h.dir); err != nil {
		return err
	} else if earlier != "" && earlier != successor {
		return frozen(earlier)
	}
	// A last block that a crash left unsynced is now part of what the successor relies on.
	file, err := os.OpenFile(filepath.Join(h.dir, ChainFile), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	return pki.WriteFile(filepath.Join(h.dir, frozenFile), []byte(successor))
}

// Successor returns what the chain in dir was frozen in favor of, or "" if it is not frozen.
func Successor(dir string) (string, error) {
	text, err := os.ReadFile(filepath.Join(dir, frozenFile))
	if errors.Is(err, os.ErrNotExist) {
		return "", nil
	}
	return strings.TrimSpace(string(text)), err
}

func frozen(successor string) error {
	return fmt.Errorf("the ledger is frozen, because it has moved to the Fabric network of %s", successor)
}
