// Package broker is the node's message queue: NATS JetStream inside the process, an outside NATS
// cluster, or Kafka.
//
// It has two sides. The intake keeps pushes until they are in the lake, and only the node reaches
// it. The outlet has the topics that consumers read. Neither starts before it is first used.
package broker

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/catalogchain/catalogchain/proto/fault"
)

// The kinds of broker.
const (
	NATS  = "nats"
	Kafka = "kafka"
)

const (
	// MaxMessage is the most bytes in one message; both kinds of broker take a megabyte by default.
	MaxMessage = 900 << 10
	// Retention is how long the outlet keeps a message.
	Retention = 30 * 24 * time.Hour

	patience = 30 * time.Second
	replicas = 3
)

// Faults of the broker. Their causes go to the log.
var (
	ErrUnavailable = fault.Define(fault.Unavailable, "queue.unavailable",
		"the message queue is out of reach; repeat the request with the same idempotency key", "消息队列暂不可用；请使用相同的幂等键重试")
	ErrFull = fault.Define(fault.Overloaded, "queue.full",
		"the message queue has no room; try again later", "消息队列空间不足，请稍后重试")
)

// ErrMissing says that a topic no longer has a message that it acknowledged.
var ErrMissing = errors.New("the broker has lost an acknowledged message")

// Topic is one ordered series of messages. It is safe for concurrent use.
type Topic interface {
	// Append returns once the message is on disk. Positions grow, but may have gaps. After an error
	// the message may be there all the same.
	Append(ctx context.Context, message []byte) (position uint64, err error)
	// Last returns the latest message, or nil.
	Last(ctx context.Context) ([]byte, error)
	// Trim drops the messages before a position.
	Trim(ctx context.Context, before uint64) error
	// Clear drops them all.
	Clear(ctx context.Context) error
	// Reader returns a reader for one goroutine, which closes it.
	Reader() Reader
}

// Reader fetches messages, most cheaply in the order of their positions.
type Reader interface {
	Get(ctx context.Context, position uint64) ([]byte, error)
	Close()
}

// backend is one running or connected broker.
type backend interface {
	// open makes the topic if it is new. Without a retention its messages stay until they are trimmed.
	open(ctx context.Context, name string, retention time.Duration) (Topic, error)
	remove(ctx context.Context, name string) error
	ping(ctx context.Context) error
	close()
}

// Config chooses the broker. The zero value is the embedded one, with its outlet on a free loopback port.
type Config struct {
	// URL names outside brokers, as in nats://a:4222,b:4222 or kafka://a:9093.
	URL            string
	User, Password string
	CAFile         string
	// Listen is the host:port of the embedded outlet, and Host the name by which consumers reach it.
	Listen, Host string
	// TLS has the outlet's certificate. Only a loopback address may go without.
	TLS *tls.Config
}

// Broker is the node's message queue.
type Broker struct {
	Intake, Outlet *Side
	// Kind is what consumers speak. They read an outside NATS cluster's data from the node itself,
	// which alone can check their credentials.
	Kind string
	// Name tells the intake's kinds apart: embedded, nats or kafka.
	Name string

	config Config
	hosts  []string
	trust  *tls.Config // of the outside brokers; nil for none
	door   Door
	dir    string
	key    []byte
	// embedded is the server that consumers connect to. It is the Outlet, unless it has mirrors.
	embedded *Side
	mirrors  *mirrors
}

// New checks the settings, and connects to nothing. The key encrypts the embedded outlet's files.
func New(config Config, dir string, key []byte, log *slog.Logger) (*Broker, error) {
	config.Listen = cmp.Or(config.Listen, "127.0.0.1:0")
	b := &Broker{Kind: NATS, Name: "embedded", config: config, dir: dir, key: key}
	if _, _, err := net.SplitHostPort(config.Listen); err != nil || config.TLS == nil && !loopback(config.Listen) {
		return nil, fmt.Errorf("the queue's address %q must be host:port, and without TLS a loopback address", config.Listen)
	}
	b.Intake = &Side{start: func() (backend, error) { return startIntake(filepath.Join(dir, "intake"), log) }}
	b.Outlet = &Side{retention: Retention, start: func() (backend, error) { return b.startOutlet(filepath.Join(dir, "outlet"), key, log) }}
	if b.embedded = b.Outlet; config.URL == "" {
		return b, nil
	}
	kind, hosts, _ := strings.Cut(config.URL, "://")
	b.Name, b.hosts = kind, strings.Split(strings.TrimSuffix(hosts, "/"), ",")
	malformed := func(host string) bool {
		_, _, err := net.SplitHostPort(host)
		return err != nil || strings.ContainsAny(host, "@/")
	}
	switch {
	case kind != NATS && kind != Kafka || slices.ContainsFunc(b.hosts, malformed):
		return nil, errors.New("the queue must be given as nats://host:port or kafka://host:port, with further hosts after commas and no password")
	case kind == NATS:
		b.Intake.start = b.dialNATS
	default:
		b.Kind, b.Intake.start, b.Outlet.start = Kafka, b.dialKafka, b.dialKafka
	}
	return b, b.loadTrust()
}

func loopback(address string) bool {
	host, _, _ := net.SplitHostPort(address) // the caller has checked it
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}

// loadTrust asks for TLS, unless the brokers are on this machine and no authority is named.
func (b *Broker) loadTrust() error {
	if b.config.CAFile == "" {
		if slices.ContainsFunc(b.hosts, func(host string) bool { return !loopback(host) }) {
			b.trust = &tls.Config{MinVersion: tls.VersionTLS12}
		}
		return nil
	}
	certificates, err := os.ReadFile(b.config.CAFile)
	if err != nil {
		return fmt.Errorf("the queue's authority: %w", err)
	}
	b.trust = &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: x509.NewCertPool()}
	if !b.trust.RootCAs.AppendCertsFromPEM(certificates) {
		return fmt.Errorf("the queue's authority %s holds no PEM certificate", b.config.CAFile)
	}
	return nil
}

// Close stops both sides for good.
func (b *Broker) Close() error {
	b.Intake.close()
	b.Outlet.close()
	b.embedded.close()
	return nil
}

// Side is the intake or the outlet.
type Side struct {
	start     func() (backend, error)
	retention time.Duration

	mu      sync.Mutex
	running backend
	topics  map[string]Topic
}

// use starts the side if need be, and calls work while no other call does.
func (s *Side) use(ctx context.Context, work func(context.Context, backend) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.revive(); s.running == nil {
		started, err := s.start()
		if err != nil {
			return explain(err)
		}
		s.running, s.topics = started, map[string]Topic{}
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return explain(work(ctx, s.running))
}

// Topic returns a topic, which it makes if it is new.
func (s *Side) Topic(ctx context.Context, name string) (topic Topic, err error) {
	err = s.use(ctx, func(ctx context.Context, b backend) (err error) {
		if topic = s.topics[name]; topic == nil {
			if topic, err = b.open(ctx, name, s.retention); err == nil {
				s.topics[name] = topic
			}
		}
		return err
	})
	return topic, err
}

// Remove deletes a topic with its messages, if it is there.
func (s *Side) Remove(ctx context.Context, name string) error {
	return s.use(ctx, func(ctx context.Context, b backend) error {
		delete(s.topics, name)
		return b.remove(ctx, name)
	})
}

func (s *Side) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running != nil {
		s.running.close()
	}
	s.running, s.start = nil, func() (backend, error) { return nil, errors.New("the node is stopping") }
}

func explain(err error) error {
	if _, known := errors.AsType[*fault.Error](err); err == nil || known || errors.Is(err, ErrMissing) {
		return err
	}
	return ErrUnavailable.New().Because(err)
}
