package ledger_test

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/catalogchain/catalogchain/chaincode"
	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/network/embedded"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// faulty is a link to a real node that can lose a submission, or only the answer to one.
type faulty struct {
	*grpc.ClientConn
	loseRequests, loseAnswers, submits atomic.Int64
}

func (f *faulty) Invoke(ctx context.Context, method string, in, out any, options ...grpc.CallOption) error {
	if !strings.HasSuffix(method, "/Submit") {
		return f.ClientConn.Invoke(ctx, method, in, out, options...)
	}
	if f.submits.Add(1); f.loseRequests.Add(-1) >= 0 {
		return nil // as an orderer does that then loses its leadership
	}
	err := f.ClientConn.Invoke(ctx, method, in, out, options...)
	if f.loseAnswers.Add(-1) >= 0 {
		return status.Error(codes.DeadlineExceeded, "lost")
	}
	return err
}

type gateway struct {
	*ledger.Client
	link  *faulty
	index *index.Index
	// hold, while locked, keeps blocks from the index.
	hold sync.Mutex
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startGateways returns gateways of one node, which know nothing of each other.
func startGateways(t *testing.T, count int) []*gateway {
	t.Helper()
	log := slog.New(slog.DiscardHandler)
	host, err := embedded.Open(embedded.Config{
		Dir: t.TempDir(), Channel: ledgerpb.Channel, MSPID: "city", ChaincodeName: ledgerpb.Chaincode, Chaincode: chaincode.New("city"), Log: log,
	})
	must(t, err)
	t.Cleanup(func() { must(t, host.Close()) })
	gateways := make([]*gateway, count)
	for i := range gateways {
		g := &gateway{link: new(faulty)}
		g.link.ClientConn, err = host.Dial()
		must(t, err)
		certificate, key := host.Gateway()
		conn, err := ledger.Local(g.link, "city", certificate, key)
		must(t, err)
		g.index, err = index.Open(t.TempDir(), log)
		must(t, err)
		g.index.Before(func([]index.Change) error {
			g.hold.Lock()
			defer g.hold.Unlock()
			return nil
		})
		g.Client, err = ledger.NewClient(t.Context(), conn, g.index, []byte("secret"), log)
		must(t, err)
		g.CommitTimeout = 300 * time.Millisecond
		must(t, g.Start(t.Context()))
		t.Cleanup(func() {
			g.Close()
			must(t, conn.Close())
			must(t, g.index.Close())
		})
		gateways[i] = g
	}
	_, err = gateways[0].Do(t.Context(), access.Node, nil, func() (*ledgerpb.Command, error) {
		node := &ledgerpb.Node{Id: "city", Name: "市", Kind: rules.NodeCity, Prefix: "310"}
		return &ledgerpb.Command{Body: &ledgerpb.Command_RegisterNode{RegisterNode: node}}, nil
	})
	must(t, err)
	return gateways
}

func (g *gateway) prepare(ctx context.Context, name string, revision uint64, description string) *ledger.Write {
	return g.Prepare(ctx, access.Node, []any{name, revision, description}, func() (*ledgerpb.Command, error) {
		save := &ledgerpb.SaveCategory{Revision: revision, Category: &ledgerpb.Category{Name: name, Description: description}}
		return &ledgerpb.Command{Body: &ledgerpb.Command_SaveCategory{SaveCategory: save}}, nil
	})
}

func (g *gateway) save(ctx context.Context, name string, revision uint64, description string) error {
	w := g.prepare(ctx, name, revision, description)
	g.Commit(ctx, w)
	return w.Err
}

func (g *gateway) wantRevision(t *testing.T, name string, want uint64) {
	t.Helper()
	item, err := g.index.Get(ledgerpb.CategoryKey(name))
	if must(t, err); item.GetRevision() != want {
		t.Fatalf("%s has revision %d, want %d", name, item.GetRevision(), want)
	}
}

func TestRefusedCommandsNeitherHoldBackOthersNorReachABlock(t *testing.T) {
	g := startGateways(t, 1)[0]
	const secret = "13812345678"
	writes := make([]*ledger.Write, 1200)
	for i := range writes {
		writes[i] = g.prepare(t.Context(), fmt.Sprint("c", i), 0, []string{"", "", secret}[i%3])
	}
	before := g.link.submits.Load()
	g.Commit(t.Context(), writes...)
	for i, w := range writes {
		if refused := i%3 == 2; refused != rules.ErrMobile.Is(w.Err) || !refused && w.Err != nil {
			t.Fatalf("write %d: %v", i, w.Err)
		}
		g.wantRevision(t, fmt.Sprint("c", i), []uint64{1, 1, 0}[i%3])
	}
	if sent := g.link.submits.Load() - before; sent > 12 {
		t.Errorf("800 commands took %d transactions", sent)
	}
	for block, err := range g.Conn().Blocks(t.Context(), 0) {
		if must(t, err); strings.Contains(block.String(), secret) {
			t.Fatalf("block %d holds a refused command", block.Header.Number)
		}
		if block.Header.Number == g.index.Head().Height-1 {
			break
		}
	}
}

func TestTextThatCannotBeEncodedFailsOnlyItsOwnWrite(t *testing.T) {
	g := startGateways(t, 1)[0]
	bad, good := g.prepare(t.Context(), "a", 0, "\xc4\xbf\xc2\xbc\xc1\xb4"), g.prepare(t.Context(), "b", 0, "")
	if g.Commit(t.Context(), bad, good); !rules.ErrCharacter.Is(bad.Err) || good.Err != nil {
		t.Fatalf("the write in GBK: %v; the write beside it: %v", bad.Err, good.Err)
	}
	g.wantRevision(t, "a", 0)
	g.wantRevision(t, "b", 1)
}

func TestWritesToOneRecordKeepTheirOrder(t *testing.T) {
	g := startGateways(t, 1)[0]
	var writes []*ledger.Write
	for revision := range uint64(8) {
		writes = append(writes, g.prepare(t.Context(), "a", revision, ""), g.prepare(t.Context(), "b", revision, ""))
	}
	g.Commit(t.Context(), writes...)
	for _, w := range writes {
		must(t, w.Err)
	}
	history, err := g.index.History(ledgerpb.CategoryKey("a"))
	if must(t, err); len(history) != 8 {
		t.Fatalf("%d revisions, want 8", len(history))
	}
}

func TestOfTwoGatewaysEditingOneRevisionOneWins(t *testing.T) {
	gateways := startGateways(t, 2)
	must(t, gateways[0].save(t.Context(), "a", 0, ""))
	for revision := uint64(1); revision <= 15; revision++ {
		var errs [2]error
		var both sync.WaitGroup
		for i, g := range gateways {
			both.Go(func() { errs[i] = g.save(t.Context(), "a", revision, fmt.Sprint(i)) })
		}
		both.Wait()
		if (errs[0] != nil || !rules.ErrStale.Is(errs[1])) && (errs[1] != nil || !rules.ErrStale.Is(errs[0])) {
			t.Fatalf("revision %d: %v", revision, errs)
		}
	}
}

func TestALostSubmissionOrAnswerIsSentAgainAndActsOnce(t *testing.T) {
	g := startGateways(t, 1)[0]
	g.link.loseAnswers.Store(1)
	must(t, g.save(t.Context(), "a", 0, ""))
	g.link.loseRequests.Store(1)
	must(t, g.save(t.Context(), "a", 1, ""))
	g.wantRevision(t, "a", 2)
}

func TestACallerThatTimedOutLearnsOfItsCommit(t *testing.T) {
	gateways := startGateways(t, 2)
	g, keyed := gateways[0], ledger.WithKey(t.Context(), "k1")
	g.hold.Lock()
	hasty, cancel := context.WithCancel(keyed)
	go func() {
		defer cancel()
		for t.Context().Err() == nil {
			if item, _ := gateways[1].index.Get(ledgerpb.CategoryKey("a")); item.Found() {
				return
			}
			time.Sleep(time.Millisecond)
		}
	}()
	err := g.save(hasty, "a", 0, "")
	if g.hold.Unlock(); !ledger.ErrUnknownOutcome.Is(err) {
		t.Fatalf("got %v, want an unknown outcome", err)
	}
	for _, g := range gateways {
		must(t, g.save(keyed, "a", 0, ""))
		g.wantRevision(t, "a", 1)
		if err := g.save(keyed, "b", 0, ""); !rules.ErrKeyReused.Is(err) {
			t.Fatalf("another request under the same key: %v", err)
		}
	}
}
