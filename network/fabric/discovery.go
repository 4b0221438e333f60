package fabric

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/hyperledger/fabric-protos-go-apiv2/discovery"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
)

// discover waits until each node's peer has found enough endorsers of a chaincode to write to it.
// Peers learn of a new definition from a block, but of who runs it only by gossip.
func (c *crew) discover(ctx context.Context, name string) error {
	return c.each(ctx, "find the endorsers of "+name, func(ctx context.Context, s *session) error {
		creator, err := s.admin.Serialize()
		if err != nil {
			return err
		}
		transport, err := s.node.identity(adminDir, tlsDir)
		if err != nil {
			return err
		}
		binding := sha256.Sum256(transport.Cert.Raw)
		request := &discovery.SignedRequest{Payload: encode(&discovery.Request{
			Authentication: &discovery.AuthInfo{ClientIdentity: creator, ClientTlsCertHash: binding[:]},
			Queries: []*discovery.Query{{Channel: s.channel, Query: &discovery.Query_CcQuery{CcQuery: &discovery.ChaincodeQuery{
				Interests: []*peer.ChaincodeInterest{{Chaincodes: []*peer.ChaincodeCall{{Name: name}}}},
			}}}},
		})}
		if request.Signature, err = s.admin.Sign(request.Payload); err != nil {
			return err
		}
		response, err := discovery.NewDiscoveryClient(s.conn).Discover(ctx, request)
		for _, result := range response.GetResults() {
			if failure := result.GetError(); failure != nil {
				return fmt.Errorf("discovery: %s", failure.Content)
			}
		}
		return err
	})
}
