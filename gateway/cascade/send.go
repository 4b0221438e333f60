package cascade

import (
	"context"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// recorded reads a transfer from the ledger itself, and gives nil if it has none.
func (s *Service) recorded(ctx context.Context, id string) (*ledgerpb.Transfer, error) {
	if id == "" {
		return nil, nil
	}
	records, err := s.platform.Ledger.Read(ctx, ledgerpb.TransferKey(id))
	if err != nil {
		return nil, err
	}
	return records[0].GetTransfer(), nil
}

// current reports whether a transfer has a permit's data as it is now.
func current(t *ledgerpb.Transfer, p *sharing.Permit) bool {
	return t.GetGrant() == p.Grant.Id && t.Scope == p.Scope() && t.ResourceRevision >= p.ResourceRevision
}

// digestOf covers batches' manifests, and through them every byte.
func digestOf(batches ...*ledgerpb.Batch) string {
	var manifests strings.Builder
	for _, batch := range batches {
		manifests.WriteString(batch.Manifest + "\n")
	}
	return lake.Digest([]byte(manifests.String()))
}

// offer returns the transfer that leads from the one held to the present. One that was interrupted
// is offered again, so it is recorded, and counted against the quota, once.
func (s *Service) offer(ctx context.Context, grant, heldID string) (string, error) {
	ctx, done, err := s.takeTurn(ctx, grant)
	if err != nil {
		return "", err
	}
	defer done()
	permit, err := s.permit(ctx, grant)
	if err != nil {
		return "", err
	}
	held, err := s.recorded(ctx, heldID)
	if err != nil || current(held, permit) {
		return heldID, err
	} else if held.GetGrant() != grant || held.Scope != permit.Scope() || held.ReceivedAt == 0 {
		held = nil
	}
	last, err := s.lastTransfer(ctx, grant)
	if err != nil {
		return "", err
	} else if current(last, permit) && last.ReceivedAt == 0 && (last.Since == "" || last.Since == held.GetId()) && s.stillHas(ctx, last) {
		return last.Id, nil
	}
	ctx, stop := s.sharing.Watch(ctx, permit)
	defer stop()
	t, err := s.prepare(ctx, permit, held)
	if err == nil {
		err = s.sharing.Charge(ctx, permit, t.Rows)
	}
	if err == nil {
		err = s.write(ctx, &ledgerpb.Command{Body: &ledgerpb.Command_RecordTransfer{RecordTransfer: t}})
	}
	return t.GetId(), sharing.CauseOf(ctx, err)
}

func (s *Service) stillHas(ctx context.Context, t *ledgerpb.Transfer) bool {
	if t.Extract == nil {
		return true
	}
	folder, err := s.platform.Lake.Transfers(t.Grant)
	if err == nil {
		_, err = folder.Batch(ctx, sharing.ExtractOf(t, 0))
	}
	return err == nil
}

// prepare sends the stored files where they hold only what the grant shows, which spares both nodes
// the decoding. A copy of extracts stays one, as changes cannot lead from one form to the other.
func (s *Service) prepare(ctx context.Context, permit *sharing.Permit, held *ledgerpb.Transfer) (*ledgerpb.Transfer, error) {
	batches, mark, err := s.sharing.Stored(ctx, permit)
	if err != nil {
		return nil, err
	}
	t := &ledgerpb.Transfer{
		Grant: permit.Grant.Id, GrantRevision: permit.Revision, Entry: permit.Entry.Code, ResourceRevision: permit.ResourceRevision,
		FirstBatch: mark.First, LastBatch: mark.Last, Skipped: mark.Skipped, Scope: permit.Scope(),
	}
	if t.Id, err = s.platform.NewID(ctx, ledgerpb.TransferKey); err != nil {
		return nil, err
	}
	for _, batch := range batches {
		t.SetAside += batch.SetAside
	}
	if held.GetExtract() != nil {
		return t, s.extract(ctx, t, permit, held)
	}
	if permit.HidesNothing() && !slices.ContainsFunc(batches, func(b *ledgerpb.Batch) bool { return b.Attachments > 0 }) {
		fresh, fit, err := s.lacking(ctx, batches, held)
		if err != nil {
			return nil, err
		} else if fit {
			t.Since, t.Digest = held.GetId(), digestOf(batches...)
			for _, batch := range fresh {
				count(t, batch)
			}
			return t, nil
		}
	}
	return t, s.extract(ctx, t, permit, nil)
}

// lacking opens the batches that a transfer of stored files, or nil, did not bring, and reports
// whether they are fit to go as they are: all their accepted rows are current, and have nothing but their items.
// A manifest goes too, so it may name no other file: an original's name and digests are under no grant.
func (s *Service) lacking(ctx context.Context, batches []*ledgerpb.Batch, held *ledgerpb.Transfer) (fresh []*lake.Batch, fit bool, err error) {
	for i, record := range batches {
		if held != nil && sharing.MarkOfTransfer(held).Has(record.Number) {
			continue
		}
		batch, err := s.platform.Lake.Batch(ctx, record)
		// A row's order is a value of the source's that no grant covers, and may put it behind one that came earlier.
		if err != nil || batch.Ordered > 0 || len(batch.Attachments) > 0 || batch.Columns.Keyed() && (i < len(batches)-1 || batch.Repeated+batch.Deleting > 0) {
			return nil, false, err
		}
		fresh = append(fresh, batch)
	}
	return fresh, true, nil
}

func count(t *ledgerpb.Transfer, batch *lake.Batch) {
	t.Rows += batch.Accepted
	for _, file := range batch.Outgoing() {
		t.Size += uint64(file.Size + file.Packed)
	}
}

// extract writes what the grant shows, or what has changed of that, as a batch of its own.
func (s *Service) extract(ctx context.Context, t *ledgerpb.Transfer, permit *sharing.Permit, held *ledgerpb.Transfer) error {
	rows, err := s.sharing.ReadOnward(ctx, permit, held)
	if err != nil {
		return err
	}
	if err := s.dropFolder(ctx, t.Grant); err != nil { // of the extract before
		return err
	}
	folder, err := s.openFolder(ctx, permit)
	if err != nil {
		return err
	}
	spec := lake.Spec{ID: t.Id, Entry: t.Entry, Mode: lake.Replace, Columns: rows.Columns, Distinct: true, Rootless: true, Algorithm: folder.Algorithm()}
	if !rows.Whole {
		if t.Since, spec.Mode = held.Id, lake.Append; rows.Columns.Keyed() {
			spec.Mode = lake.Merge
		}
	}
	writer, err := folder.Create(ctx, spec)
	if err != nil {
		return err
	}
	defer writer.Close()
	writer.Quick = true
	write := rows.Extract
	if rows.Carries() {
		write = rows.Pack
	}
	if err := write(ctx, writer); err != nil {
		return err
	}
	batch, err := writer.Commit(ctx)
	if err != nil {
		return err
	}
	count(t, batch)
	t.Extract, t.Digest = &ledgerpb.Extract{Mode: spec.Mode, Manifest: batch.Digest}, digestOf(batch.Record())
	return nil
}
