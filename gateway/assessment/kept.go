package assessment

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/catalogchain/catalogchain/gateway/index"
)

// keptPeriods is how many periods' counts stay in memory.
const keptPeriods = 8

// byAgency has the counts of each agency that the ledger names, before any merger.
type byAgency map[string]*counts

func (b byAgency) of(agency string) *counts {
	c := b[agency]
	if c == nil {
		c = new(counts)
		b[agency] = c
	}
	return c
}

// kept spares an assessment a pass over the index, until a block changes what that pass reads. Input is
// what else the counts depend on.
type kept[Input any] struct {
	same    func(a, b Input) bool
	changes atomic.Uint64

	mu      sync.Mutex
	changed uint64 // what changes was before any of the results was counted
	results map[span]result[Input]
}

type span struct{ first, last, today index.Day }

type result[Input any] struct {
	input  Input
	counts byAgency
}

func keep[Input any](x *index.Index, matters func(index.Change) bool, same func(a, b Input) bool) *kept[Input] {
	k := &kept[Input]{same: same, results: map[span]result[Input]{}}
	x.After(func(changes []index.Change, _ uint64) {
		if slices.ContainsFunc(changes, matters) {
			k.changes.Add(1)
		}
	})
	return k
}

// get returns counts that others share.
func (k *kept[Input]) get(p period, input Input, count func(byAgency) error) (byAgency, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if changes := k.changes.Load(); changes != k.changed {
		k.changed = changes
		clear(k.results)
	}
	key := span{p.first, p.last, index.DayOf(p.now)}
	if r, found := k.results[key]; found && k.same(r.input, input) {
		return r.counts, nil
	}
	counted := byAgency{}
	if err := count(counted); err != nil {
		return nil, err
	}
	if len(k.results) == keptPeriods {
		clear(k.results)
	}
	k.results[key] = result[Input]{input, counted}
	return counted, nil
}

func changesCourse(c index.Change) bool {
	return c.GetEntry().GetLive() != nil || c.GetResource() != nil || c.GetBatch() != nil
}

func changesAsk(c index.Change) bool {
	return c.GetGrant() != nil || c.GetDemand() != nil || c.GetObjection() != nil
}

func sameIdleDays(a, b map[string][]index.Day) bool { return maps.EqualFunc(a, b, slices.Equal) }
