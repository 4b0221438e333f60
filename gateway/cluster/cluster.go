// Package cluster lets the gateways of one node take turns, and tell each other of changes.
//
// A node on SQLite has one gateway, and all of this happens in memory. On PostgreSQL each gateway
// keeps a session, and its leases are that session's advisory locks: the server frees them the
// moment the process dies, or once it has been silent for sessionTimeout.
package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"log/slog"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/catalogchain/catalogchain/gateway/store"
)

// Profile is how a gateway takes part.
type Profile struct {
	// Name tells people which machine it is. It is the host's name unless given.
	Name string
	// NoWork leaves jobs and schedules to the other gateways.
	NoWork bool
	// Setup is what gateways must have alike to run together. One without any must be alone.
	Setup string
}

// Member is a live gateway.
type Member struct {
	ID      string    `json:"id" doc:"New at each start"`
	Name    string    `json:"name"`
	Works   bool      `json:"works" doc:"Whether it runs jobs and schedules, besides answering requests"`
	Started time.Time `json:"started"`
	Self    bool      `json:"self" doc:"Whether it gave this answer"`
}

// Cluster is one gateway's place among those of its node.
type Cluster struct {
	db       *sql.DB
	log      *slog.Logger
	self     Member
	setup    string
	shared   bool
	progress *progress
	session  atomic.Pointer[session]
	stop     context.CancelFunc
	running  sync.WaitGroup

	mu        sync.Mutex
	turns     map[string]*turn
	listeners map[string][]func(detail string)
}

// Join makes this process one of the gateways that share db. The caller calls Leave.
func Join(ctx context.Context, db *sql.DB, profile Profile, log *slog.Logger) (*Cluster, error) {
	host, _ := os.Hostname() // only a label
	c := &Cluster{
		db: db, log: log, setup: profile.Setup, shared: store.IsPostgreSQL(db), stop: func() {}, turns: map[string]*turn{}, listeners: map[string][]func(string){},
		self: Member{strings.ToLower(rand.Text()[:12]), cmp.Or(profile.Name, host), !profile.NoWork, time.Now(), true},
	}
	if !c.shared {
		return c, nil
	}
	config, err := store.Connection(ctx, db)
	if err != nil {
		return nil, err
	}
	if err := c.connect(ctx, config); err != nil {
		return nil, err
	}
	ctx, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	c.running.Go(func() { c.stay(ctx, config) })
	if err := c.checkCompany(ctx); err != nil {
		return nil, errors.Join(err, c.Leave())
	}
	return c, nil
}

// Leave gives up every lease.
func (c *Cluster) Leave() error {
	c.stop()
	c.running.Wait()
	return nil
}

// ID names this run of this gateway.
func (c *Cluster) ID() string { return c.self.ID }

// Name is what people call this gateway. It stays the same over restarts.
func (c *Cluster) Name() string { return c.self.Name }

// Shared reports whether the node may have other gateways.
func (c *Cluster) Shared() bool { return c.shared }

// Works reports whether this gateway runs jobs and schedules.
func (c *Cluster) Works() bool { return c.self.Works }

// Check fails while this gateway is cut off from the others.
func (c *Cluster) Check(context.Context) error {
	if !c.shared {
		return nil
	}
	return context.Cause(c.session.Load().alive)
}

// alive is true of a row of gateways whose session lasts. Only the session's own lock stands in the way of a shared one.
const alive = "NOT pg_try_advisory_xact_lock_shared(session)"

// Gone returns a condition for PostgreSQL: that the gateway whose ID an expression gives is not alive.
func Gone(id string) string {
	return "NOT EXISTS (SELECT FROM gateways WHERE gateways.id = " + id + " AND " + alive + ")"
}

// Members lists the live gateways, the oldest first.
func (c *Cluster) Members(ctx context.Context) ([]Member, error) {
	if !c.shared {
		return []Member{c.self}, nil
	}
	return store.All(ctx, c.db, func(row store.Row) (m Member, err error) {
		var started int64
		err = row.Scan(&m.ID, &m.Name, &m.Works, &started)
		m.Started, m.Self = time.UnixMilli(started), m.ID == c.self.ID
		return m, err
	}, "SELECT id, name, works, started_at FROM gateways WHERE "+alive+" ORDER BY started_at, id")
}
