package sandbox

import (
	"context"
	"errors"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func (s *Service) tidySoon() {
	select {
	case s.untidy <- struct{}{}:
	default:
	}
}

// keepTidy does the slow work that the guard must not wait for.
func (s *Service) keepTidy(ctx context.Context) {
	for tick := time.Tick(time.Minute); ctx.Err() == nil; {
		boxes, err := store.All(ctx, s.platform.DB, scanBox, selectBoxes)
		for _, b := range boxes {
			err = errors.Join(err, s.tidy(ctx, b))
		}
		if err := errors.Join(err, s.sweepFiles(ctx)); err != nil && ctx.Err() == nil {
			s.platform.Log.Warn("tidying sandboxes", "error", err)
		}
		select {
		case <-tick:
		case <-s.untidy:
		case <-ctx.Done():
		}
	}
}

// tidy deletes a sandbox that is over, and has one loaded that is not as its grant says. No block
// announces the latter after a crash in Open, or when only the norms have changed.
func (s *Service) tidy(ctx context.Context, b box) error {
	over, err := s.over(ctx, b.grant)
	if err != nil {
		return err
	}
	permit, refusal := s.standing(ctx, b)
	if b.stage != Dropping && ErrDropping.Is(refusal) { // only the ledger itself is good enough for a deletion
		if permit, refusal = s.fresh(ctx, b.grant); refusal == nil {
			refusal = s.checkReady(b, permit)
		}
	}
	if over || b.stage == Dropping || ErrDropping.Is(refusal) {
		return s.drop(ctx, b.grant)
	}
	if err := s.applyErasures(ctx, b); err != nil || !ErrLoading.Is(refusal) {
		return err
	}
	feed, err := s.sharing.Feeding(ctx, b.grant)
	if err != nil || feed.State == sharing.Running && (feed.Problem != nil || b.stage == Loading) {
		return err
	}
	return s.sharing.Feed(ctx, permit)
}

func (s *Service) fresh(ctx context.Context, grant string) (*sharing.Permit, error) {
	return s.sharing.Permit(ctx, sharing.Use{Grant: grant, Who: access.Node})
}

// over reports whether a grant has ended for good. The index alone is not enough for a deletion,
// since one that is behind may lack a renewal.
func (s *Service) over(ctx context.Context, grant string) (bool, error) {
	ended := func(g *ledgerpb.Grant) bool { return g != nil && !rules.GrantOpen(g, time.Now().UnixMilli()) }
	if item, err := s.platform.Index.Get(ledgerpb.GrantKey(grant)); err != nil || !ended(item.GetGrant()) {
		return false, err
	}
	records, err := s.platform.Ledger.Read(ctx, ledgerpb.GrantKey(grant))
	return err == nil && ended(records[0].GetGrant()), err
}

// drop deletes a sandbox's database and roles. Its row goes last, so a crash leaves the work to be done again.
func (s *Service) drop(ctx context.Context, grant string) error {
	return s.locked(ctx, grant, func(ctx context.Context, b box) error {
		if b.stage == None {
			return nil
		}
		if err := s.advance(ctx, b, Dropping, b.scope); err != nil {
			return err
		} else if err := s.sharing.StopFeeding(ctx, grant); err != nil {
			return err
		} else if err := s.exec(ctx, b.environment, "", dropDatabase(b), "DROP ROLE IF EXISTS "+b.reader()+", "+b.name); err != nil {
			return err
		}
		_, err := s.platform.DB.ExecContext(ctx, "UPDATE sandbox_sessions SET ended_at = $2 WHERE grant_id = $1 AND ended_at = 0", grant, time.Now().UnixMilli())
		if err == nil {
			_, err = s.platform.DB.ExecContext(ctx, "DELETE FROM sandboxes WHERE grant_id = $1", grant)
		}
		return err
	})
}
