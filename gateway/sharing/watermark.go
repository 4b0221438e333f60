package sharing

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/gateway/watermark"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// ErrCarrier refuses an item for the hidden mark.
var ErrCarrier = fault.Define(fault.Invalid, "watermark.item",
	"%.40q cannot carry a hidden mark; that takes a granted text, time or number of fixed places that leaves unmasked and is no key or code",
	"%.40q 无法承载隐式水印；须为已授权且不脱敏的文本、时间或定点数值，且不是主键或代码")

// watermark gives the value of a reading's declared column, if it has one.
func (s *Service) watermark(permit *Permit, reading Reading) watermark.Mark {
	if !reading.Watermark {
		return ""
	}
	return s.Watermark(permit)
}

// Watermark gives the value of a grant's declared column, or none if the provider has waived it.
func (s *Service) Watermark(permit *Permit) watermark.Mark {
	if permit.Grant.Terms.GetUnmarked() {
		return ""
	}
	return watermark.New(s.secretsIn(permit).view(), permit.Grant.Id)
}

// CarriesMark reports whether an item's values can take a hidden mark. A code would become another, or none.
func CarriesMark(item *ledgerpb.Item) bool {
	return item.CodeList == "" && item.Check == "" && watermark.Carries(view.Shape(item))
}

// markedItems leaves out of those that terms name any that has since been masked, or can no longer carry a mark.
func markedItems(grant *ledgerpb.Grant, live *ledgerpb.Content, masks map[string]string) (items []string) {
	for _, item := range live.GetItems() {
		if slices.Contains(grant.Terms.GetHiddenMark(), item.Name) && slices.Contains(grant.Items, item.Name) &&
			masks[item.Name] == "" && CarriesMark(item) && !rules.Tests(grant.Mode) {
			items = append(items, item.Name)
		}
	}
	return items
}

// setWatermarks follows setMasks. It refuses an item that is asked for, and drops an earlier one that no longer fits.
func (d *draft) setWatermarks(in Terms) {
	terms := d.grant.Terms
	if terms.Unmarked = *cmp.Or(in.Unmarked, &terms.Unmarked); in.HiddenMark != nil {
		terms.HiddenMark = in.HiddenMark
	}
	terms.HiddenMark = specOf(d.grant, d.live, rules.Norms{}, privateTerms{}).Marked
	if i := slices.IndexFunc(in.HiddenMark, func(item string) bool { return !slices.Contains(terms.HiddenMark, item) }); i >= 0 {
		d.Add(ErrCarrier.New(in.HiddenMark[i]).At("hidden_mark"))
	}
}

// Marked is what the ledger says of a declared mark. It is a true one if any delivery had it.
type Marked struct {
	// Seen says that the caller may see those deliveries.
	Seen bool
	Parties
	Deliveries int
	First      string
	FirstAt    time.Time
}

// Marked looks a mark up among the deliveries of its grant, whichever node made them.
func (s *Service) Marked(ctx context.Context, p access.Principal, mark watermark.Mark) (m Marked, err error) {
	digest := mark.Digest()
	err = s.platform.Index.Since(index.DeliveriesOf(mark.Grant()), 0, func(item index.Item) error {
		if d := item.GetDelivery(); d.Watermark == digest {
			m.Deliveries, m.First, m.FirstAt = m.Deliveries+1, d.Id, item.Time()
		}
		return nil
	})
	if err != nil {
		return Marked{}, err
	}
	d, err := s.recorded(ctx, m.First) // the index is no authority for a digest
	if err != nil || d.GetWatermark() != digest || d.Grant != mark.Grant() {
		return Marked{}, err
	}
	x := s.platform.Index.Reader()
	m.Seen, m.Parties = s.seesDelivery(p, x, d), parties(x, d.Entry, d.Provider, d.Consumer)
	return m, x.Err
}

// HiddenMarks is all that a grant has ever hidden in its values.
type HiddenMarks struct {
	Grant string
	Parties
	Marks []watermark.Hidden
}

// HiddenMarks lists the grants on this node's data whose hidden marks the caller may look for. A
// consumer may not look for its own, or it could try changes until the mark was gone.
func (s *Service) HiddenMarks(p access.Principal) (all []HiddenMarks, err error) {
	x := s.platform.Index.Reader()
	err = s.platform.Index.Marked(func(item index.Item) error {
		grant := item.GetGrant()
		if grant.Amendment != nil || p.Agency == grant.Consumer || !s.sees(p, x, grant.Provider, grant.Consumer) || !s.ours(x, grant.Provider) {
			return nil
		}
		marks, err := s.marksOf(x, item)
		if marks != nil {
			all = append(all, HiddenMarks{grant.Id, parties(x, grant.Entry, grant.Provider, grant.Consumer), marks})
		}
		return err
	})
	return all, cmp.Or(err, x.Err)
}

// marksOf goes through a grant's revisions, and the versions of its entry, whose items may have had other types.
func (s *Service) marksOf(x *index.Reader, item index.Item) (marks []watermark.Hidden, err error) {
	revisions, err := s.platform.Index.History(item.Key)
	var names []string
	for _, revision := range revisions {
		if grant := revision.GetGrant(); grant.State == rules.GrantActive {
			names = append(names, grant.Terms.GetHiddenMark()...)
		}
	}
	if names == nil || err != nil {
		return nil, err
	}
	grant := item.GetGrant()
	own, err := s.secretsOf(grant.Id)
	if err != nil {
		return nil, err
	}
	for number := uint32(1); ; number++ {
		version := x.Record(ledgerpb.VersionKey(grant.Entry, number)).GetVersion()
		if version == nil {
			return marks, nil
		}
		for _, column := range view.Columns(version.Content.GetItems()) {
			if !slices.Contains(names, column.Name) || !watermark.Carries(column) {
				continue
			} else if mark := watermark.NewHidden(own.view(), column); !slices.Contains(marks, mark) {
				marks = append(marks, mark)
			}
		}
	}
}
