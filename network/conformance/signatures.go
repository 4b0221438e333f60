package conformance

import (
	"bytes"
	"slices"

	"github.com/hyperledger/fabric-gateway/pkg/client"
	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"github.com/hyperledger/fabric-protos-go-apiv2/gateway"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/network/blocks"
	"github.com/catalogchain/catalogchain/network/pki"
)

func duplicateTransactionIDs(s *session) {
	proposal := s.propose("put #a first")
	tx, err := proposal.EndorseWithContext(s.ctx)
	s.must(err)
	first := s.commit(tx, valid)
	last := s.write("put #a second")

	_, err = proposal.EndorseWithContext(s.ctx)
	s.refused(err, codes.Aborted, "duplicate transaction found")

	// SmartBFT's orderers drop a request that they have just seen; the others order it, and peers flag it.
	if _, err := tx.SubmitWithContext(s.ctx); err != nil {
		s.Log("the second submission was refused:", explain(err))
	}
	for _, block := range s.blocks(last+1, s.write("put #b 1")) {
		transactions, err := blocks.Transactions(block)
		s.must(err)
		if slices.ContainsFunc(transactions, func(again blocks.Transaction) bool {
			return again.ID == tx.TransactionID() && again.Code != peer.TxValidationCode_DUPLICATE_TXID
		}) {
			s.Errorf("block %d holds the transaction again, and not as a duplicate", block.Header.Number)
		}
	}
	s.expect("second", "get #a")

	request, err := proto.Marshal(&gateway.CommitStatusRequest{
		ChannelId: s.host.Channel, TransactionId: tx.TransactionID(), Identity: s.creator(),
	})
	s.must(err)
	signature, err := s.host.Client.Sign(request)
	s.must(err)
	outcome, err := gateway.NewGatewayClient(s.host.Conn).CommitStatus(s.ctx,
		&gateway.SignedCommitStatusRequest{Request: request, Signature: signature})
	s.must(err)
	if outcome.Result != valid || outcome.BlockNumber != first {
		s.Errorf("the id's status is %v, want its first use, valid in block %d", outcome, first)
	}
}

func (s *session) creator() []byte {
	creator, err := s.host.Client.Serialize()
	s.must(err)
	return creator
}

func (s *session) outsider(mspID string) *pki.Identity {
	authority, err := pki.NewAuthority(mspID)
	s.must(err)
	id, err := authority.Issue("outsider", pki.Gateway)
	s.must(err)
	return id
}

// rewrite returns tx with its payload changed, for this session to sign.
func (s *session) rewrite(tx *client.Transaction, change func(payload []byte) []byte) *client.Transaction {
	raw, err := tx.Bytes()
	s.must(err)
	prepared := new(gateway.PreparedTransaction)
	s.must(proto.Unmarshal(raw, prepared))
	prepared.Envelope = &common.Envelope{Payload: change(prepared.Envelope.Payload)}
	raw, err = proto.Marshal(prepared)
	s.must(err)
	tx, err = s.gateway.NewTransaction(raw)
	s.must(err)
	return tx
}

func forgedAndForeignSignatures(s *session) {
	foreign, namesake := s.outsider("Outside"), s.outsider(s.host.Client.MSPID)
	forger := s.as(s.host.Client, foreign.SignDigest)
	for name, other := range map[string]*session{
		"a member's certificate without its key":      forger,
		"an organization outside the channel":         s.as(foreign, foreign.SignDigest),
		"a member's name under a different authority": s.as(namesake, namesake.SignDigest),
	} {
		s.Log(name)
		_, err := other.propose("put #a forged").EndorseWithContext(s.ctx)
		s.refused(err, codes.Aborted, "access denied")
		_, err = other.propose("get #a").EvaluateWithContext(s.ctx)
		s.refused(err, codes.FailedPrecondition, "access denied")

		delivered, err := other.network.BlockEvents(s.ctx, client.WithStartBlock(0))
		if err == nil && <-delivered != nil {
			s.Error("it was sent a block")
		}
		events, err := other.network.ChaincodeEvents(s.ctx, s.host.Chaincode, client.WithStartBlock(0))
		if err == nil && <-events != nil {
			s.Error("it was sent an event")
		}
		s.must(s.ctx.Err()) // the streams must have been refused, not left idle
	}

	if _, err := forger.rewrite(s.endorse("put #a forged"), slices.Clone).SubmitWithContext(s.ctx); err == nil {
		s.Error("a transaction with a forged signature was accepted")
	}
	s.write("put #b 1")
	s.expect("", "get #a")
}

// alteredEndorsement changes what a transaction writes after it was endorsed, as any member's client could.
func alteredEndorsement(s *session) {
	tx := s.rewrite(s.endorse("fill #a 12"), func(payload []byte) []byte {
		return bytes.Replace(payload, []byte("xxxxxxxxxxxx"), []byte("yyyyyyyyyyyy"), 1)
	})
	s.commit(tx, peer.TxValidationCode_ENDORSEMENT_POLICY_FAILURE)
	s.expect("", "get #a")
}
