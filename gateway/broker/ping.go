package broker

import (
	"context"
	"errors"
)

// Ping reports whether the queue answers. It connects to an outside broker, but does not start an
// embedded one that nothing has needed yet.
func (b *Broker) Ping(ctx context.Context) error {
	return errors.Join(b.Intake.ping(ctx, b.config.URL != ""), b.Outlet.ping(ctx, false))
}

func (s *Side) ping(ctx context.Context, start bool) error {
	s.mu.Lock()
	used := s.topics != nil
	s.mu.Unlock()
	if !used && !start {
		return nil
	}
	var running backend
	if err := s.use(ctx, func(_ context.Context, started backend) error { running = started; return nil }); err != nil {
		return err
	}
	return running.ping(ctx)
}

// ping asks JetStream itself, which a server that takes connections may have lost.
func (c *natsClient) ping(ctx context.Context) error {
	_, err := c.js.AccountInfo(ctx)
	return err
}

func (c *kafkaClient) ping(ctx context.Context) error { return c.Ping(ctx) }

func (o *outlet) ping(context.Context) error { return o.check() }

func (i *intake) ping(context.Context) error { return i.check() }

// Encrypted reports whether consumers read their topics over TLS. Without it the broker is on loopback.
func (b *Broker) Encrypted() bool {
	if b.Kind == Kafka {
		return b.trust != nil
	}
	return b.config.TLS != nil
}
