package cascade

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/gateway/wait"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// waitOut is how often a flow tries a node that is down.
const waitOut = 2 * time.Second

// flows are the standing grants whose copies are being brought up to date just now.
type flows struct {
	running sync.WaitGroup
	mu      sync.Mutex
	again   map[string]bool // by grant: whether something has changed since its work began
}

// follow runs soon after an entry's data or grants change, and each minute for all entries.
func (s *Service) follow(ctx context.Context, entry string) error {
	err := s.startBackflows(ctx, entry)
	grants, listErr := store.All(ctx, s.platform.DB, store.Value[string], "SELECT grant_id FROM flows WHERE running AND $1 IN ('', entry)", entry)
	for _, grant := range grants {
		s.advance(ctx, grant)
	}
	return errors.Join(err, listErr, s.sweep(ctx, entry))
}

// startBackflows makes a grant for a returned entry a standing one, unless someone has stopped it.
func (s *Service) startBackflows(ctx context.Context, entry string) error {
	marks, err := s.platform.Index.All(ledgerpb.BackflowKey(entry))
	for _, mark := range marks {
		b := mark.GetBackflow()
		if b.Item == "" {
			continue
		}
		err = errors.Join(err, s.platform.Index.Since(index.GrantsOf(b.Entry), 0, func(item index.Item) error {
			g := item.GetGrant()
			if rules.GrantState(g, time.Now().UnixMilli()) != rules.GrantActive || !s.flowsHere(g) {
				return nil
			}
			_, err := s.platform.DB.ExecContext(ctx, "INSERT INTO flows (grant_id, entry, running) VALUES ($1, $2, TRUE) ON CONFLICT DO NOTHING", g.Id, g.Entry)
			return err
		}))
	}
	return err
}

// flowsHere reports whether a grant's data comes to this node's lake from another's.
func (s *Service) flowsHere(g *ledgerpb.Grant) bool {
	return g.Amendment == nil && rules.Copied(g.Mode) && s.nodeOf(g.Consumer) == s.platform.NodeID && s.nodeOf(g.Provider) != s.platform.NodeID
}

// advance gives each flow a goroutine while it has work, so a node that is down holds up no other's.
func (s *Service) advance(ctx context.Context, grant string) {
	f := &s.flows
	f.mu.Lock()
	defer f.mu.Unlock()
	_, working := f.again[grant]
	if f.again[grant] = true; working {
		return
	}
	f.running.Go(func() {
		for f.next(grant) {
			for s.catchUp(ctx, grant) && wait.For(ctx, waitOut) { //nolint:revive // the condition does the work
			}
		}
	})
}

func (f *flows) next(grant string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.again[grant] {
		delete(f.again, grant)
		return false
	}
	f.again[grant] = false
	return true
}

// catchUp notes how it went, and reports whether to try again shortly.
func (s *Service) catchUp(ctx context.Context, grant string) (again bool) {
	permit, err := s.permit(ctx, grant)
	if err == nil {
		watched, stop := s.sharing.Watch(ctx, permit)
		_, err = s.refresh(watched, permit)
		err = sharing.CauseOf(watched, err)
		stop()
	}
	var problem *fault.Error
	if err != nil {
		if problem = fault.From(err); problem.Kind == fault.Internal && ctx.Err() == nil {
			s.platform.Log.WarnContext(ctx, "bringing another node's data up to date", "grant", grant, "error", err)
		}
	}
	encoded, _ := json.Marshal(problem) // text and numbers always encode
	running, noteErr := store.Value[bool](s.platform.DB.QueryRowContext(ctx, "UPDATE flows SET problem = $2 WHERE grant_id = $1 RETURNING running", grant, string(encoded)))
	return err != nil && passing(err) && noteErr == nil && running
}

// sweep deletes the copy and the flow of a grant that has ended, and an extract that has arrived. Each
// grant costs a read of the ledger, so only those of an entry are looked at, or with "" all.
func (s *Service) sweep(ctx context.Context, entry string) error {
	grants, err := store.All(ctx, s.platform.DB, store.Value[string], "SELECT grant_id FROM transfer_folders UNION SELECT grant_id FROM flows")
	for _, grant := range grants {
		if entry != "" && s.entryOf(grant) != entry {
			continue
		}
		spent, spentErr := s.spent(ctx, grant)
		if spent {
			spentErr = s.drop(ctx, grant)
		}
		err = errors.Join(err, spentErr)
	}
	return err
}

func (s *Service) spent(ctx context.Context, grant string) (bool, error) {
	item, err := s.platform.Index.Get(ledgerpb.GrantKey(grant))
	if err != nil || !item.Found() {
		return false, err
	} else if !rules.GrantOpen(item.GetGrant(), time.Now().UnixMilli()) {
		return true, nil
	}
	last, err := s.lastTransfer(ctx, grant)
	return last.GetSender() == s.platform.NodeID && last.ReceivedAt != 0, err
}

// drop leaves a folder that is in use to the next sweep.
func (s *Service) drop(ctx context.Context, grant string) error {
	brief, cancel := context.WithTimeout(ctx, waitOut) // work on a grant that has ended stops sooner
	defer cancel()
	_, done, busy := s.takeTurn(brief, grant)
	if busy != nil {
		return ctx.Err()
	}
	defer done()
	if spent, err := s.spent(ctx, grant); !spent {
		return err
	}
	_, err := s.platform.DB.ExecContext(ctx, "DELETE FROM flows WHERE grant_id = $1", grant)
	return cmp.Or(err, s.dropFolder(ctx, grant))
}
