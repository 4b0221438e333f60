package broker

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// JetStream's codes for a server or an account that is out of disk.
const (
	codeAccountFull jetstream.ErrorCode = 10002
	codeServerFull  jetstream.ErrorCode = 10023
)

// natsClient has each topic as a stream of the same name and subject.
type natsClient struct {
	js   jetstream.JetStream
	host *hosted // nil for an outside server
}

func connect(address string, options ...nats.Option) (*natsClient, error) {
	// Nothing is buffered while the connection is down, so that a push fails at once.
	options = append(options, nats.Name("catalogchain"), nats.MaxReconnects(-1), nats.ReconnectBufSize(-1), nats.Timeout(10*time.Second))
	conn, err := nats.Connect(address, options...)
	if err != nil {
		return nil, err
	}
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(patience))
	return &natsClient{js: js}, err
}

func (b *Broker) dialNATS() (backend, error) {
	options := []nats.Option{nats.UserInfo(b.config.User, b.config.Password)}
	if b.trust != nil {
		options = append(options, nats.Secure(b.trust))
	}
	return connect(strings.Join(b.hosts, ","), options...)
}

func (c *natsClient) open(ctx context.Context, name string, retention time.Duration) (Topic, error) {
	stream, err := c.js.Stream(ctx, name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		// The description tells this stream from an earlier one of its name.
		config := jetstream.StreamConfig{Name: name, Description: rand.Text(), Storage: jetstream.FileStorage, MaxAge: retention, AllowDirect: true}
		if conn := c.js.Conn(); conn.ConnectedClusterName() != "" {
			// A replica may lag, so reads go to the leader.
			config.Replicas, config.AllowDirect = min(replicas, len(conn.Servers())), false
		}
		if stream, err = c.js.CreateStream(ctx, config); errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) { // by another gateway
			stream, err = c.js.Stream(ctx, name)
		}
	}
	return &natsTopic{c.js, stream, name, c.host}, err
}

func (c *natsClient) remove(ctx context.Context, name string) error {
	if err := c.js.DeleteStream(ctx, name); !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	return nil
}

func (c *natsClient) close() { c.js.Conn().Close() }

type natsTopic struct {
	js     jetstream.JetStream
	stream jetstream.Stream
	name   string
	host   *hosted
}

func (t *natsTopic) Append(ctx context.Context, message []byte) (uint64, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if t.host != nil {
		defer context.AfterFunc(t.host.sound, cancel)()
	}
	ack, err := t.js.Publish(ctx, t.name, message)
	refusal, refused := errors.AsType[*jetstream.APIError](err)
	// A server measures its disk only as it starts, so one that is full needs a new start too.
	if refused && t.host != nil && refusal.ErrorCode == codeServerFull {
		t.host.spoil()
	}
	if refused && (refusal.ErrorCode == codeAccountFull || refusal.ErrorCode == codeServerFull) {
		return 0, ErrFull.New().Because(err)
	} else if err != nil {
		return 0, explain(err)
	}
	return ack.Sequence, nil
}

func (t *natsTopic) Last(ctx context.Context) ([]byte, error) {
	message, err := t.stream.GetLastMsgForSubject(ctx, t.name)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, explain(err)
	}
	return message.Data, nil
}

func (t *natsTopic) Trim(ctx context.Context, before uint64) error {
	if before <= 1 { // JetStream would take 0 for all
		return nil
	}
	return explain(t.stream.Purge(ctx, jetstream.WithPurgeSequence(before)))
}

func (t *natsTopic) Clear(ctx context.Context) error { return explain(t.stream.Purge(ctx)) }

func (t *natsTopic) Reader() Reader { return t }

func (t *natsTopic) Get(ctx context.Context, position uint64) ([]byte, error) {
	message, err := t.stream.GetMsg(ctx, position)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, fmt.Errorf("%w: %d of %s", ErrMissing, position, t.name)
	} else if err != nil {
		return nil, explain(err)
	}
	return message.Data, nil
}

func (t *natsTopic) Close() {}
