package ledger

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"github.com/hyperledger/fabric-protos-go-apiv2/gateway"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/network/pki"
)

// witness is a peer that gives its height after a delay, or fails if it has none.
type witness struct {
	Link
	height uint64
	delay  time.Duration
}

func (w witness) Invoke(ctx context.Context, _ string, _, out any, _ ...grpc.CallOption) error {
	select {
	case <-time.After(w.delay):
	case <-ctx.Done():
		return ctx.Err()
	}
	if w.height == 0 {
		return errors.New("down")
	}
	info, err := proto.Marshal(&common.BlockchainInfo{Height: w.height})
	out.(*gateway.EvaluateResponse).Result = &peer.Response{Payload: info}
	return err
}

func TestTheHeightIsConfirmedByTheFurthestOtherPeer(t *testing.T) {
	authority, err := pki.NewAuthority("city")
	if err != nil {
		t.Fatal(err)
	}
	key, err := authority.Signing.KeyPEM()
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		others []witness
		want   uint64
	}{
		"the quickest is behind": {[]witness{{height: 3}, {height: 9, delay: 50 * time.Millisecond}}, 9},
		"one is silent":          {[]witness{{height: 8}, {height: 9, delay: time.Hour}}, 8},
		"one is down, one slow":  {[]witness{{}, {height: 9, delay: time.Second}}, 9},
		"all are down":           {[]witness{{}, {}}, 0},
		"there is no other":      {nil, 5},
	} {
		synctest.Test(t, func(t *testing.T) {
			conn, err := Local(witness{height: 5}, "city", authority.Signing.CertPEM(), key)
			for _, other := range c.others {
				err = errors.Join(err, conn.add(other, "other"))
			}
			if err != nil {
				t.Fatal(err)
			}
			if got, err := conn.witnessedHeight(t.Context()); got != c.want || (err != nil) != (c.want == 0) {
				t.Errorf("%s: got %d (%v), want %d", name, got, err, c.want)
			}
		})
	}
}
