package blocks

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"github.com/hyperledger/fabric-protos-go-apiv2/ledger/rwset"
	"github.com/hyperledger/fabric-protos-go-apiv2/ledger/rwset/kvrwset"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
	"google.golang.org/protobuf/proto"
)

// Signer signs as one identity.
type Signer struct {
	// Creator is the serialized identity.
	Creator []byte
	// Sign hashes and signs a message.
	Sign func(message []byte) ([]byte, error)
}

// Proposal is a client's request to run chaincode. Its signature has not been checked.
type Proposal struct {
	Signed    Signed
	Header    *common.ChannelHeader
	Chaincode string
	Input     *peer.ChaincodeInput

	header     *common.Header
	invocation []byte
}

// ParseProposal decodes a proposal and checks that its transaction id is its own.
func ParseProposal(signed *peer.SignedProposal) (*Proposal, error) {
	d := new(decoder)
	outer := decode[peer.Proposal](d, signed.GetProposalBytes())
	p := &Proposal{header: decode[common.Header](d, outer.Header)}
	p.Header = decode[common.ChannelHeader](d, p.header.ChannelHeader)
	p.Chaincode = decode[peer.ChaincodeHeaderExtension](d, p.Header.Extension).GetChaincodeId().GetName()
	p.invocation = decode[peer.ChaincodeProposalPayload](d, outer.Payload).Input
	p.Input = decode[peer.ChaincodeInvocationSpec](d, p.invocation).GetChaincodeSpec().GetInput()
	signer := decode[common.SignatureHeader](d, p.header.SignatureHeader)
	p.Signed = Signed{signer.Creator, signed.GetProposalBytes(), signed.GetSignature()}
	switch {
	case d.err != nil:
		return nil, d.err
	case common.HeaderType(p.Header.Type) != common.HeaderType_ENDORSER_TRANSACTION || p.Chaincode == "" || p.Input == nil:
		return nil, errors.New("the proposal is not a call to chaincode")
	case len(signer.Nonce) == 0 || p.Header.TxId != transactionID(signer.Nonce, signer.Creator):
		return nil, errors.New("the transaction id is not the hash of the proposal's nonce and creator")
	}
	return p, nil
}

// Result is what running a proposal did.
type Result struct {
	Response *peer.Response
	Event    *peer.ChaincodeEvent
	Keys     *kvrwset.KVRWSet
}

// encoder is the decoder's counterpart: it nests messages and keeps the first failure.
type encoder struct{ err error }

func (e *encoder) encode(message proto.Message) []byte {
	raw, err := proto.Marshal(message)
	if e.err == nil && err != nil {
		e.err = fmt.Errorf("encode %s: %w", proto.MessageName(message), err)
	}
	return raw
}

// Endorse signs a proposal's result and returns the transaction, which the client then signs and submits.
// The proposal's transient data is left out.
func (p *Proposal) Endorse(result Result, endorser Signer) (*common.Envelope, error) {
	e := new(encoder)
	action := &peer.ChaincodeAction{
		ChaincodeId: &peer.ChaincodeID{Name: p.Chaincode, Version: "1"},
		Response:    result.Response,
		Results: e.encode(&rwset.TxReadWriteSet{
			NsRwset: []*rwset.NsReadWriteSet{{Namespace: p.Chaincode, Rwset: e.encode(result.Keys)}},
		}),
	}
	if result.Event != nil {
		action.Events = e.encode(result.Event)
	}
	call := e.encode(&peer.ChaincodeProposalPayload{Input: p.invocation})
	endorsed := e.encode(&peer.ProposalResponsePayload{
		ProposalHash: digest(p.header.ChannelHeader, p.header.SignatureHeader, call),
		Extension:    e.encode(action),
	})
	signature, err := endorser.Sign(slices.Concat(endorsed, endorser.Creator))
	body := e.encode(&peer.ChaincodeActionPayload{ChaincodeProposalPayload: call, Action: &peer.ChaincodeEndorsedAction{
		ProposalResponsePayload: endorsed,
		Endorsements:            []*peer.Endorsement{{Endorser: endorser.Creator, Signature: signature}},
	}})
	data := e.encode(&peer.Transaction{Actions: []*peer.TransactionAction{{Header: p.header.SignatureHeader, Payload: body}}})
	return &common.Envelope{Payload: e.encode(&common.Payload{Header: p.header, Data: data})}, errors.Join(e.err, err)
}

// Request is a signed envelope sent to a service, such as a transaction to order or a range of blocks to deliver.
type Request struct {
	Signed Signed
	Header *common.ChannelHeader
	Data   []byte
}

// ParseRequest reads an envelope's headers and leaves its data encoded.
func ParseRequest(envelope *common.Envelope) (*Request, error) {
	d := new(decoder)
	payload := decode[common.Payload](d, envelope.GetPayload())
	creator := decode[common.SignatureHeader](d, payload.GetHeader().GetSignatureHeader()).Creator
	header := decode[common.ChannelHeader](d, payload.GetHeader().GetChannelHeader())
	return &Request{Signed{creator, envelope.GetPayload(), envelope.GetSignature()}, header, payload.Data}, d.err
}
