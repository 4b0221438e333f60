package cascade

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// maxExtracts is how many extracts of changes a copy may be made of, before all rows are asked for again.
const maxExtracts = 200

// copies gives sharing's reader what this node holds of other nodes' data.
type copies struct{ *Service }

// held is one state of a copy. The zero value is none.
type held struct {
	number, base int64
	transfer     string
}

func (s *Service) findHeld(ctx context.Context, grant, batches string) (h held, err error) {
	err = s.platform.DB.QueryRowContext(ctx, "SELECT number, base, transfer FROM copies WHERE grant_id = $1 AND $2 IN ('', batches) ORDER BY number DESC LIMIT 1",
		grant, batches).Scan(&h.number, &h.base, &h.transfer)
	if errors.Is(err, sql.ErrNoRows) {
		return held{}, nil
	}
	return h, err
}

func batchesIn(m *sharing.Mark) string { return fmt.Sprint(m.First, m.Last, m.Skipped) }

// Current fetches afresh a copy whose folder has been deleted.
func (c copies) Current(ctx context.Context, permit *sharing.Permit) (*sharing.Copy, error) {
	kept, err := c.latest(ctx, permit)
	if !lake.ErrDamaged.Is(err) {
		return kept, err
	}
	turn, done, err := c.takeTurn(ctx, permit.Grant.Id)
	if err != nil {
		return nil, err
	}
	err = c.dropFolder(turn, permit.Grant.Id)
	if done(); err != nil {
		return nil, err
	}
	return c.latest(ctx, permit)
}

func (c copies) latest(ctx context.Context, permit *sharing.Permit) (*sharing.Copy, error) {
	h, err := c.refresh(ctx, permit)
	if err != nil {
		return nil, err
	}
	return c.open(ctx, permit, h)
}

func (c copies) At(ctx context.Context, permit *sharing.Permit, mark *sharing.Mark) (*sharing.Copy, error) {
	h, err := c.findHeld(ctx, permit.Grant.Id, batchesIn(mark))
	if err != nil || h.transfer == "" {
		return nil, err
	}
	return c.open(ctx, permit, h)
}

// refresh needs the other node only if the ledger shows that the copy is behind.
func (s *Service) refresh(ctx context.Context, permit *sharing.Permit) (held, error) {
	grant := permit.Grant.Id
	ctx, done, err := s.takeTurn(ctx, grant)
	if err != nil {
		return held{}, err
	}
	defer done()
	folder, err := s.openFolder(ctx, permit)
	if err != nil {
		return held{}, err
	}
	h, err := s.findHeld(ctx, grant, "")
	if err != nil {
		return held{}, err
	}
	t, err := s.recorded(ctx, h.transfer)
	if err != nil || current(t, permit) {
		return h, err
	} else if t.GetExtract() != nil && h.number-h.base >= maxExtracts {
		h.transfer = ""
	}
	if t, err = s.pull(ctx, permit, folder, h.transfer); err != nil {
		return held{}, err
	}
	if h.number, h.transfer = h.number+1, t.Id; t.Since == "" {
		h.base = h.number
	}
	_, err = s.platform.DB.ExecContext(ctx, "INSERT INTO copies (grant_id, number, base, transfer, batches) VALUES ($1, $2, $3, $4, $5)",
		grant, h.number, h.base, h.transfer, batchesIn(sharing.MarkOfTransfer(t)))
	return h, err
}

// open takes every digest from the ledger. It gives nil for a copy made under other terms.
func (c copies) open(ctx context.Context, permit *sharing.Permit, h held) (*sharing.Copy, error) {
	t, err := c.recorded(ctx, h.transfer)
	if err != nil || t.GetScope() != permit.Scope() {
		return nil, err
	}
	var batches []*ledgerpb.Batch
	if t.Extract != nil {
		batches, err = c.extracts(ctx, t.Grant, h)
	} else {
		batches, err = c.carried(ctx, t)
	}
	if err != nil {
		return nil, err
	}
	for _, batch := range batches {
		batch.WithdrawnAt = 0 // the copy is as it was then
	}
	folder, err := c.platform.Lake.Transfers(t.Grant)
	if err != nil {
		return nil, err
	}
	state, err := folder.Common().State(ctx, batches)
	return &sharing.Copy{Transfer: t, State: state}, err
}

func (s *Service) extracts(ctx context.Context, grant string, h held) (batches []*ledgerpb.Batch, err error) {
	keys, err := store.All(ctx, s.platform.DB, store.Value[string],
		"SELECT transfer FROM copies WHERE grant_id = $1 AND number BETWEEN $2 AND $3 ORDER BY number", grant, h.base, h.number)
	if err != nil {
		return nil, err
	}
	for i, id := range keys {
		keys[i] = ledgerpb.TransferKey(id)
	}
	records, err := s.platform.Ledger.Read(ctx, keys...)
	for i, record := range records {
		if record.GetTransfer().GetExtract() == nil {
			return nil, sharing.ErrNoCopy.New()
		}
		batches = append(batches, sharing.ExtractOf(record.GetTransfer(), uint64(h.base)+uint64(i)))
	}
	return batches, err
}

// openFolder returns a grant's folder, emptied of what passed under other terms. The caller has the turn.
func (s *Service) openFolder(ctx context.Context, permit *sharing.Permit) (*lake.Lake, error) {
	grant, db := permit.Grant.Id, s.platform.DB
	scope, err := store.Value[string](db.QueryRowContext(ctx, "SELECT scope FROM transfer_folders WHERE grant_id = $1", grant))
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, err
	}
	if scope != permit.Scope() {
		if err := s.dropFolder(ctx, grant); err != nil {
			return nil, err
		}
		if _, err := db.ExecContext(ctx, "INSERT INTO transfer_folders (grant_id, scope) VALUES ($1, $2)", grant, permit.Scope()); err != nil {
			return nil, err
		}
	}
	return s.platform.Lake.Transfers(grant)
}

// dropFolder forgets the copies first and the folder last, so a crash leaves no file untracked.
func (s *Service) dropFolder(ctx context.Context, grant string) error {
	if _, err := s.platform.DB.ExecContext(ctx, "DELETE FROM copies WHERE grant_id = $1", grant); err != nil {
		return err
	}
	if err := s.platform.Lake.DropTransfers(ctx, grant); err != nil {
		return err
	}
	_, err := s.platform.DB.ExecContext(ctx, "DELETE FROM transfer_folders WHERE grant_id = $1", grant)
	return err
}

// Purge deletes, on either side of an entry's transfers, what was made from files that it no longer has.
func (s *Service) Purge(ctx context.Context, entry string) error {
	grants, err := store.All(ctx, s.platform.DB, store.Value[string], "SELECT grant_id FROM transfer_folders")
	for _, grant := range grants {
		if s.entryOf(grant) == entry {
			err = errors.Join(err, s.purge(ctx, grant))
		}
	}
	s.sharing.Touch(entry)
	return err
}

func (s *Service) purge(ctx context.Context, grant string) error {
	ctx, done, err := s.takeTurn(ctx, grant)
	if err != nil {
		return err
	}
	defer done()
	if permit, refusal := s.permit(ctx, grant); refusal == nil {
		_, err := s.openFolder(ctx, permit)
		return err
	}
	return s.dropFolder(ctx, grant)
}
