package rules

import (
	"cmp"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// The actions, besides Erase, that change what the lake keeps of a batch.
const (
	Reseal       = "reseal"
	DiscardFiles = "discard_files"
)

// Limits on one command.
const (
	MaxRewritten = 200     // batches
	MaxErased    = 500_000 // rows
)

// Faults in writing batches again, or giving them up.
var (
	ErrDiscarded = fault.Define(fault.Conflict, "batch.discarded",
		"the rows of batch %d are no longer kept", "第 %d 批次的数据已不再保存")
	ErrRewrite = fault.Define(fault.Conflict, "batch.rewrite",
		"batch %d cannot be changed in that way", "第 %d 批次不能作此变更")
)

// MustEncrypt reports whether an entry's data may not lie plain in the lake, by its grades or by the policy.
func (n Norms) MustEncrypt(live *ledgerpb.Content) bool {
	return live == nil || Sensitive(live) || n.Policy(live.Grade).Encrypt
}

// Tainted reports whether a derived batch may hold rows that have since been erased from its sources.
func Tainted(batch *ledgerpb.Batch, get Lookup) bool {
	return slices.ContainsFunc(batch.GetLineage().GetSources(), func(read *ledgerpb.Reading) bool {
		return read.Erasures != get(ledgerpb.ResourceKey(read.Entry)).GetResource().GetErasures()
	})
}

// kept returns a copy of a batch that still has its files.
func (t *transaction) kept(code string, number uint64) (*ledgerpb.Batch, error) {
	record := t.get(ledgerpb.BatchKey(code, number))
	batch := proto.CloneOf(record.GetBatch())
	if batch == nil {
		return nil, fault.ErrNotFound.New(BatchNoun, strconv.FormatUint(number, 10))
	} else if batch.DiscardedAt != 0 {
		return nil, ErrDiscarded.New(number)
	}
	batch.RecordedAt = cmp.Or(batch.RecordedAt, record.Stamp.GetTime())
	return batch, nil
}

// noteErasure outdates all that was made from an entry's data: copies, deliveries and thematic batches.
func (t *transaction) noteErasure(resource *ledgerpb.Resource) {
	resource.ErasedAt = t.Time
	resource.Erasures++
	resource.Withdrawals++
}

// rewriteBatches lets rows go only under an approved erasure, and never lets encryption be taken off.
func (t *transaction) rewriteBatches(c *ledgerpb.RewriteBatches) (*stored, error) {
	if _, err := t.keptEntry(c.Entry, worker); err != nil {
		return nil, err
	} else if len(c.Batches) == 0 || len(c.Batches) > MaxRewritten {
		return nil, fault.ErrTooMany.New(MaxRewritten).At("batches")
	}
	action, erased, resource := Reseal, 0, proto.CloneOf(t.get(ledgerpb.ResourceKey(c.Entry)).GetResource())
	if c.Erasure != "" {
		action = Erase
	}
	for i, next := range c.Batches {
		batch, err := t.kept(c.Entry, next.Number)
		if err != nil {
			return nil, err
		}
		if erased += len(next.Positions); erased > MaxErased || i > 0 && next.Number <= c.Batches[i-1].Number || !fitsRewrite(batch, next, c.Erasure != "") {
			return nil, ErrRewrite.New(next.Number)
		}
		if next.Encrypted && !batch.Encrypted {
			resource.Plain -= min(resource.Plain, 1) // the first release's batches are not in the count
		}
		batch.Rewrite = &ledgerpb.Rewrite{Supersedes: batch.Manifest, Erasure: c.Erasure, Positions: next.Positions}
		batch.Manifest, batch.Encrypted, batch.Attachments = next.Manifest, next.Encrypted, next.Attachments
		batch.Erased += uint64(len(next.Positions))
		t.put(ledgerpb.BatchKey(c.Entry, next.Number), action, batchRecord(batch))
	}
	if resource.Rewrites++; c.Erasure != "" {
		t.noteErasure(resource)
		if err := t.countErased(c, erased); err != nil {
			return nil, err
		}
	}
	t.putResource(action, resource)
	return t.staged[0], nil
}

func fitsRewrite(batch *ledgerpb.Batch, next *ledgerpb.RewrittenBatch, erasing bool) bool {
	var last uint64
	for _, position := range next.Positions {
		if position <= last || position > batch.Received {
			return false
		}
		last = position
	}
	return next.Supersedes == batch.Manifest && next.Manifest != batch.Manifest && digestForm.MatchString(next.Manifest) &&
		(next.Encrypted || !batch.Encrypted) && erasing == (last > 0) &&
		(next.Attachments == batch.Attachments || erasing && next.Attachments < batch.Attachments)
}

func (t *transaction) countErased(c *ledgerpb.RewriteBatches, rows int) error {
	e, err := t.erasure(c.Erasure, Erase)
	if err != nil {
		return err
	} else if e.Entry != c.Entry {
		return fault.ErrNotFound.New(ErasureNoun, e.Id)
	}
	for _, batch := range c.Batches {
		e.Batches = append(e.Batches, batch.Number)
	}
	slices.Sort(e.Batches)
	e.Rows, e.Batches = e.Rows+uint64(rows), slices.Compact(e.Batches)
	t.put(ledgerpb.ErasureKey(e.Id), Erase, erasureRecord(e))
	return nil
}

// discardBatches takes only derived batches, which their sources can give again.
func (t *transaction) discardBatches(c *ledgerpb.DiscardBatches) (*stored, error) {
	if _, err := t.keptEntry(c.Entry, worker); err != nil {
		return nil, err
	} else if len(c.Numbers) == 0 || len(c.Numbers) > MaxRewritten {
		return nil, fault.ErrTooMany.New(MaxRewritten).At("numbers")
	}
	resource, tainted, plain := proto.CloneOf(t.get(ledgerpb.ResourceKey(c.Entry)).GetResource()), false, uint64(0)
	for i, number := range c.Numbers {
		batch, err := t.kept(c.Entry, number)
		if err != nil {
			return nil, err
		}
		superseded := batch.Lineage != nil && (number < resource.BaseBatch || batch.Epoch != resource.Epoch)
		if i > 0 && number <= c.Numbers[i-1] || !superseded && !Tainted(batch, t.get) {
			return nil, ErrRewrite.New(number)
		}
		if batch.DiscardedAt, tainted = t.Time, tainted || Tainted(batch, t.get); !batch.Encrypted {
			plain++
		}
		t.put(ledgerpb.BatchKey(c.Entry, number), DiscardFiles, batchRecord(batch))
	}
	if resource.Plain -= min(resource.Plain, plain); tainted {
		resource.Rewrites++
		t.noteErasure(resource)
	}
	if tainted || plain > 0 {
		t.putResource(DiscardFiles, resource)
	}
	return t.staged[0], nil
}

// Revises reports whether a batch's record follows from the one before by a step that leaves its rows'
// root and counts alone: a withdrawal, a superseding manifest or a discard.
func Revises(next, before *ledgerpb.Batch) bool {
	if before == nil {
		return false
	}
	rest := proto.CloneOf(next)
	if before.RecordedAt == 0 {
		rest.RecordedAt = 0
	}
	switch {
	case before.WithdrawnAt == 0 && next.WithdrawnAt != 0:
		rest.WithdrawnAt, rest.Reason = 0, ""
	case before.DiscardedAt == 0 && next.DiscardedAt != 0 && next.Lineage != nil:
		rest.DiscardedAt = 0
	case next.Rewrite != nil && fitsRewrite(before, &ledgerpb.RewrittenBatch{
		Supersedes: next.Rewrite.Supersedes, Manifest: next.Manifest, Encrypted: next.Encrypted, Attachments: next.Attachments, Positions: next.Rewrite.Positions,
	}, next.Rewrite.Erasure != ""):
		rest.Manifest, rest.Encrypted, rest.Attachments, rest.Rewrite = before.Manifest, before.Encrypted, before.Attachments, before.Rewrite
		rest.Erased -= uint64(len(next.Rewrite.Positions))
	default:
		return false
	}
	return proto.Equal(rest, before)
}
