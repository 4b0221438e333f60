package embedded

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/catalogchain/catalogchain/network/blocks"
)

// Derived lists what a node makes again from its blocks and keys, and a copy of it leaves out.
func Derived() []string { return []string{StateDir, heightFile, lockFile} }

// Extend gives the stopped chain in dir the later blocks of the same chain in from. Their signatures
// are checked when a node next opens it.
func Extend(dir, from string) error {
	var last frame
	for f, err := range frames(dir, 1) {
		if last = f; err != nil {
			return err
		}
	}
	number, end := last.block.Header.Number, int64(0)
	for f, err := range frames(from, 1) {
		if err != nil {
			return err
		}
		if f.block.Header.Number == number && (f.extent != last.extent || !bytes.Equal(blocks.HeaderHash(f.block.Header), blocks.HeaderHash(last.block.Header))) {
			return fmt.Errorf("%s holds another chain: its block %d differs", from, number)
		}
		if f.block.Header.Number >= number {
			end = f.end
		}
	}
	if end == 0 {
		return fmt.Errorf("the chain in %s ends before block %d, so it is not a later one", from, number)
	}
	source, err := os.Open(filepath.Join(from, ChainFile))
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(filepath.Join(dir, ChainFile), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = io.Copy(io.NewOffsetWriter(target, last.end), io.NewSectionReader(source, last.end, end-last.end))
	return errors.Join(err, target.Truncate(end), target.Sync(), target.Close())
}
