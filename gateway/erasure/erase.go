package erasure

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// ErrUnnamed stops an erasure whose values the node has lost, as by a restore from before its request.
var ErrUnnamed = fault.Define(fault.Conflict, "erasure.values_lost",
	"this node no longer has the values that the request named; make the request again", "本节点已没有该申请所列的取值，请重新申请")

// advance takes one of this node's erasures as far as it can go, and notes why it can go no further.
func (s *Service) advance(ctx context.Context, e *ledgerpb.Erasure) error {
	var named subjects
	held, err := s.platform.Notes.Get(ctx, e.Subjects, &named)
	switch open := e.State == rules.ErasureRequested || e.State == rules.ErasureApproved; {
	case err != nil, !open && !held:
		return err
	case !held:
		return s.noteProblem(ctx, e.Id, ErrUnnamed.New())
	case e.State == rules.ErasureRequested:
		err = s.count(ctx, e, named)
	case e.State == rules.ErasureApproved:
		err = s.erase(ctx, e, named)
	default:
		err = s.close(ctx, e, named)
	}
	return cmp.Or(err, s.noteProblem(ctx, e.Id, err))
}

func (s *Service) noteProblem(ctx context.Context, id string, problem error) error {
	text := []byte("null")
	if problem != nil {
		text, _ = json.Marshal(fault.From(problem).Text) // text always encodes
	}
	_, err := s.platform.DB.ExecContext(ctx, "INSERT INTO erasures (id, problem) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET problem = $2 WHERE erasures.problem <> $2", id, string(text))
	return err
}

// search finds the subjects' rows in the batches after one, and gives the last that it looked at.
func (s *Service) search(ctx context.Context, code string, after uint64, set *lake.Subjects) (found map[uint64][]uint64, last uint64, err error) {
	resource, err := s.platform.Ledger.Read(ctx, ledgerpb.ResourceKey(code))
	if err != nil {
		return nil, 0, err
	}
	if last = resource[0].GetResource().GetLastBatch(); last <= after {
		return nil, after, nil
	}
	records, err := s.platform.Batches(ctx, code, after+1, last)
	if err == nil {
		records, err = s.withoutLost(ctx, records, resource[0].GetResource())
	}
	if err == nil {
		found, err = s.platform.Lake.Find(ctx, records, set)
	}
	return found, last, err
}

// withoutLost leaves out the batches that are gone, as after a restore, and that the provider has done
// without. They hold no row, and would otherwise stop every erasure from their entry.
func (s *Service) withoutLost(ctx context.Context, records []*ledgerpb.Batch, resource *ledgerpb.Resource) (kept []*ledgerpb.Batch, err error) {
	for _, record := range records {
		wanted := platform.InUse(record, resource)
		if !wanted {
			if wanted, err = s.platform.Lake.HoldsAny(ctx, record); err != nil {
				return nil, err
			}
		}
		if wanted {
			kept = append(kept, record)
		}
	}
	return kept, nil
}

// count lets the approver know what is at stake.
func (s *Service) count(ctx context.Context, e *ledgerpb.Erasure, named subjects) error {
	if p, err := s.progress(ctx, e.Id); err != nil || p.matches >= 0 {
		return err
	}
	set, _ := s.marks(e.Entry, named)
	found, _, err := s.search(ctx, e.Entry, 0, set)
	if err != nil {
		return err
	}
	matches := 0
	for _, positions := range found {
		matches += len(positions)
	}
	_, err = s.platform.DB.ExecContext(ctx, "INSERT INTO erasures (id, matches) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET matches = $2", e.Id, matches)
	return err
}

// erase first shuts the door and lets in whatever was already on its way, so that no row can arrive
// behind the search. Only a compaction can, which is why it searches until it finds none.
func (s *Service) erase(ctx context.Context, e *ledgerpb.Erasure, named subjects) error {
	set, marks := s.marks(e.Entry, named)
	if barred, err := s.collection.Barring(ctx, e.Entry, e.Id); err != nil {
		return err
	} else if !barred {
		if err := s.collection.Bar(ctx, e.Entry, e.Id, named.Item, marks); err != nil {
			return err
		}
	}
	settled, err := s.collection.Settle(ctx, e.Entry, e.Id)
	queued, queueErr := s.queue.Withhold(ctx, e.Entry, time.UnixMilli(e.ApprovedAt))
	if err := cmp.Or(err, queueErr); err != nil || !settled || queued > 0 {
		return cmp.Or[error](err, sharing.ErrEarlierWork.New())
	}
	for more := true; more; {
		if err := s.carryOut(ctx, e); err != nil {
			return err
		}
		if more, err = s.planFurther(ctx, e, set); err != nil {
			return err
		}
	}
	// Reports quote rows that no batch has, so they go even if nothing was found.
	if err := cmp.Or(s.collection.ForgetReports(ctx, e.Entry), s.purge(ctx, e.Entry)); err != nil {
		return err
	}
	if named.AllowLater {
		if err := s.collection.Bar(ctx, e.Entry, e.Id, "", nil); err != nil {
			return err
		}
	}
	return s.step(ctx, e.Id, rules.ErasureFinish)
}

// planFurther stores the positions to erase before any is, since the rows that lead to others go too.
func (s *Service) planFurther(ctx context.Context, e *ledgerpb.Erasure, set *lake.Subjects) (some bool, err error) {
	p, err := s.progress(ctx, e.Id)
	if err != nil {
		return false, err
	}
	found, last, err := s.search(ctx, e.Entry, p.planned, set)
	if err != nil {
		return false, err
	}
	return len(found) > 0, store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) error {
		for number, positions := range found {
			encoded, _ := json.Marshal(positions) // numbers always encode
			if _, err := tx.ExecContext(ctx, "INSERT INTO erasure_plans (erasure, batch, positions) VALUES ($1, $2, $3)", e.Id, number, string(encoded)); err != nil {
				return err
			}
		}
		_, err := tx.ExecContext(ctx, "INSERT INTO erasures (id, planned) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET planned = $2", e.Id, last)
		return err
	})
}

// carryOut erases what is planned and not on the ledger yet.
func (s *Service) carryOut(ctx context.Context, e *ledgerpb.Erasure) error {
	planned := map[uint64][]uint64{}
	_, err := store.All(ctx, s.platform.DB, func(row store.Row) (number uint64, err error) {
		var encoded []byte
		var positions []uint64
		if err = row.Scan(&number, &encoded); err == nil {
			err = json.Unmarshal(encoded, &positions)
		}
		planned[number] = positions
		return number, err
	}, "SELECT batch, positions FROM erasure_plans WHERE erasure = $1", e.Id)
	if err != nil || len(planned) == 0 {
		return err
	}
	now, err := s.platform.Ledger.Read(ctx, ledgerpb.ErasureKey(e.Id))
	if err != nil {
		return err
	}
	for _, number := range now[0].GetErasure().GetBatches() {
		delete(planned, number)
	}
	if err := s.rewrite(ctx, e.Entry, e.Id, slices.Sorted(maps.Keys(planned)), planned); err != nil {
		return err
	}
	_, err = s.platform.DB.ExecContext(ctx, "DELETE FROM erasure_plans WHERE erasure = $1", e.Id)
	return err
}

// close tells the agency how an erasure has ended, and forgets whom it was about.
func (s *Service) close(ctx context.Context, e *ledgerpb.Erasure, named subjects) error {
	entry := s.entry(e.Entry)
	if _, marks := s.marks(e.Entry, named); e.State == rules.ErasureDone && !named.AllowLater { // a restored node may lack them
		if err := s.collection.Bar(ctx, e.Entry, e.Id, named.Item, marks); err != nil {
			return err
		}
	}
	err := s.inbox.Post(ctx, inbox.Notice{
		Agency: entry.GetAgency(), Kind: "erasure." + e.State, Entry: e.Entry, Link: "/erasures/" + e.Id, Cause: ledgerpb.ErasureKey(e.Id),
		Text: fault.Textf("Erasure %s from “%s”: %s", "数据删除申请 %s（“%s”）：%s", e.Id, entry.GetLive().GetName(), rules.ErasureStates.Label(e.State)),
	})
	return cmp.Or(err, s.platform.Notes.Forget(ctx, e.Subjects))
}
