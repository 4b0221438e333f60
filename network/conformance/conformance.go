// Package conformance is the one test suite that both hosts of the ledger must pass. Where they differ, Fabric is right.
package conformance

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hyperledger/fabric-gateway/pkg/client"
	"github.com/hyperledger/fabric-gateway/pkg/hash"
	"github.com/hyperledger/fabric-gateway/pkg/identity"
	"github.com/hyperledger/fabric-protos-go-apiv2/gateway"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/catalogchain/catalogchain/network/pki"
)

// Host is a running ledger that is ready for writes and that nobody else writes to.
type Host struct {
	// Conn leads to a peer, and accepts messages of 100 MB.
	Conn    *grpc.ClientConn
	Channel string
	// Chaincode is the name that [Chaincode] runs under.
	Chaincode string
	// Client may read and write the channel.
	Client *pki.Identity
}

// patience bounds every wait. Nothing in the suite depends on a host being quick.
const patience = 2 * time.Minute

// Run tests a host, a subtest for each rule.
func Run(t *testing.T, host Host) {
	for _, rule := range []struct {
		name string
		test func(*session)
	}{
		{"WritesAreReadBack", writesAreReadBack},
		{"NoReadOfOwnWrites", noReadOfOwnWrites},
		{"BatchedReadsAndWrites", batchedReadsAndWrites},
		{"ChaincodeErrors", chaincodeErrors},
		{"ReadConflicts", readConflicts},
		{"OneOfConcurrentEditsWins", oneOfConcurrentEditsWins},
		{"PhantomReads", phantomReads},
		{"DuplicateTransactionIDs", duplicateTransactionIDs},
		{"ForgedAndForeignSignatures", forgedAndForeignSignatures},
		{"AlteredEndorsement", alteredEndorsement},
		{"LargeBlock", largeBlock},
		{"ChaincodeEvents", chaincodeEvents},
		{"FilteredBlocks", filteredBlocks},
		{"BlockReplay", blockReplay}, // last, so that it replays what the others did
	} {
		t.Run(rule.name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			s := &session{T: t, ctx: ctx, host: host, prefix: rand.Text()[:8] + "-"}
			rule.test(s.as(host.Client, host.Client.SignDigest))
		})
	}
}

// session is one subtest's client. A # in a step stands for a prefix that keeps its keys apart from all others.
type session struct {
	*testing.T
	ctx     context.Context
	host    Host
	prefix  string
	gateway *client.Gateway
	network *client.Network
}

// as returns a session that shows one identity and signs with sign.
func (s session) as(id identity.Identity, sign identity.Sign) *session {
	var err error
	s.gateway, err = client.Connect(id, client.WithSign(sign), client.WithHash(hash.SHA256), client.WithClientConnection(s.host.Conn))
	s.must(err)
	s.Cleanup(func() { s.must(s.gateway.Close()) })
	s.network = s.gateway.GetNetwork(s.host.Channel)
	return &s
}

func (s *session) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(explain(err))
	}
}

func (s *session) propose(steps ...string) *client.Proposal {
	s.Helper()
	steps = strings.Split(strings.ReplaceAll(strings.Join(steps, "\n"), "#", s.prefix), "\n")
	proposal, err := s.network.GetContract(s.host.Chaincode).NewProposal(steps[0], client.WithArguments(steps[1:]...))
	s.must(err)
	return proposal
}

// endorse asks again while endorsers disagree, which they do until the last block has reached them all.
func (s *session) endorse(steps ...string) *client.Transaction {
	s.Helper()
	for {
		tx, err := s.propose(steps...).EndorseWithContext(s.ctx)
		if !strings.Contains(explain(err), "do not match") {
			s.must(err)
			return tx
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func (s *session) submit(tx *client.Transaction) (*client.Status, error) {
	commit, err := tx.SubmitWithContext(s.ctx)
	if err != nil {
		return nil, err
	}
	return commit.StatusWithContext(s.ctx)
}

// commit submits a transaction, expects a verdict, and returns its block's number.
func (s *session) commit(tx *client.Transaction, want peer.TxValidationCode) uint64 {
	s.Helper()
	outcome, err := s.submit(tx)
	s.must(err)
	if outcome.Code != want {
		s.Fatalf("the transaction is %s, want %s", outcome.Code, want)
	}
	return outcome.BlockNumber
}

func (s *session) write(steps ...string) uint64 {
	s.Helper()
	return s.commit(s.endorse(steps...), peer.TxValidationCode_VALID)
}

func (s *session) expect(want string, steps ...string) {
	s.Helper()
	got, err := s.propose(steps...).EvaluateWithContext(s.ctx)
	s.must(err)
	if string(got) != want {
		s.Fatalf("%.80q gave %.80q, want %.80q", steps, got, want)
	}
}

// explain adds to an error what each endorser said.
func explain(err error) string {
	text := fmt.Sprint(err)
	for _, detail := range status.Convert(err).Details() {
		if said, ok := detail.(*gateway.ErrorDetail); ok {
			text += "; " + said.Message
		}
	}
	return text
}

// refused expects an error with a gRPC code and some words.
func (s *session) refused(err error, code codes.Code, words string) {
	s.Helper()
	if status.Code(err) != code || !strings.Contains(explain(err), words) {
		s.Errorf("got %s, want code %s and %q", explain(err), code, words)
	}
}
