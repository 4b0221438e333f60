// Package health tries each part that a gateway depends on.
package health

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"
)

// Part is how one part fared when it was last tried.
type Part struct {
	Name    string    `json:"name"`
	Up      bool      `json:"up"`
	Since   time.Time `json:"since" doc:"When it was first found as it is now"`
	Problem string    `json:"problem,omitempty" doc:"For the system administrator"`
}

// Checker tries the parts side by side. However often it is asked, each has one try under way at most.
type Checker struct {
	// Fresh is how long a result stands, and Patience how long a part may take to answer.
	Fresh, Patience time.Duration
	// MinFree is the free disk space, in bytes, below which the disk counts as down.
	MinFree uint64

	dir    string
	log    *slog.Logger
	probes []*probe
}

type probe struct {
	try func(context.Context) error

	mu      sync.Mutex
	part    Part
	triedAt time.Time
	trying  chan struct{} // closed when the try under way ends; nil without one
}

// Add adds a part, before the checker is used.
func (c *Checker) Add(name string, try func(context.Context) error) {
	c.probes = append(c.probes, &probe{try: try, part: Part{Name: name, Up: true, Since: time.Now().UTC()}})
}

// Parts returns each part's state.
func (c *Checker) Parts() []Part {
	parts := make([]Part, len(c.probes))
	var asking sync.WaitGroup
	for i, p := range c.probes {
		asking.Go(func() { parts[i] = c.ask(p) })
	}
	asking.Wait()
	return parts
}

// Down names the parts that are down.
func (c *Checker) Down() (names []string) {
	for _, part := range c.Parts() {
		if !part.Up {
			names = append(names, part.Name)
		}
	}
	return names
}

// ask does not wait for a try that is past its time, as one on a dead disk may be for ever.
func (c *Checker) ask(p *probe) Part {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.trying == nil {
		if time.Since(p.triedAt) < c.Fresh {
			return p.part
		}
		p.triedAt, p.trying = time.Now(), make(chan struct{})
		go c.try(p, c.Patience)
	}
	trying, late := p.trying, time.After(c.Patience-time.Since(p.triedAt))
	p.mu.Unlock()
	select {
	case <-trying:
	case <-late:
	}
	if p.mu.Lock(); p.trying == trying {
		c.note(p, errors.New("no answer within "+c.Patience.String()))
	}
	return p.part
}

func (c *Checker) try(p *probe, patience time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	err := p.try(ctx)
	p.mu.Lock()
	defer p.mu.Unlock()
	c.note(p, err)
	close(p.trying)
	p.trying = nil
}

// note needs the probe's lock. Only changes are logged.
func (c *Checker) note(p *probe, err error) {
	if p.part.Problem = ""; err != nil {
		p.part.Problem = err.Error()
	}
	if p.part.Up == (err == nil) {
		return
	}
	if p.part.Up, p.part.Since = err == nil, time.Now().UTC(); p.part.Up {
		c.log.Info("a part of the node works again", "part", p.part.Name)
	} else {
		c.log.Warn("a part of the node is down", "part", p.part.Name, "error", err)
	}
}
