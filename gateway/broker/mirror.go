package broker

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// mirrors serve NATS topics where a node has several gateways. A topic then lies, encrypted, in the
// outside cluster. Each gateway's embedded outlet has a copy with the same sequence numbers, so a
// consumer can go on from where it was at any of them.
type mirrors struct {
	dir    string
	cipher cipher.AEAD
	locks  sync.Map // a topic's name to the *sync.Mutex of whoever copies it
}

// Share prepares for other gateways beside this one. Call it before the broker is used.
func (b *Broker) Share() error {
	if b.Name != NATS {
		return nil
	}
	block, err := aes.NewCipher(b.key)
	if err != nil {
		return err
	}
	b.mirrors = &mirrors{dir: filepath.Join(b.dir, "outlet", "jetstream")}
	b.mirrors.cipher, err = cipher.NewGCMWithRandomNonce(block)
	b.Outlet = &Side{retention: Retention, start: func() (backend, error) {
		outside, err := b.dialNATS()
		return sealing{outside, b.mirrors.cipher}, err
	}}
	return err
}

type sealing struct {
	backend
	cipher cipher.AEAD
}

func (s sealing) open(ctx context.Context, name string, retention time.Duration) (Topic, error) {
	topic, err := s.backend.open(ctx, name, retention)
	if err != nil {
		return nil, err
	}
	return sealedTopic{topic.(*natsTopic), s.cipher}, nil
}

type sealedTopic struct {
	*natsTopic
	cipher cipher.AEAD
}

func (t sealedTopic) Append(ctx context.Context, message []byte) (uint64, error) {
	return t.natsTopic.Append(ctx, t.cipher.Seal(nil, nil, message, []byte(t.name)))
}

func (t sealedTopic) unseal(sealed []byte, err error) ([]byte, error) {
	if err != nil || sealed == nil {
		return nil, err
	}
	return t.cipher.Open(nil, nil, sealed, []byte(t.name))
}

func (t sealedTopic) Last(ctx context.Context) ([]byte, error) {
	return t.unseal(t.natsTopic.Last(ctx))
}

func (t sealedTopic) Get(ctx context.Context, position uint64) ([]byte, error) {
	return t.unseal(t.natsTopic.Get(ctx, position))
}

func (t sealedTopic) Reader() Reader { return t }

// Mirror brings this gateway's copies of some topics up to date, and deletes those of topics that are gone.
func (b *Broker) Mirror(ctx context.Context, names []string) (err error) {
	if b.mirrors == nil {
		return nil
	}
	accounts, _ := os.ReadDir(b.mirrors.dir) // absent until there is a copy
	for _, account := range accounts {
		_, absent := os.Stat(filepath.Join(b.mirrors.dir, account.Name(), "streams", account.Name()))
		if absent == nil && !slices.Contains(names, account.Name()) {
			names = append(names, account.Name())
		}
	}
	for _, name := range names {
		err = errors.Join(err, b.Refresh(ctx, name, copiedAtOnce))
	}
	return err
}

// copiedAtOnce keeps a large delivery from holding up the other topics for long.
const copiedAtOnce = 200

// Refresh drops from this gateway's copy of a topic what the topic no longer has, and adds up to
// so many of the messages that it lacks.
func (b *Broker) Refresh(ctx context.Context, name string, most uint64) error {
	if b.mirrors == nil {
		return nil
	}
	kept, _ := b.mirrors.locks.LoadOrStore(name, new(sync.Mutex))
	lock, _ := kept.(*sync.Mutex)
	lock.Lock()
	defer lock.Unlock()
	var source sealedTopic
	err := b.Outlet.use(ctx, func(_ context.Context, running backend) error {
		source = sealedTopic{&natsTopic{js: running.(sealing).backend.(*natsClient).js, name: name}, b.mirrors.cipher}
		return nil
	})
	if err != nil {
		return err
	}
	// A copy never makes its topic, which another gateway may just have deleted.
	if source.stream, err = source.js.Stream(ctx, name); errors.Is(err, jetstream.ErrStreamNotFound) {
		return b.embedded.Remove(ctx, name)
	} else if err != nil {
		return explain(err)
	}
	return explain(b.copyTopic(ctx, source, most))
}

func (b *Broker) copyTopic(ctx context.Context, source sealedTopic, most uint64) error {
	want := source.stream.CachedInfo()
	local, have, err := b.openCopy(ctx, source.name, want)
	if err != nil {
		return err
	}
	first := max(want.State.FirstSeq, 1)
	if have.FirstSeq < first {
		// Past its end, this also moves the copy's next number.
		if err := local.Trim(ctx, first); err != nil {
			return err
		}
	}
	from := max(have.LastSeq+1, first)
	for next := from; next <= want.State.LastSeq && next < from+most; next++ {
		message, err := source.Get(ctx, next)
		if errors.Is(err, ErrMissing) { // emptied meanwhile
			return nil
		} else if err != nil {
			return err
		}
		if _, err := local.js.Publish(ctx, local.name, message, jetstream.WithExpectLastSequence(next-1)); err != nil {
			return err
		}
	}
	return nil
}

// openCopy starts afresh if what this gateway has is from an earlier topic of the same name.
func (b *Broker) openCopy(ctx context.Context, name string, of *jetstream.StreamInfo) (*natsTopic, jetstream.StreamState, error) {
	for origin := of.Config.Description; ; {
		topic, err := b.embedded.Topic(ctx, name)
		if err != nil {
			return nil, jetstream.StreamState{}, err
		}
		local := topic.(*natsTopic)
		info, err := local.stream.Info(ctx)
		switch {
		case err != nil:
			return nil, jetstream.StreamState{}, err
		case info.Config.Description == origin:
			return local, info.State, nil
		case info.State.LastSeq == 0:
			info.Config.Description = origin
			_, err = local.js.UpdateStream(ctx, info.Config)
			return local, info.State, err
		}
		if err := b.embedded.Remove(ctx, name); err != nil {
			return nil, jetstream.StreamState{}, err
		}
	}
}
