package fabric_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/catalogchain/catalogchain/network/blocks"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// load is several clients creating entries through the API, one after another, until it is checked.
type load struct {
	t      *testing.T
	writer *harness.User
	stop   func()

	count        atomic.Int64
	acknowledged sync.Map // name to code
	failure      atomic.Pointer[error]
}

const loadName = "负载目录"

func startLoad(t *testing.T, node *harness.Node) *load {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	l := &load{t: t, writer: node.Agency("负载单位").Cataloger, stop: func() { cancel(); clients.Wait() }}
	t.Cleanup(l.stop)
	for client := range 4 {
		clients.Go(func() {
			for i := 0; ctx.Err() == nil; i++ {
				name := fmt.Sprint(loadName, client, "之", i)
				entry, err := l.writer.Try("POST /entries", harness.Fields{"content": harness.PlainEntry(name)})
				if err != nil {
					l.failure.Store(&err)
					return
				}
				l.acknowledged.Store(name, entry.Text("code"))
				l.count.Add(1)
			}
		})
	}
	l.goesOn()
	return l
}

// goesOn waits for more writes than could have been under way at the call.
func (l *load) goesOn() {
	l.t.Helper()
	target := l.count.Load() + 20
	harness.Eventually(l.t, "writes to go on", func() bool { return l.count.Load() >= target || l.failure.Load() != nil })
	if err := l.failure.Load(); err != nil {
		l.t.Fatalf("a write failed: %v", *err)
	}
}

// check ends the load. The gateway's index and each peer's own chain must hold every acknowledged
// write, once.
func (l *load) check(peers ...ownPeer) {
	l.t.Helper()
	l.goesOn()
	l.stop()
	if err := l.failure.Load(); err != nil {
		l.t.Fatalf("a write failed: %v", *err)
	}
	l.writer.Get("/entries?q="+loadName).Want(l.t, fmt.Sprint("total=", l.count.Load()))
	var height uint64
	for _, peer := range peers {
		height = max(height, peer.height())
	}
	for _, peer := range peers {
		written := versionsWritten(peer, height)
		for name, code := range l.acknowledged.Range {
			if codes := written[name.(string)]; len(codes) != 1 || codes[0] != code {
				l.t.Errorf("%s was acknowledged as %s, and the peer of %s has it as %v", name, code, peer.MSPID(), codes)
			}
		}
	}
}

// versionsWritten lists, by name, the code of each version that a valid transaction wrote.
func versionsWritten(peer ownPeer, height uint64) map[string][]string {
	written := map[string][]string{}
	for block := range peer.chain(height) {
		transactions, err := blocks.Transactions(block)
		if err != nil {
			peer.t.Fatal(err)
		}
		for _, transaction := range transactions {
			for _, write := range transaction.Writes {
				if record, _ := ledgerpb.Decode(write.Value); strings.HasPrefix(write.Key, "version/") {
					version := record.GetVersion()
					written[version.GetContent().GetName()] = append(written[version.GetContent().GetName()], version.GetCode())
				}
			}
		}
	}
	return written
}
