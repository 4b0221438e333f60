package conformance

import (
	"fmt"
	"strings"

	"github.com/hyperledger/fabric-gateway/pkg/client"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
)

const (
	valid    = peer.TxValidationCode_VALID
	conflict = peer.TxValidationCode_MVCC_READ_CONFLICT
	phantom  = peer.TxValidationCode_PHANTOM_READ_CONFLICT
)

func writesAreReadBack(s *session) {
	s.write("put #a 1", "put #b 2")
	s.expect("1 2", "get #a", "get #b")
	s.write("put #a")
	s.expect(" 2", "get #a", "get #b")

	s.endorse("put #b endorsed")
	s.expect("", "put #b evaluated")
	s.expect("2", "get #b")
}

func noReadOfOwnWrites(s *session) {
	s.write("put #a old")
	tx := s.endorse("put #a new", "put #b new", "get #a", "get #b", "range #a #z 9")
	if got := string(tx.Result()); got != "old  1" {
		s.Fatalf("the transaction read %q, want the values from before it", got)
	}
	s.commit(tx, valid)
	s.expect("new new", "get #a #b")
}

// numbered returns the steps that write count keys in batches, and the keys.
func numbered(count int) (steps, keys []string) {
	steps = []string{"batch"}
	for i := range count {
		keys = append(keys, fmt.Sprintf("#k%04d", i))
		steps = append(steps, "put "+keys[i]+" v")
	}
	return steps, keys
}

func batchedReadsAndWrites(s *session) {
	steps, keys := numbered(1200) // more than one message holds
	s.write(steps...)
	s.expect(strings.Repeat("v ", len(keys)), "get "+strings.Join(keys, " ")+" #absent")

	stale := s.endorse("get #k0000 #k1199", "put #sum 2")
	s.write("batch", "put #k1199")
	s.commit(stale, conflict)
	s.expect("1199", "range #k #l 9999")
}

func chaincodeErrors(s *session) {
	_, err := s.propose("put #a 1", "fail 不予共享").EndorseWithContext(s.ctx)
	s.refused(err, codes.Aborted, "chaincode response 500, 不予共享")
	_, err = s.propose("fail 不予共享").EvaluateWithContext(s.ctx)
	s.refused(err, codes.Unknown, "chaincode response 500, 不予共享")
	s.expect("", "get #a")
}

func readConflicts(s *session) {
	s.write("put #changed 1", "put #rewritten 1", "put #deleted 1", "put #untouched 1")
	var stale []*client.Transaction
	for _, key := range []string{"#changed", "#rewritten", "#deleted", "#created"} {
		stale = append(stale, s.endorse("get "+key, "put #effect lost"))
	}
	unaffected := s.endorse("get #untouched", "put #changed blind")
	s.write("put #changed 2", "put #rewritten 1", "put #deleted", "put #created 1")
	for _, tx := range stale {
		s.commit(tx, conflict)
	}
	s.commit(unaffected, valid)
	s.expect(" blind", "get #effect #changed")
}

// oneOfConcurrentEditsWins submits at once, so that transactions meet within a block.
func oneOfConcurrentEditsWins(s *session) {
	const edits = 20
	transactions, outcomes := make([]*client.Transaction, 2*edits), make([]*client.Status, 2*edits)
	for i := range edits {
		transactions[i] = s.endorse("get #shared", fmt.Sprint("put #shared ", i))
		transactions[edits+i] = s.endorse(fmt.Sprint("get #own", i), fmt.Sprint("put #own", i, " 1"))
	}
	var group errgroup.Group
	for i, tx := range transactions {
		group.Go(func() (err error) {
			outcomes[i], err = s.submit(tx)
			return err
		})
	}
	s.must(group.Wait())
	var winners []int
	for i, outcome := range outcomes[:edits] {
		if outcome.Code != conflict {
			winners = append(winners, i)
		}
	}
	if len(winners) != 1 {
		s.Fatalf("edits %v had no conflict, want exactly one", winners)
	}
	s.expect(fmt.Sprint(winners[0], edits), "get #shared", "range #own #owo 99")
}

func phantomReads(s *session) {
	steps, _ := numbered(300) // long enough for a peer to record the range as hashes
	s.write(steps...)
	for _, c := range []struct {
		query, meanwhile string
		want             peer.TxValidationCode
	}{
		{"range #k0010 #k0020 99", "put #k0015x 1", phantom},
		{"range #k0010 #k0020 99", "put #k0016", phantom},
		{"range #k0010 #k0020 99", "put #k0017 changed", phantom},
		{"range #k0010 #k0020 99", "put #k0020 the end is outside", valid},
		{"range #m #n 99", "put #m1 the range was empty", phantom},
		{"range #k #l 999", "put #k0299x 1", phantom},
		{"range #k #l 999", "put #l 1", valid},
		{"range #k #l 5", "put #k0002x 1", phantom},
		{"range #k #l 5", "put #k0250x beyond what was read", valid},
	} {
		s.Log(c.query, "meets", c.meanwhile)
		tx := s.endorse(c.query, "put #effect 1")
		s.write(c.meanwhile)
		s.commit(tx, c.want)
	}
}
