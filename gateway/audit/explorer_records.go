package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// LedgerRecord is one revision of any record, as far as the caller may see it.
type LedgerRecord struct {
	Key         string          `json:"key"`
	Kind        string          `json:"kind"`
	Revision    uint64          `json:"revision"`
	Time        time.Time       `json:"time"`
	Action      string          `json:"action"`
	Entry       string          `json:"entry,omitempty" doc:"The code of the entry that it is about"`
	Name        string          `json:"name,omitempty" doc:"That entry's, or else the record's own"`
	Summary     fault.Text      `json:"summary" doc:"The action in words"`
	Actor       *Actor          `json:"actor,omitempty"`
	Digest      string          `json:"digest"`
	Block       uint64          `json:"block"`
	Transaction string          `json:"transaction"`
	Content     json.RawMessage `json:"content,omitempty"`
}

// RecordRequest asks for a record's revisions.
type RecordRequest struct {
	Key string `query:"key" required:"true" doc:"Such as grant/310-4"`
	page.Request
}

// sight is how much of a revision a caller may see.
type sight int

const (
	seesNothing sight = iota
	seesEvent         // that it happened, but not the record, which may name a draft
	seesContent       // but not who wrote it
	seesAll
)

// Revisions pages those of a record's revisions that the caller may see, the latest first.
func (s *Service) Revisions(ctx context.Context, who access.Principal, in RecordRequest) (found page.Of[LedgerRecord], err error) {
	history, err := s.platform.Index.History(in.Key)
	if err != nil {
		return found, err
	}
	slices.Reverse(history)
	if found, err = s.records(ctx, who, history, in.Request); err == nil && found.Total == 0 {
		err = fault.ErrNotFound.New(recordNoun, in.Key)
	}
	return found, err
}

type sighted struct {
	index.Item
	sight sight
	view  *view // of its entry, if it has one
}

// records pages those of some revisions that the caller may see.
func (s *Service) records(ctx context.Context, who access.Principal, items []index.Item, r page.Request) (page.Of[LedgerRecord], error) {
	seen, views := page.Gather[sighted](r), map[string]*view{}
	for _, item := range items {
		var err error
		one, code := sighted{Item: item}, item.EntryCode()
		if code == "" {
			one.sight, err = s.sight(who, item)
		} else {
			if one.view = views[code]; one.view == nil {
				if one.view, err = s.view(who, code); fault.ErrNotFound.Is(err) {
					continue
				} else if err != nil {
					return page.Of[LedgerRecord]{}, err
				}
				views[code] = one.view
			}
			one.sight, err = one.view.sightInEntry(item)
		}
		if err != nil {
			return page.Of[LedgerRecord]{}, err
		} else if one.sight != seesNothing {
			seen.Add(one)
		}
	}
	return page.Map(seen.Of, func(one sighted) (LedgerRecord, error) { return s.present(ctx, one) })
}

// sight decides for a record that is about no entry. A kind that it does not name is for auditors alone.
func (s *Service) sight(who access.Principal, item index.Item) (sight, error) {
	reader := s.platform.Index.Reader()
	switch item.Body.(type) {
	case *ledgerpb.Record_Outcome: // it only makes repeating a command harmless
		return seesNothing, nil
	case *ledgerpb.Record_Finding:
		if seesFinding(who, item.GetFinding(), reader) {
			return seesAll, reader.Err
		}
	case *ledgerpb.Record_Node, *ledgerpb.Record_Agency, *ledgerpb.Record_Category, *ledgerpb.Record_CodeList:
		if !who.Is(access.Auditor) && reader.Item(item.Key).GetRevision() == item.Revision {
			return seesContent, reader.Err
		}
	}
	if who.Is(access.Auditor) {
		return seesAll, reader.Err
	}
	return seesNothing, reader.Err
}

// sightInEntry gives what the entry's provenance and receipts give.
func (v *view) sightInEntry(item index.Item) (sight, error) {
	switch {
	case !v.insider && item.GetVersion() != nil:
		if published, err := v.mayProve(item.Key); err != nil || !published {
			return seesNothing, err
		}
		return seesContent, nil
	case !v.sees(item):
		return seesNothing, v.reader.Err
	case !v.insider && item.GetEntry() != nil:
		return seesEvent, nil
	}
	return seesAll, v.reader.Err
}

func (s *Service) present(ctx context.Context, one sighted) (r LedgerRecord, err error) {
	r = LedgerRecord{
		Key: one.Key, Kind: string(kindName(one.Record)), Revision: one.Revision, Time: one.Time(), Action: one.Stamp.GetAction(),
		Entry: one.EntryCode(), Name: cmp.Or(one.GetAgency().GetName(), one.GetNode().GetName()),
		Digest: lake.NameDigest(one.Hash()), Block: one.Place.Block, Transaction: one.Place.Transaction,
	}
	if v := one.view; v != nil {
		r.Name, r.Summary = v.entryName(), v.summary(one.Item)
	} else {
		r.Summary = plainSummary(one.Item)
	}
	if one.sight == seesAll {
		actor, err := s.actor(ctx, one.Stamp, true)
		if err != nil {
			return r, err
		}
		r.Actor = &actor
	}
	if body := one.ProtoReflect().WhichOneof(recordBody); one.sight >= seesContent && body != nil {
		r.Content, err = protojson.MarshalOptions{UseProtoNames: true}.Marshal(one.ProtoReflect().Get(body).Message().Interface())
	}
	return r, err
}
