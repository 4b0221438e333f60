package rules

import (
	"crypto/sha256"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// ErrOutdated holds back derived data that may show what its sources no longer do.
var ErrOutdated = fault.Define(fault.Conflict, "thematic.outdated",
	"batch %d of the thematic entry %s was derived under a definition, a grant's terms or a source batch that no longer stands; it must be refreshed",
	"主题目录 %[2]s 的第 %[1]d 批次所依据的定义、授权条款或来源批次已变更，须刷新后方可使用")

// Scope is a digest of what a grant shows of an entry's rows: its filters, the district that it is
// kept to, and what it masks and how.
func Scope(grant *ledgerpb.Grant, live *ledgerpb.Content, get Lookup) string {
	if grant == nil {
		return ""
	}
	terms, entry := grant.Terms, get(ledgerpb.EntryKey(grant.Entry)).GetEntry()
	text := fmt.Appendf(nil, "%q %q", terms.GetFilter().GetNote(), terms.GetImposed().GetNote())
	mark, norms := get(ledgerpb.BackflowKey(grant.Entry)).GetBackflow(), NormsOf(entry.GetNode(), get)
	if district := ReturnedTo(mark, entry, get(ledgerpb.AgencyKey(grant.Consumer)).GetAgency(), get); district != nil {
		text = fmt.Appendf(text, " %q=%q", mark.Item, district.Division)
	}
	for _, item := range live.GetItems() {
		if norms.Hides(terms, live, item) {
			text = fmt.Appendf(text, " %q %q %q %t", item.Name, MaskRule(terms, item.Name), norms.Mask(item.Name), norms.ItemPolicy(live, item).Mask)
		}
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(text))
}

// CheckSources refuses to let a thematic entry's current data leave unless all that it rests on
// still stands. For any other entry it reads nothing.
func CheckSources(entry *ledgerpb.Entry, live *ledgerpb.Content, get Lookup, now int64) error {
	if live.GetDerivation() == nil {
		return nil
	}
	var current *ledgerpb.Batch
	if resource := get(ledgerpb.ResourceKey(entry.Code)).GetResource(); Attached(entry, resource) {
		current = get(ledgerpb.BatchKey(entry.Code, resource.BaseBatch)).GetBatch()
	}
	return CheckDerived(entry, live, current, get, now)
}

// CheckDerived is CheckSources for one batch, which need not be the current one.
func CheckDerived(entry *ledgerpb.Entry, live *ledgerpb.Content, batch *ledgerpb.Batch, get Lookup, now int64) error {
	a := &ancestry{get: get, now: now, top: entry.Code}
	if err := a.derivable(entry, live, 1); err != nil {
		return err
	} else if batch.GetDiscardedAt() != 0 {
		return ErrOutdated.New(batch.Number, batch.Entry)
	}
	return a.standing(batch)
}

func (a *ancestry) live(code string) *ledgerpb.Content {
	return a.content(code, a.get(ledgerpb.EntryKey(code)).GetEntry().GetLive().GetNumber())
}

// standing refuses a batch that was derived otherwise than it would be now. Being behind its sources is no fault.
func (a *ancestry) standing(batch *ledgerpb.Batch) error {
	if batch.GetLineage() == nil || !a.first(batch.Entry, "batch", batch.Number) {
		return nil
	}
	outdated := ErrOutdated.New(batch.Number, batch.Entry)
	if !proto.Equal(a.content(batch.Entry, batch.Version).GetDerivation(), a.live(batch.Entry).GetDerivation()) {
		return outdated
	}
	for _, read := range batch.Lineage.Sources {
		last := a.get(ledgerpb.BatchKey(read.Entry, read.LastBatch)).GetBatch()
		if last.GetWithdrawnAt() != 0 || withdrawnSince(read, read.Entry, a.get) || a.standing(last) != nil ||
			read.Grant != "" && read.Scope != Scope(a.get(ledgerpb.GrantKey(read.Grant)).GetGrant(), a.live(read.Entry), a.get) {
			return outdated
		}
	}
	return nil
}

// withdrawnSince reports whether a source has lost a batch since it was read. It does not ask which:
// a reading may span more batches than a transaction can look at.
func withdrawnSince(read *ledgerpb.Reading, source string, get Lookup) bool {
	return read.Withdrawals != get(ledgerpb.ResourceKey(source)).GetResource().GetWithdrawals()
}

func (t *transaction) checkDerived(entry *ledgerpb.Entry, batch *ledgerpb.Batch) error {
	if batch.GetLineage() == nil {
		return nil
	}
	return CheckDerived(entry, t.content(entry.Code, entry.Live), batch, t.get, t.Time)
}

// checkLineage takes a derived batch only if it was read from each source, as that is published
// and granted now. It fills in the entries, grants and scopes.
func (t *transaction) checkLineage(entry *ledgerpb.Entry, batch *ledgerpb.Batch) error {
	live := t.content(entry.Code, entry.Live)
	switch {
	case (live.Derivation == nil) != (batch.Lineage == nil):
		return ErrLayerFixed.New()
	case live.Derivation == nil:
		return nil
	case len(batch.Lineage.Sources) != len(live.Derivation.Sources) || batch.Reconciliation != nil:
		return fault.ErrRequired.New().At("lineage")
	}
	if err := CheckDerivable(entry, live, t.get, t.Time); err != nil {
		return err
	}
	for i, source := range live.Derivation.Sources {
		read, origin := batch.Lineage.Sources[i], t.get(ledgerpb.EntryKey(source.Entry)).GetEntry()
		var grant *ledgerpb.Record
		if source.Grant != "" {
			grant = t.get(ledgerpb.GrantKey(source.Grant))
		}
		if read.Version != origin.Live.Number || read.GrantRevision != grant.GetRevision() || withdrawnSince(read, source.Entry, t.get) {
			return ErrBatchOrder.New()
		}
		if err := t.checkSpan(origin, read.FirstBatch, read.LastBatch); err != nil {
			return stopped(source.Entry, err)
		}
		read.Erasures = t.get(ledgerpb.ResourceKey(source.Entry)).GetResource().GetErasures()
		read.Entry, read.Grant, read.Scope = source.Entry, source.Grant, Scope(grant.GetGrant(), t.content(origin.Code, origin.Live), t.get)
	}
	return nil
}
