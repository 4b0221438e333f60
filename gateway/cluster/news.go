package cluster

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

const channel = "catalogchain"

// Listen has heard called whenever another gateway tells of a topic, and after a time in which
// this one could not have heard. It must return at once.
func (c *Cluster) Listen(topic string, heard func()) { c.ListenFor(topic, func(string) { heard() }) }

// ListenFor is Listen with what TellOf said, which is empty when anything may have been missed.
func (c *Cluster) ListenFor(topic string, heard func(detail string)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.listeners[topic] = append(c.listeners[topic], heard)
}

// Tell lets the other gateways know, within moments, that something has changed. It comes after the
// commit, so a crash may lose it: whatever listeners keep must also expire.
func (c *Cluster) Tell(ctx context.Context, topic string) { c.TellOf(ctx, topic, "") }

// TellOf is Tell with a short detail, such as an id.
func (c *Cluster) TellOf(ctx context.Context, topic, detail string) {
	if !c.shared {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), answerTimeout)
	defer cancel()
	if _, err := c.db.ExecContext(ctx, "SELECT pg_notify($1, $2)", channel, c.self.ID+"\n"+topic+"\n"+detail); err != nil {
		c.log.Warn("telling the other gateways", "topic", topic, "error", err)
	}
}

func (c *Cluster) listen(s *session) error {
	for {
		waiting, cancel := context.WithTimeout(s.alive, sessionTimeout)
		told, err := s.news.WaitForNotification(waiting)
		cancel()
		if pgconn.Timeout(err) && s.alive.Err() == nil {
			// Silence may also mean that something on the way has dropped the connection.
			asking, cancel := context.WithTimeout(s.alive, answerTimeout)
			err = s.news.Ping(asking)
			cancel()
		}
		if err != nil {
			return err
		}
		if told != nil {
			if parts := strings.SplitN(told.Payload, "\n", 3); len(parts) == 3 && parts[0] != c.self.ID {
				c.hear(parts[1], parts[2])
			}
		}
	}
}

func (c *Cluster) hear(topic, detail string) {
	c.mu.Lock()
	listeners := c.listeners[topic]
	c.mu.Unlock()
	for _, heard := range listeners {
		heard(detail)
	}
}

func (c *Cluster) hearAll() {
	c.mu.Lock()
	topics := slices.Collect(maps.Keys(c.listeners))
	c.mu.Unlock()
	for _, topic := range topics {
		c.hear(topic, "")
	}
}
