package blocks

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"google.golang.org/protobuf/encoding/protowire"
)

// ReadPeerFiles yields a channel's blocks from a Fabric peer's data folder (its peer.fileSystemPath), whether or not
// the peer runs. A block that the last file holds only part of is taken to be still on its way.
func ReadPeerFiles(dir, channel string) iter.Seq2[*common.Block, error] {
	return func(yield func(*common.Block, error) bool) {
		dir := filepath.Join(dir, "ledgersData", "chains", "chains", channel)
		files, err := os.ReadDir(dir)
		if err != nil {
			yield(nil, err)
			return
		}
		var number uint64
		for i, file := range files {
			path := filepath.Join(dir, file.Name())
			for block, err := range readPeerFile(path) {
				if errors.Is(err, io.ErrUnexpectedEOF) && i == len(files)-1 {
					return
				}
				if err != nil {
					yield(nil, &Error{Block: number, Index: -1, Err: fmt.Errorf("%w (%s)", err, path)})
					return
				}
				if number++; !yield(block, nil) {
					return
				}
			}
		}
	}
}

// readPeerFile reads blocks that each follow their length.
func readPeerFile(path string) iter.Seq2[*common.Block, error] {
	return func(yield func(*common.Block, error) bool) {
		file, err := os.Open(path)
		if err != nil {
			yield(nil, err)
			return
		}
		defer file.Close()
		for r := bufio.NewReaderSize(file, 1<<20); ; {
			length, err := binary.ReadUvarint(r)
			if errors.Is(err, io.EOF) {
				return
			}
			var block *common.Block
			if err == nil {
				block, err = readPeerBlock(r, length)
			}
			if !yield(block, err) || err != nil {
				return
			}
		}
	}
}

func readPeerBlock(r io.Reader, length uint64) (*common.Block, error) {
	if length > 1<<30 {
		return nil, errors.New("the record of its length is damaged")
	}
	s := storedBlock{rest: make([]byte, length)}
	if _, err := io.ReadFull(r, s.rest); errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	} else if err != nil {
		return nil, err
	}
	block := &common.Block{
		Header:   &common.BlockHeader{Number: s.number(), DataHash: s.bytes(), PreviousHash: s.bytes()},
		Data:     &common.BlockData{Data: s.list()},
		Metadata: &common.BlockMetadata{Metadata: s.list()},
	}
	if s.broken || len(s.rest) > 0 {
		return nil, errors.New("its parts do not add up to its length")
	}
	return block, nil
}

// storedBlock is a block as peers store it: its fields in order, without tags.
type storedBlock struct {
	rest   []byte
	broken bool
}

func (s *storedBlock) skip(n int) {
	s.rest, s.broken = s.rest[max(n, 0):], s.broken || n < 0
}

func (s *storedBlock) number() uint64 {
	value, n := protowire.ConsumeVarint(s.rest)
	s.skip(n)
	return value
}

func (s *storedBlock) bytes() []byte {
	value, n := protowire.ConsumeBytes(s.rest)
	s.skip(n)
	return value
}

func (s *storedBlock) list() (values [][]byte) {
	for count := s.number(); count > 0 && !s.broken; count-- {
		values = append(values, s.bytes())
	}
	return values
}
