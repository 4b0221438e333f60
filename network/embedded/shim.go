package embedded

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"

	"github.com/hyperledger/fabric-chaincode-go/v2/shim"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
	"google.golang.org/protobuf/proto"
)

const (
	// maxRunning bounds the proposals that run at once; more wait their turn.
	maxRunning = 64
	// maxBatch is how many keys the shim reads or writes in one message, as on a stock peer.
	maxBatch = 1000
)

var errShimStopped = errors.New("the chaincode's shim stopped")

// shimPool gives each running proposal a shim to itself. A reply can then never reach the wrong transaction,
// and a shim that stops takes only its own with it.
type shimPool struct {
	config Config
	slots  chan struct{}
	idle   chan *session
}

func newShimPool(config Config) *shimPool {
	return &shimPool{config, make(chan struct{}, maxRunning), make(chan *session, maxRunning)}
}

// invoke runs one transaction, answering the chaincode's requests with serve, and returns the shim's last message.
func (p *shimPool) invoke(
	ctx context.Context, call *peer.ChaincodeMessage, serve func(*peer.ChaincodeMessage) ([]byte, error),
) (*peer.ChaincodeMessage, error) {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	s, err := p.take()
	if err != nil {
		return nil, err
	}
	// A caller who has left fails the chaincode's next request; abandoning the shim would strand its goroutines.
	for reply := call; ; {
		message, err := s.exchange(reply)
		if err != nil {
			return nil, err
		}
		if message.Type == peer.ChaincodeMessage_COMPLETED || message.Type == peer.ChaincodeMessage_ERROR {
			p.idle <- s
			return message, ctx.Err()
		}
		reply = &peer.ChaincodeMessage{Type: peer.ChaincodeMessage_RESPONSE, Txid: call.Txid, ChannelId: call.ChannelId}
		if err = ctx.Err(); err == nil {
			reply.Payload, err = serve(message)
		}
		if err != nil {
			reply.Type, reply.Payload = peer.ChaincodeMessage_ERROR, []byte(err.Error())
		}
	}
}

// take returns an idle shim that is still running, or starts one.
func (p *shimPool) take() (*session, error) {
	for {
		select {
		case s := <-p.idle:
			if s.running.Err() == nil {
				return s, nil
			}
		default:
			return p.start()
		}
	}
}

func (p *shimPool) start() (*session, error) {
	s := &session{toShim: make(chan *peer.ChaincodeMessage, 2), fromShim: make(chan *peer.ChaincodeMessage, 1)}
	s.running, s.stop = context.WithCancel(context.Background())
	go func() {
		err := shim.StartInProc(p.config.ChaincodeName, s, guarded{p.config.Chaincode, p.config.Log})
		p.config.Log.Debug("a chaincode shim stopped", "reason", err)
	}()
	features, err := proto.Marshal(&peer.ChaincodeAdditionalParams{
		UseWriteBatch: true, MaxSizeWriteBatch: maxBatch, UseGetMultipleKeys: true, MaxSizeGetMultipleKeys: maxBatch,
	})
	if err == nil {
		_, err = s.exchange(&peer.ChaincodeMessage{Type: peer.ChaincodeMessage_REGISTERED}) // its answer is REGISTER
	}
	if err != nil {
		s.stop()
		return nil, err
	}
	s.toShim <- &peer.ChaincodeMessage{Type: peer.ChaincodeMessage_READY, Payload: features}
	return s, nil
}

// close stops the shims, once no proposal is running.
func (p *shimPool) close() {
	for len(p.idle) > 0 {
		(<-p.idle).stop()
	}
}

// session is the stream between the node and one shim. Its exported methods are the shim's end.
type session struct {
	toShim, fromShim chan *peer.ChaincodeMessage
	running          context.Context
	stop             context.CancelFunc
}

func (s *session) exchange(message *peer.ChaincodeMessage) (*peer.ChaincodeMessage, error) {
	if err := s.put(s.toShim, message); err != nil {
		return nil, err
	}
	if answer, err := s.get(s.fromShim); err == nil {
		return answer, nil
	}
	return nil, errShimStopped
}

func (s *session) put(to chan<- *peer.ChaincodeMessage, message *peer.ChaincodeMessage) error {
	select {
	case to <- message:
		return nil
	case <-s.running.Done():
		return errShimStopped
	}
}

func (s *session) get(from <-chan *peer.ChaincodeMessage) (*peer.ChaincodeMessage, error) {
	select {
	case message := <-from:
		return message, nil
	case <-s.running.Done():
		return nil, io.EOF
	}
}

func (s *session) Send(message *peer.ChaincodeMessage) error { return s.put(s.fromShim, message) }
func (s *session) Recv() (*peer.ChaincodeMessage, error)     { return s.get(s.toShim) }

func (s *session) CloseSend() error {
	s.stop()
	return nil
}

// guarded keeps a panic in chaincode from ending the process that it shares with the whole server.
type guarded struct {
	shim.Chaincode
	log *slog.Logger
}

func (g guarded) Invoke(stub shim.ChaincodeStubInterface) (response *peer.Response) {
	defer func() {
		if cause := recover(); cause != nil {
			g.log.Error("the chaincode panicked", "transaction", stub.GetTxID(), "cause", cause, "stack", string(debug.Stack()))
			response = shim.Error(fmt.Sprint("the chaincode panicked: ", cause))
		}
	}()
	return g.Chaincode.Invoke(stub)
}
