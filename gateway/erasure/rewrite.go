package erasure

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// groupRows bounds the rows that lie in the lake twice, old and new, until the ledger has a group.
const groupRows = 20_000_000

// batch reads a record from the ledger itself, since files are deleted on its word.
func (s *Service) batch(ctx context.Context, code string, number uint64) (*ledgerpb.Batch, error) {
	records, err := s.platform.Batches(ctx, code, number, number)
	if err != nil {
		return nil, err
	}
	return records[0], nil
}

// numbers lists, rising, those of an entry's batches that the index shows to be wanted.
func (s *Service) numbers(list index.List, wanted func(*ledgerpb.Batch) bool) (numbers []uint64, err error) {
	err = s.platform.Index.Since(list, 0, func(item index.Item) error {
		if wanted(item.GetBatch()) {
			numbers = append(numbers, item.GetBatch().Number)
		}
		return nil
	})
	slices.Sort(numbers)
	return numbers, err
}

// rewrite supersedes some batches: under an erasure, without the rows at some positions. They are
// encrypted if the entry now needs it. Each group is written, then recorded, and then pruned.
func (s *Service) rewrite(ctx context.Context, code, erasure string, numbers []uint64, positions map[uint64][]uint64) error {
	group := &ledgerpb.RewriteBatches{Entry: code, Erasure: erasure}
	var written []*lake.Batch
	var rows, erasing uint64
	commit := func() error {
		if len(written) == 0 {
			return nil
		}
		err := s.write(ctx, &ledgerpb.Command{Body: &ledgerpb.Command_RewriteBatches{RewriteBatches: proto.CloneOf(group)}})
		for i := 0; i < len(written) && err == nil; i++ {
			err = s.prune(ctx, written[i])
		}
		group.Batches, written, rows, erasing = nil, nil, 0, 0
		return err
	}
	var damage error
	for _, number := range numbers {
		if len(written) == rules.MaxRewritten || rows > groupRows || erasing+uint64(len(positions[number])) > rules.MaxErased {
			if err := commit(); err != nil {
				return err
			}
		}
		next, change, err := s.supersede(ctx, code, number, positions[number])
		switch {
		case lake.ErrDamaged.Is(err): // it must not keep the others as they are
			damage = err
		case err != nil:
			return err
		case erasure == "" || len(change.Positions) > 0:
			group.Batches, written = append(group.Batches, change), append(written, next)
			rows, erasing = rows+next.Received, erasing+uint64(len(change.Positions))
		}
	}
	return cmp.Or(commit(), damage)
}

// prune deletes the files that a batch no longer has, once no backup is copying them.
func (s *Service) prune(ctx context.Context, b *lake.Batch) error {
	if err := s.platform.AwaitBackup(ctx); err != nil {
		return err
	}
	return b.Prune(ctx)
}

func (s *Service) supersede(ctx context.Context, code string, number uint64, positions []uint64) (*lake.Batch, *ledgerpb.RewrittenBatch, error) {
	record, err := s.batch(ctx, code, number)
	if err != nil {
		return nil, nil, err
	}
	old, err := s.platform.Lake.Batch(ctx, record)
	if err != nil {
		return nil, nil, err
	}
	next, erased, err := old.Supersede(ctx, positions, s.mustEncrypt(code))
	if err != nil {
		return nil, nil, err
	}
	change := &ledgerpb.RewrittenBatch{
		Number: number, Supersedes: old.Digest, Manifest: next.Digest, Encrypted: next.Encrypted, Attachments: next.Record().Attachments, Positions: erased,
	}
	if record.Compaction != nil { // it counts other batches' files
		change.Attachments = record.Attachments
	}
	return next, change, nil
}

func (s *Service) mustEncrypt(code string) bool {
	x := s.platform.Index.Reader()
	entry := x.Record(ledgerpb.EntryKey(code)).GetEntry()
	return entry.GetNode() == s.platform.NodeID && rules.NormsOf(entry.Node, x.Record).MustEncrypt(x.Content(code, entry.Live)) && x.Err == nil
}

// encrypt catches the lake up with a grade that was raised, or a policy that was tightened.
func (s *Service) encrypt(ctx context.Context, code string) error {
	resource, err := s.platform.Index.Get(ledgerpb.ResourceKey(code))
	if err != nil || !s.mayHoldPlain(resource.GetResource()) || !s.mustEncrypt(code) {
		return err
	}
	plain, err := s.numbers(index.BatchesOf(code), func(b *ledgerpb.Batch) bool { return !b.Encrypted && b.DiscardedAt == 0 })
	if err != nil {
		return err
	}
	if err = s.rewrite(ctx, code, "", plain, nil); err == nil {
		s.encrypted.Store(code, true)
	}
	return err
}

// mayHoldPlain believes a count of none only once encrypt has looked, since the first release kept no count.
func (s *Service) mayHoldPlain(r *ledgerpb.Resource) bool {
	_, looked := s.encrypted.Load(r.GetEntry())
	return r.GetPlain() > 0 || r.GetLastBatch() > 0 && !looked
}

// catchUp finishes what the ledger has and the lake lacks, after a crash or a restore. Which
// batches those are shows in a manifest, or another file, that should be gone.
func (s *Service) catchUp(ctx context.Context, code string) error {
	return s.platform.Index.Since(index.BatchesOf(code), 0, func(item index.Item) error {
		if b := item.GetBatch(); b.Rewrite == nil && b.DiscardedAt == 0 {
			return nil
		}
		revisions, err := s.platform.Index.History(item.Key)
		revisions = slices.CompactFunc(revisions, func(a, b index.Item) bool { return a.GetBatch().Manifest == b.GetBatch().Manifest })
		if item.GetBatch().DiscardedAt != 0 {
			return cmp.Or(err, s.removeFiles(ctx, item.GetBatch()))
		}
		for i := len(revisions) - 2; i >= 0 && err == nil; i-- {
			var held bool
			if held, err = s.platform.Lake.Holds(ctx, revisions[i].GetBatch()); held {
				return s.replay(ctx, revisions[i:])
			}
		}
		if err != nil {
			return err
		}
		return s.pruneRemains(ctx, item.GetBatch())
	})
}

// pruneRemains is for a lake from a backup that began during a deletion. That may have copied a file
// with erased rows, and then found its manifest gone.
func (s *Service) pruneRemains(ctx context.Context, indexed *ledgerpb.Batch) error {
	b, err := s.platform.Lake.Batch(ctx, indexed)
	if lake.ErrDamaged.Is(err) { // verify names it
		return nil
	} else if err != nil {
		return err
	}
	if remains, err := b.HasRemains(ctx); err != nil || !remains {
		return err
	}
	record, err := s.batch(ctx, indexed.Entry, indexed.Number)
	if err != nil || record.Manifest != b.Digest {
		return err
	}
	return s.prune(ctx, b)
}

// replay takes a batch's files from the first of its revisions to the ledger's.
func (s *Service) replay(ctx context.Context, revisions []index.Item) error {
	first, l := revisions[0].GetBatch(), s.platform.Lake
	record, err := s.batch(ctx, first.Entry, first.Number)
	if err != nil {
		return err
	}
	held, err := l.Holds(ctx, record)
	if err != nil {
		return err
	} else if held {
		b, err := l.Batch(ctx, record)
		if err != nil {
			return err
		}
		return s.prune(ctx, b)
	}
	b, err := l.Batch(ctx, first)
	for i := 1; i < len(revisions) && err == nil; i++ {
		step := revisions[i].GetBatch()
		b, _, err = b.Supersede(ctx, step.Rewrite.GetPositions(), step.Encrypted)
	}
	if err == nil && b.Digest != record.Manifest { // another release wrote other bytes for the same rows
		if revisions[len(revisions)-1].GetBatch().Manifest != record.Manifest {
			return errors.New("the index is behind the ledger")
		}
		err = s.write(ctx, &ledgerpb.Command{Body: &ledgerpb.Command_RewriteBatches{RewriteBatches: &ledgerpb.RewriteBatches{
			Entry: record.Entry, Batches: []*ledgerpb.RewrittenBatch{{
				Number: record.Number, Supersedes: record.Manifest, Manifest: b.Digest, Encrypted: b.Encrypted, Attachments: record.Attachments,
			}},
		}}})
	}
	if err != nil {
		return err
	}
	return s.prune(ctx, b)
}
