package blocks

import (
	"errors"
	"fmt"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"github.com/hyperledger/fabric-protos-go-apiv2/ledger/rwset"
	"github.com/hyperledger/fabric-protos-go-apiv2/ledger/rwset/kvrwset"
	"github.com/hyperledger/fabric-protos-go-apiv2/msp"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
	"google.golang.org/protobuf/proto"
)

// Envelope is a transaction with Fabric's nested encodings undone. Nothing in it has been checked.
type Envelope struct {
	// Payload is the bytes that Signature covers.
	Payload, Signature []byte
	Header             *common.ChannelHeader
	Creator, Nonce     []byte
	CreatorMSP         string
	// Action is set for a chaincode transaction, Config for a configuration.
	Action *Action
	Config *common.Config
}

// Action is a chaincode call together with what its endorsers say it did.
type Action struct {
	Chaincode    string
	Response     *peer.Response
	Event        *peer.ChaincodeEvent
	Endorsements []*peer.Endorsement

	endorsed     []byte    // the bytes that each endorser signed
	proposalHash []byte    // as the endorsers state it
	proposal     [3][]byte // channel header, signature header and payload: what that hash should cover
	sets         []keySet
}

// keySet is the reads and writes of one namespace, or of one private collection, whose keys are hashes.
type keySet struct {
	namespace, collection string
	*kvrwset.KVRWSet
}

// decoder unwraps nested messages and keeps the first failure, so that a long descent needs one check.
type decoder struct{ err error }

func decode[T any, M interface {
	*T
	proto.Message
}](d *decoder, raw []byte) M {
	message := M(new(T))
	if d.err != nil {
		return message
	}
	if err := proto.Unmarshal(raw, message); err != nil {
		d.err = fmt.Errorf("unreadable %s: %w", proto.MessageName(message), err)
	}
	return message
}

// ParseEnvelope decodes one transaction. With an error it still returns the parts that could be read.
func ParseEnvelope(raw []byte) (*Envelope, error) {
	d := new(decoder)
	outer := decode[common.Envelope](d, raw)
	payload := decode[common.Payload](d, outer.Payload)
	e := &Envelope{Payload: outer.Payload, Signature: outer.Signature}
	e.Header = decode[common.ChannelHeader](d, payload.GetHeader().GetChannelHeader())
	signer := decode[common.SignatureHeader](d, payload.GetHeader().GetSignatureHeader())
	e.Creator, e.Nonce = signer.Creator, signer.Nonce
	e.CreatorMSP = decode[msp.SerializedIdentity](d, signer.Creator).Mspid
	if d.err != nil {
		return e, d.err
	}
	switch kind := common.HeaderType(e.Header.Type); kind {
	case common.HeaderType_CONFIG:
		e.Config = decode[common.ConfigEnvelope](d, payload.Data).Config
		if d.err == nil && e.Config == nil {
			d.err = errors.New("the configuration is empty")
		}
	case common.HeaderType_ENDORSER_TRANSACTION:
		e.Action = parseAction(d, payload)
	default:
		d.err = fmt.Errorf("a transaction of type %s has no place in a block", kind)
	}
	return e, d.err
}

func parseAction(d *decoder, payload *common.Payload) *Action {
	actions := decode[peer.Transaction](d, payload.Data).Actions
	if len(actions) != 1 {
		d.err = errors.Join(d.err, fmt.Errorf("the transaction has %d actions, not one", len(actions)))
		return nil
	}
	body := decode[peer.ChaincodeActionPayload](d, actions[0].Payload)
	endorsed := body.GetAction().GetProposalResponsePayload()
	response := decode[peer.ProposalResponsePayload](d, endorsed)
	result := decode[peer.ChaincodeAction](d, response.Extension)
	action := &Action{
		Chaincode:    result.GetChaincodeId().GetName(),
		Response:     result.Response,
		Endorsements: body.GetAction().GetEndorsements(),
		endorsed:     endorsed,
		proposalHash: response.ProposalHash,
		proposal:     [3][]byte{payload.Header.ChannelHeader, actions[0].Header, body.ChaincodeProposalPayload},
	}
	if len(result.Events) > 0 {
		action.Event = decode[peer.ChaincodeEvent](d, result.Events)
	}
	for _, namespace := range decode[rwset.TxReadWriteSet](d, result.Results).NsRwset {
		action.sets = append(action.sets, keySet{namespace.Namespace, "", decode[kvrwset.KVRWSet](d, namespace.Rwset)})
		for _, collection := range namespace.CollectionHashedRwset {
			hashed := decode[kvrwset.HashedRWSet](d, collection.HashedRwset)
			action.sets = append(action.sets, keySet{namespace.Namespace, collection.CollectionName, plainSet(hashed)})
		}
	}
	return action
}

// plainSet lets a private collection be validated like any namespace, with hashes for keys and values.
// Fabric keeps each organization's chaincode approvals in one.
func plainSet(hashed *kvrwset.HashedRWSet) *kvrwset.KVRWSet {
	set := new(kvrwset.KVRWSet)
	for _, read := range hashed.HashedReads {
		set.Reads = append(set.Reads, &kvrwset.KVRead{Key: string(read.KeyHash), Version: read.Version})
	}
	for _, write := range hashed.HashedWrites {
		set.Writes = append(set.Writes,
			&kvrwset.KVWrite{Key: string(write.KeyHash), IsDelete: write.IsDelete, Value: write.ValueHash})
	}
	return set
}

// Writes lists the public keys that the action sets or deletes.
func (a *Action) Writes() []Write {
	var writes []Write
	for _, set := range a.sets {
		if set.collection != "" {
			continue
		}
		for _, write := range set.Writes {
			writes = append(writes, Write{set.namespace, write.Key, write.Value, deletes(write)})
		}
	}
	return writes
}

// deletes follows Fabric, where writing an empty value removes the key.
func deletes(write *kvrwset.KVWrite) bool { return write.IsDelete || len(write.Value) == 0 }
