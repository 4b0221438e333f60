package sharing

import (
	"context"
	"time"

	"github.com/riverqueue/river"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

type sweepArgs struct{}

func (sweepArgs) Kind() string { return "delivery.sweep" }

func (s *Service) sweepJob(ctx context.Context, _ *river.Job[sweepArgs]) error {
	return s.sweep(ctx, "")
}

// sweep deletes, among the requests of a grant or of all, those that have expired, whose grant has
// ended, or that newer ones have displaced.
func (s *Service) sweep(ctx context.Context, grant string) error {
	requests, err := store.All(ctx, s.platform.DB, scanRequest,
		selectRequests+"WHERE state IN ($1, $2, $3) AND $4 IN ('', grant_id) ORDER BY created_at DESC, id DESC", Preparing, Ready, Failed, grant)
	if err != nil {
		return err
	}
	now, newer := time.Now().UnixMilli(), map[[2]string]int{}
	for _, r := range requests {
		grant, err := s.platform.Index.Get(ledgerpb.GrantKey(r.grant))
		if err != nil {
			return err
		}
		alike := [2]string{r.grant, r.state}
		newer[alike]++
		keep := now < r.created+KeepFor.Milliseconds() || r.state == Preparing && r.subscription != ""
		if r.state != Preparing { // its job may still be writing, and will settle it
			keep = keep && newer[alike] <= MaxKept && r.state != Expired && (r.state == Failed || grant.GetGrant().GetState() == rules.GrantActive)
		}
		if keep {
			continue
		}
		if err := s.forget(ctx, r.id); err != nil {
			return err
		}
	}
	return nil
}

// forget deletes a request. Its file goes first, so none is left without a row.
func (s *Service) forget(ctx context.Context, id string) error {
	if err := s.platform.Lake.RemoveBlob(ctx, BlobName(id)); err != nil {
		return err
	}
	_, err := s.platform.DB.ExecContext(ctx, "DELETE FROM delivery_requests WHERE id = $1", id)
	return err
}
