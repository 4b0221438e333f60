package thematic

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// input is a source as one agency may read it.
type input struct {
	entry  *ledgerpb.Entry
	live   *ledgerpb.Content
	permit *sharing.Permit // nil for the agency's own entry
	// columns are the items that it gets, and masks has the mask of each, or "".
	columns lake.Columns
	masks   []string

	reading ledgerpb.Reading // filled in as it is read
}

// open finds out what an agency gets of each source, and writes the grants that it chose into the definition.
func (s *Service) open(ctx context.Context, agency string, d *Definition) ([]*input, error) {
	if len(d.Sources) == 0 {
		return nil, fault.ErrRequired.New().At("sources[0].entry")
	} else if len(d.Sources) > rules.MaxSources {
		return nil, fault.ErrTooMany.New(rules.MaxSources).At("sources")
	}
	inputs := make([]*input, len(d.Sources))
	for i := range d.Sources {
		var err error
		if inputs[i], err = s.openOne(ctx, agency, &d.Sources[i]); err != nil {
			return nil, fault.From(err).At(fmt.Sprintf("sources[%d].entry", i))
		}
	}
	return inputs, nil
}

func (s *Service) openOne(ctx context.Context, agency string, source *Source) (*input, error) {
	if source.Entry = catalog.ParseCode(source.Entry); source.Entry == "" {
		return nil, fault.ErrRequired.New()
	}
	x := s.Index.Reader()
	in := &input{entry: x.Record(ledgerpb.EntryKey(source.Entry)).GetEntry()}
	if in.live = x.Content(source.Entry, in.entry.GetLive()); in.live == nil {
		return nil, cmp.Or[error](x.Err, rules.ErrNotLive.New(fmt.Sprintf("%.40s", source.Entry)))
	}
	var spec view.Spec
	if in.entry.Agency == agency {
		source.Grant = ""
		for _, item := range in.live.Items {
			spec.Items = append(spec.Items, item.Name)
		}
	} else if err := s.permit(ctx, agency, source, in); err != nil {
		return nil, err
	} else {
		spec = in.permit.Spec
	}
	shown, err := view.Compile(view.Columns(in.live.Items), spec, nil)
	if err != nil {
		return nil, err
	}
	in.columns = shown.Columns
	for _, column := range in.columns {
		in.masks = append(in.masks, cmp.Or(spec.Masks[column.Name], inheritedMask(in.live, column.Name)))
	}
	return in, rules.CheckLive(in.entry)
}

// inheritedMask is the mask that an item of a thematic entry was read through.
func inheritedMask(content *ledgerpb.Content, name string) string {
	for i, descent := range content.GetDerivation().GetItems() {
		if content.Items[i].Name == name && !rules.Counts(descent.Function) {
			return descent.Mask
		}
	}
	return ""
}

func (s *Service) permit(ctx context.Context, agency string, source *Source, in *input) (err error) {
	if source.Grant == "" {
		var consented bool // without any such grant, another is named, so that the refusal says what it lacks
		err = s.Index.Since(index.GrantsOf(source.Entry), 0, func(item index.Item) error {
			if grant := item.GetGrant(); s.usable(grant, agency) && !consented {
				source.Grant, consented = grant.Id, grant.Terms.GetOnward()
			}
			return nil
		})
	}
	named, readErr := s.Index.Get(ledgerpb.GrantKey(source.Grant))
	if grant := named.GetGrant(); err != nil || readErr != nil || grant.GetEntry() != source.Entry || grant.Consumer != agency || !rules.GivesRows(grant.Mode) {
		return cmp.Or[error](err, readErr, rules.ErrNoGrant.New())
	}
	if in.permit, err = s.sharing.Permit(ctx, sharing.Use{Grant: source.Grant, Who: access.Node}); err == nil {
		in.entry, in.live = in.permit.Entry, in.permit.Live
	}
	return err
}

func (s *Service) usable(grant *ledgerpb.Grant, agency string) bool {
	if !rules.Copied(grant.Mode) && s.Index.Reader().Record(ledgerpb.EntryKey(grant.Entry)).GetEntry().GetNode() != s.NodeID {
		return false
	}
	return grant.Consumer == agency && grant.Terms.GetEnvironment() != rules.Development && rules.GivesRows(grant.Mode) &&
		rules.GrantState(grant, time.Now().UnixMilli()) == rules.GrantActive
}

func (in *input) place(name string) int {
	return in.columns.Index(name)
}

// read opens a source's current rows, checked against the ledger, and notes which they are. Another
// agency's come only through its grant's reader.
func (s *Service) read(ctx context.Context, in *input) (iter.Seq2[*lake.Row, error], error) {
	read := &in.reading
	read.Entry, read.Version = in.entry.Code, in.entry.Live.Number
	if p := in.permit; p != nil {
		reader, err := s.sharing.Read(ctx, p, sharing.Reading{})
		if err != nil {
			return nil, err
		}
		read.Grant, read.GrantRevision, read.ResourceRevision = p.Grant.Id, p.Revision, p.ResourceRevision
		read.FirstBatch, read.LastBatch, read.Withdrawals = reader.Mark.First, reader.Mark.Last, p.Resource.GetWithdrawals()
		return reader.Rows(ctx), nil
	}
	records, err := s.Ledger.Read(ctx, ledgerpb.ResourceKey(read.Entry))
	if err != nil {
		return nil, err
	}
	resource, x := records[0].GetResource(), s.Index.Reader()
	if !rules.Attached(in.entry, resource) {
		return nil, sharing.ErrNoData.New(read.Entry)
	}
	batches, err := s.Platform.Batches(ctx, read.Entry, resource.BaseBatch, resource.LastBatch)
	if err := cmp.Or(err, rules.CheckSources(in.entry, in.live, x.Record, time.Now().UnixMilli()), x.Err); err != nil {
		return nil, err
	}
	state, err := s.Lake.Common().State(ctx, batches)
	if err != nil {
		return nil, err
	} else if len(state.Records) == 0 {
		return nil, sharing.ErrNoData.New(read.Entry)
	}
	read.ResourceRevision, read.FirstBatch, read.LastBatch = records[0].Revision, state.Records[0].Number, state.Records[len(state.Records)-1].Number
	read.Withdrawals = resource.Withdrawals
	return state.Rows(ctx), nil
}
