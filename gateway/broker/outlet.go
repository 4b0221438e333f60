package broker

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/hex"
	"log/slog"
	"net"
	"net/netip"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/catalogchain/catalogchain/gateway/wait"
)

const (
	recheckEvery = time.Second
	// Bounds on what the readers of one topic may ask of the server.
	maxConsumers     = 64
	maxSubscriptions = 1000
	maxConnections   = 64
)

// Door decides who may read from the embedded outlet. It returns the one topic that a secret opens,
// and a check that is repeated for as long as the connection lasts.
type Door func(ctx context.Context, secret string, from netip.Addr) (topic string, recheck func(context.Context) error, err error)

// Guard sets the outlet's door, before the outlet is used.
func (b *Broker) Guard(door Door) { b.door = door }

// Address is where consumers reach the outlet, and whether they do so over TLS.
func (b *Broker) Address(ctx context.Context) (hosts []string, encrypted bool, err error) {
	if b.Kind == Kafka {
		return b.hosts, b.trust != nil, nil
	}
	err = b.embedded.use(ctx, func(_ context.Context, running backend) error {
		o, _ := running.(*outlet)
		host, port, err := net.SplitHostPort(o.server.Addr().String())
		hosts = []string{net.JoinHostPort(cmp.Or(b.config.Host, host), port)}
		return err
	})
	return hosts, b.config.TLS != nil, err
}

// outlet is an embedded server that consumers connect to. Each topic has a NATS account of its own,
// so that no subject, wildcard or reply address can lead from one to another.
type outlet struct {
	*hosted
	door   Door
	secret string // of the node's own connections
	// writers is used under the Side's lock.
	writers map[string]*natsClient

	mu      sync.Mutex
	readers map[uint64]func(context.Context) error // the recheck of each connection
	stop    func()
}

func (b *Broker) startOutlet(dir string, key []byte, log *slog.Logger) (backend, error) {
	host, portText, _ := net.SplitHostPort(b.config.Listen) // New has checked it
	port, err := strconv.Atoi(portText)
	if err != nil {
		return nil, err
	}
	o := &outlet{door: b.door, secret: rand.Text(), writers: map[string]*natsClient{}, readers: map[uint64]func(context.Context) error{}}
	// Check waits for the server, which may take a connection before it is returned.
	o.mu.Lock()
	defer o.mu.Unlock()
	o.hosted, err = startServer(dir, &server.Options{
		Host: host, Port: cmp.Or(port, server.RANDOM_PORT), TLSConfig: b.config.TLS.Clone(), TLSTimeout: 10, AuthTimeout: 20,
		CustomClientAuthentication: o, MaxSubs: maxSubscriptions, JetStreamKey: hex.EncodeToString(key), JetStreamCipher: server.AES,
	}, log)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	watching.Go(func() { o.watch(ctx) })
	o.stop = func() {
		cancel()
		watching.Wait()
	}
	return o, nil
}

// Check is the server's question about each new connection.
func (o *outlet) Check(c server.ClientAuthentication) bool {
	given := c.GetOpts()
	user := &server.User{Username: given.Username}
	var recheck func(context.Context) error
	if subtle.ConstantTimeCompare([]byte(given.Password), []byte(o.secret)) != 1 {
		from, err := netip.ParseAddrPort(c.RemoteAddress().String())
		if err != nil || o.door == nil {
			return false
		}
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		if user.Username, recheck, err = o.door(ctx, cmp.Or(given.Password, given.Token), from.Addr().Unmap()); err != nil {
			return false
		}
		user.Permissions = readOnly(user.Username)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.hosted == nil {
		return false
	}
	var err error
	if user.Account, err = o.server.LookupAccount(user.Username); err != nil {
		return false
	}
	if recheck != nil {
		if user.Account.NumLocalConnections() > maxConnections {
			return false
		}
		o.readers[c.GetID()] = recheck
	}
	c.RegisterUser(user)
	return true
}

// readOnly lets a client look at its stream and keep consumers on it.
func readOnly(topic string) *server.Permissions {
	return &server.Permissions{Publish: &server.SubjectPermission{Allow: []string{
		"$JS.API.INFO", "$JS.API.STREAM.NAMES", "$JS.API.STREAM.LIST", "$JS.API.STREAM.INFO.*", "$JS.API.STREAM.MSG.GET." + topic,
		"$JS.API.DIRECT.GET." + topic, "$JS.API.DIRECT.GET." + topic + ".>", "$JS.API.CONSUMER.>", "$JS.ACK.>", "$JS.FC.>",
	}}}
}

// watch closes each connection that would no longer be let in. The checks run side by side, so that
// a slow one holds up no other.
func (o *outlet) watch(ctx context.Context) {
	for range wait.Ticks(ctx, recheckEvery) {
		round, cancel := context.WithTimeout(ctx, 3*recheckEvery)
		var checks sync.WaitGroup
		o.mu.Lock()
		for id, recheck := range o.readers {
			if o.server.GetClient(id) == nil {
				delete(o.readers, id)
				continue
			}
			checks.Go(func() {
				if recheck(round) != nil {
					_ = o.server.DisconnectClientByID(id) // it may have left
				}
			})
		}
		o.mu.Unlock()
		checks.Wait()
		cancel()
	}
}

// writer returns the node's connection to a topic's account, whose stream it recovers from disk.
func (o *outlet) writer(name string) (client *natsClient, err error) {
	if client := o.writers[name]; client != nil {
		return client, nil
	}
	if account, _ := o.server.LookupOrRegisterAccount(name); !account.JetStreamEnabled() {
		limits := server.JetStreamAccountLimits{
			MaxMemory: -1, MaxStore: -1, MaxStreams: 1, MaxConsumers: maxConsumers, MaxAckPending: -1, MemoryMaxStreamBytes: -1, StoreMaxStreamBytes: -1,
		}
		if err := account.EnableJetStream(map[string]server.JetStreamAccountLimits{"": limits}, nil); err != nil {
			return nil, err
		}
	}
	if client, err = connect("", nats.InProcessServer(o.server), nats.UserInfo(name, o.secret)); err == nil {
		o.writers[name], client.host = client, o.hosted
	}
	return client, err
}

func (o *outlet) open(ctx context.Context, name string, retention time.Duration) (Topic, error) {
	client, err := o.writer(name)
	if err != nil {
		return nil, err
	}
	return client.open(ctx, name, retention)
}

func (o *outlet) remove(ctx context.Context, name string) error {
	client, err := o.writer(name)
	if err != nil {
		return err
	}
	defer client.close()
	delete(o.writers, name)
	return client.remove(ctx, name)
}

func (o *outlet) close() {
	o.stop()
	for _, client := range o.writers {
		client.close()
	}
	stopServer(o.server)
}
