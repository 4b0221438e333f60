package embedded

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/catalogchain/catalogchain/network/blocks"
)

// stored is a stopped node whose blocks 1 to 3 each set k1 to k3.
type stored struct {
	Config
	path    string
	content []byte
	extents []extent
}

func store(t *testing.T) stored {
	config := testConfig(t.TempDir())
	node := start(t, config)
	for i := 1; i <= 3; i++ {
		node.write(t, fmt.Sprintf("put k%d v", i))
	}
	must(t, node.Close())
	content, err := os.ReadFile(node.chain.path)
	must(t, err)
	return stored{config, node.chain.path, content, node.chain.extents}
}

func flipped(content []byte, offset int64) []byte {
	content = slices.Clone(content)
	content[offset] ^= 1
	return content
}

func TestAnyChangedByteIsRefusedAndPlaced(t *testing.T) {
	s := store(t)
	random := rand.New(rand.NewPCG(1, 1))
	for number, at := range s.extents {
		offsets := []int64{at.end - 1}
		for i := range int64(frameHeader) {
			offsets = append(offsets, at.start+i, at.start+random.Int64N(at.end-at.start))
		}
		for _, offset := range offsets {
			changed := flipped(s.content, offset)
			must(t, os.WriteFile(s.path, changed, 0o600))
			_, err := Open(s.Config)
			if placed, ok := errors.AsType[*blocks.Error](err); !ok || placed.Block != uint64(number) {
				t.Fatalf("byte %d of block %d changed: got %v", offset-at.start, number, err)
			}
			if after, _ := os.ReadFile(s.path); !bytes.Equal(after, changed) {
				t.Fatal("a refused file was altered")
			}
		}
	}
	must(t, os.WriteFile(s.path, bytes.Replace(s.content, []byte("format 1"), []byte("format 2"), 1), 0o600))
	_, err := Open(s.Config)
	wantError(t, err, "later release")
}

func TestAnUnfinishedBlockIsDropped(t *testing.T) {
	s := store(t)
	last := s.extents[3]
	for name, tail := range map[string][]byte{
		"part of the header": s.content[last.start : last.start+5],
		"only the header":    s.content[last.start : last.start+frameHeader],
		"all but one byte":   s.content[last.start : last.end-1],
		"zeros":              make([]byte, 4096),
	} {
		t.Run(name, func(t *testing.T) {
			must(t, os.WriteFile(s.path, slices.Concat(s.content[:last.start], tail), 0o600))
			must(t, recordHeight(s.Dir, 3))
			node := start(t, s.Config)
			node.expect(t, "get k1 k2 k3", "v v ")
			node.write(t, "put k3 again")
			must(t, node.Close())
			start(t, s.Config).expect(t, "get k3", "again")
		})
	}
}

func TestLostBlocksAreRefused(t *testing.T) {
	s := store(t)
	for _, size := range []int64{s.extents[3].end - 1, s.extents[3].start} {
		must(t, os.Truncate(s.path, size))
		_, err := Open(s.Config)
		wantError(t, err, "block 3: the file ends before the block does, and 4 blocks were committed")
	}
	must(t, os.Remove(s.path))
	_, err := Open(s.Config)
	wantError(t, err, "block 0")
}

func TestTheStateIsDisposable(t *testing.T) {
	s := store(t)
	dir := filepath.Join(s.Dir, StateDir)
	for name, spoil := range map[string]func() error{
		"deleted": func() error { return os.RemoveAll(dir) },
		"another chain's": func() error {
			other := store(t)
			return errors.Join(os.RemoveAll(dir), os.Rename(filepath.Join(other.Dir, StateDir), dir))
		},
		"garbled": func() error {
			files, err := filepath.Glob(filepath.Join(dir, "*"))
			for _, file := range files {
				err = errors.Join(err, os.WriteFile(file, []byte("garbled"), 0o600))
			}
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			must(t, spoil())
			node := start(t, s.Config)
			node.expect(t, "get k1 k2 k3", "v v v")
			node.write(t, "put k1 v")
		})
	}
}

func TestARunningNodeNoticesChangesFromOutside(t *testing.T) {
	s := store(t)
	node := start(t, s.Config)
	for place, change := range map[string]func([]byte) []byte{
		"block 1: its bytes":     func(content []byte) []byte { return flipped(content, s.extents[1].end-99) },
		"block 2: the file ends": func(content []byte) []byte { return content[:s.extents[2].start] },
		"did not write it":       func(content []byte) []byte { return append(content, 1) },
	} {
		proposal, err := node.NewProposal("put k4 v")
		must(t, err)
		endorsed, err := proposal.Endorse()
		must(t, err)
		content, err := os.ReadFile(s.path)
		must(t, err)

		must(t, os.WriteFile(s.path, change(content), 0o600))
		_, readErr := network(t, node.conn, node.id).GetContract("qscc").EvaluateTransaction("GetChainInfo", "test")
		_, writeErr := endorsed.Submit()
		for _, err := range []error{readErr, writeErr} {
			if status.Code(err) != codes.DataLoss {
				t.Fatalf("%s: got %v", place, err)
			}
			wantError(t, err, place)
		}

		must(t, os.WriteFile(s.path+".restored", content, 0o600))
		must(t, os.Rename(s.path+".restored", s.path))
		node.write(t, "put k4 v")
	}
}

func TestDamageThatKeepsTheFilesTimeStopsServiceOnceRead(t *testing.T) {
	s := store(t)
	node := start(t, s.Config)
	must(t, os.WriteFile(s.path, flipped(s.content, s.extents[2].end-1), 0o600))
	must(t, os.Chtimes(s.path, node.chain.seen.ModTime(), node.chain.seen.ModTime()))
	_, err := node.chain.read(2)
	wantError(t, err, "block 2")
	_, err = node.EvaluateTransaction("get k1")
	wantError(t, err, "block 2")
}

const writerDir = "EMBEDDED_TEST_WRITER"

// TestAcknowledgedWritesSurviveKill runs itself as a child that writes until it is killed.
func TestAcknowledgedWritesSurviveKill(t *testing.T) {
	if dir := os.Getenv(writerDir); dir != "" {
		node := start(t, testConfig(dir))
		for range 4 {
			go func() {
				for {
					key := fmt.Sprint("k", rand.Uint64())
					if _, err := node.SubmitTransaction("put "+key+" v", "fill padding 100000"); err == nil {
						fmt.Println(key)
					}
				}
			}()
		}
		_, _ = os.Stdin.Read(make([]byte, 1)) // ends with the parent
		return
	}
	config := testConfig(t.TempDir())
	var acknowledged []string
	for round := 1; round <= 3; round++ {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), writerDir+"="+config.Dir)
		_, err := child.StdinPipe()
		must(t, err)
		output, err := child.StdoutPipe()
		must(t, err)
		must(t, child.Start())
		for lines, count := bufio.NewScanner(output), 1; lines.Scan(); count++ {
			acknowledged = append(acknowledged, lines.Text())
			if count == 10*round {
				if _, err := Open(config); !errors.Is(err, ErrInUse) {
					t.Errorf("opening beside another process gave %v", err)
				}
				must(t, child.Process.Kill())
			}
		}
		wantError(t, child.Wait(), "killed")
	}
	want := strings.TrimSpace(strings.Repeat("v ", len(acknowledged)))
	start(t, config).expect(t, "get "+strings.Join(acknowledged, " "), want)
}
