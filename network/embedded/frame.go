package embedded

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"os"
	"path/filepath"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/network/blocks"
)

// The chain file is chainMagic and then one frame for each block: the block's length, its checksum, a checksum of
// those two, and the block. The length has a checksum of its own so that damage to it cannot pass for a short file.
const (
	chainMagic  = "fabric blocks, format 1\n"
	frameHeader = 12
)

var errTorn = errors.New("the file ends before the block does")

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// sealed appends the checksum of raw to it.
func sealed(raw []byte) []byte {
	return binary.BigEndian.AppendUint32(raw, crc32.Checksum(raw, castagnoli))
}

// intact reports whether twelve bytes are eight and their checksum.
func intact(raw []byte) bool { return len(raw) == 12 && bytes.Equal(raw, sealed(raw[:8:8])) }

// extent is where a frame lies in the file, and the checksum of its block.
type extent struct {
	start, end int64
	sum        uint32
}

func extentOf(header []byte, start int64) extent {
	return extent{start, start + frameHeader + int64(binary.BigEndian.Uint32(header)), binary.BigEndian.Uint32(header[4:])}
}

func encodeFrame(block *common.Block) ([]byte, error) {
	frame, err := proto.MarshalOptions{}.MarshalAppend(make([]byte, frameHeader), block)
	if err != nil {
		return nil, err
	}
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-frameHeader))
	binary.BigEndian.PutUint32(frame[4:], crc32.Checksum(frame[frameHeader:], castagnoli))
	copy(frame, sealed(frame[:8:8]))
	return frame, nil
}

type frame struct {
	extent
	block *common.Block
}

// readFrame reads the frame at offset start, where r stands. It returns io.EOF if the file ends there.
func readFrame(r io.Reader, start int64) (frame, error) {
	header := make([]byte, frameHeader)
	if _, err := io.ReadFull(r, header); errors.Is(err, io.ErrUnexpectedEOF) {
		return frame{}, errTorn
	} else if err != nil {
		return frame{}, err
	}
	if !intact(header) {
		// After a power cut some file systems show an unfinished write as zeros.
		rest, err := io.ReadAll(io.LimitReader(r, 2*maxMessage))
		if err == nil && len(rest) < 2*maxMessage && len(bytes.Trim(append(rest, header...), "\x00")) == 0 {
			return frame{}, errTorn
		}
		return frame{}, errors.New("the record of its length is damaged")
	}
	f := frame{extentOf(header, start), new(common.Block)}
	if f.end-f.start > 2*maxMessage {
		return frame{}, errors.New("it is larger than any block can be")
	}
	body := make([]byte, f.end-f.start-frameHeader)
	if _, err := io.ReadFull(r, body); errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return frame{}, errTorn
	} else if err != nil {
		return frame{}, err
	}
	if crc32.Checksum(body, castagnoli) != f.sum {
		return frame{}, errors.New("its bytes do not match their checksum")
	}
	return f, proto.Unmarshal(body, f.block)
}

func damage(dir string, number uint64, offset int64, err error) error {
	return &blocks.Error{Block: number, Index: -1,
		Err: fmt.Errorf("%w (%s, from byte %d)", err, filepath.Join(dir, ChainFile), offset)}
}

// frames yields the linked blocks in dir, of which there must be at least height. Past that height an unfinished
// frame is the end: nobody was told that it was committed.
func frames(dir string, height uint64) iter.Seq2[frame, error] {
	return func(yield func(frame, error) bool) {
		file, err := os.Open(filepath.Join(dir, ChainFile))
		if err != nil {
			yield(frame{}, damage(dir, 0, 0, errors.Unwrap(err)))
			return
		}
		defer file.Close()
		r := bufio.NewReaderSize(file, 1<<20)
		if magic, _ := r.ReadSlice('\n'); string(magic) != chainMagic {
			yield(frame{}, damage(dir, 0, 0, fmt.Errorf(
				"the file does not start with %q: it is damaged, or from a later release", chainMagic)))
			return
		}
		var previous []byte
		for number, offset := uint64(0), int64(len(chainMagic)); ; number++ {
			f, err := readFrame(r, offset)
			if errors.Is(err, io.EOF) || errors.Is(err, errTorn) {
				if number >= height {
					return
				}
				err = fmt.Errorf("%w, and %d blocks were committed", errTorn, height)
			}
			if err == nil {
				err = checkPlace(f.block, number, previous)
			}
			if err != nil {
				yield(frame{}, damage(dir, number, offset, err))
				return
			}
			if !yield(f, nil) {
				return
			}
			offset, previous = f.end, blocks.HeaderHash(f.block.Header)
		}
	}
}

func checkPlace(block *common.Block, number uint64, previous []byte) error {
	if got := block.GetHeader().GetNumber(); got != number {
		return fmt.Errorf("block %d stands in its place", got)
	}
	return errors.Unwrap(blocks.CheckLink(block, previous))
}

// committedHeight reads how many blocks the chain is known to have had, which tells a file cut short from a write
// that never finished. It is written after each block is synced and never synced itself, so it may lag or be absent.
func committedHeight(dir string) (uint64, error) {
	path := filepath.Join(dir, heightFile)
	raw, err := os.ReadFile(path)
	switch {
	case intact(raw):
		return binary.BigEndian.Uint64(raw), nil
	case err != nil && !errors.Is(err, os.ErrNotExist):
		return 0, err
	case len(bytes.Trim(raw, "\x00")) > 0:
		return 0, fmt.Errorf("%s is damaged; delete it to accept the blocks as they stand", path)
	}
	return 1, nil
}

func recordHeight(dir string, height uint64) error {
	file, err := os.OpenFile(filepath.Join(dir, heightFile), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(sealed(binary.BigEndian.AppendUint64(nil, height)))
	return errors.Join(err, file.Close())
}

// ReadBlocks yields the blocks in dir in order, whether or not a node is running there, and changes nothing. It checks
// checksums and links; a [blocks.Verifier] checks the rest. Damage ends the sequence with a [*blocks.Error].
func ReadBlocks(dir string) iter.Seq2[*common.Block, error] {
	return func(yield func(*common.Block, error) bool) {
		height, err := committedHeight(dir)
		if err != nil {
			height, err = committedHeight(dir) // the first read may have met a running node's write halfway
		}
		if err != nil {
			yield(nil, err)
			return
		}
		for f, err := range frames(dir, height) {
			if !yield(f.block, err) {
				return
			}
		}
	}
}
