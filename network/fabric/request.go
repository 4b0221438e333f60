package fabric

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/catalogchain/catalogchain/network/channel"
)

const requestKind = "join request"

// Request is all that others need to know of a node to found a network with it or to admit it.
// It holds no secret.
type Request struct {
	Description
	Member   channel.Member    `json:"member"`
	Orderers []channel.Orderer `json:"orderers,omitempty"`
}

// Request describes the node to others.
func (n *Node) Request() (*Request, error) {
	authority, err := n.Authority()
	if err != nil {
		return nil, err
	}
	request := &Request{
		Description: n.Description,
		Member:      channel.Member{Organization: authority.Public(), Peer: n.address(n.PeerPort)},
	}
	for _, o := range n.Orderers {
		public, err := n.publicOrderer(o)
		if err != nil {
			return nil, err
		}
		request.Orderers = append(request.Orderers, public)
	}
	return request, nil
}

// ReadRequest reads what Request.Save wrote.
func ReadRequest(path string) (*Request, error) {
	request, err := readDocument[Request](path, requestKind)
	if err != nil {
		return nil, err
	}
	if err := request.check(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return request, nil
}

func (r *Request) check() error {
	if r.Member.MSPID != r.ID {
		return fmt.Errorf("the request of %q holds the certificates of %q", r.ID, r.Member.MSPID)
	}
	for _, o := range r.Orderers {
		if o.MSPID != r.ID {
			return fmt.Errorf("the request of %q holds an orderer of %q", r.ID, o.MSPID)
		}
	}
	if err := r.Member.Check(); err != nil {
		return err
	}
	return r.Member.Peer.Check()
}

// Save writes the request to a file.
func (r *Request) Save(path string) error { return writeDocument(path, requestKind, r) }

// Fingerprint covers the whole request. Its maker reads it out to those who sign.
func (r *Request) Fingerprint() string { return fingerprint(r) }

// fingerprint is a digest short enough for two operators to compare by telephone.
func fingerprint(value any) string {
	text, _ := json.Marshal(value) // strings, numbers and bytes always encode
	sum := sha256.Sum256(text)
	return fmt.Sprintf("%x-%x-%x-%x", sum[:4], sum[4:8], sum[8:12], sum[12:16])
}

// String shows the request to someone who is to accept it.
func (r *Request) String() string {
	text := fmt.Sprintf("%s: name %q, kind %q, prefix %q, peer %s", r.ID, r.Name, r.Kind, r.Prefix, r.Member.Peer)
	return text + "\n  request fingerprint " + r.Fingerprint()
}
