package catalog

import (
	"cmp"
	"context"
	"encoding/hex"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Summary is an entry in a list. Outsiders see nothing of its open work.
type Summary struct {
	Code        string    `json:"code"`
	Name        string    `json:"name"`
	Level       string    `json:"level" enum:"duty,system,data"`
	State       string    `json:"state" enum:"draft,submitted,signed,returned,published,offline,discarded"`
	Stage       string    `json:"stage,omitempty" doc:"Where its open work stands"`
	Intent      string    `json:"intent,omitempty" doc:"What the request under review asks for: publish or offline"`
	Revision    uint64    `json:"revision,omitempty" doc:"Counts every change; send it back with an edit or a step"`
	Version     uint32    `json:"version" doc:"The version that the other fields are taken from"`
	Agency      string    `json:"agency"`
	AgencyName  string    `json:"agency_name"`
	Node        string    `json:"node"`
	Abstract    string    `json:"abstract,omitempty"`
	Category    string    `json:"category,omitempty"`
	Sharing     string    `json:"sharing,omitempty"`
	Opening     string    `json:"opening,omitempty"`
	Grade       string    `json:"grade,omitempty"`
	Items       int       `json:"items"`
	Attached    bool      `json:"attached" doc:"Whether it has data in its present structure"`
	UpdatedAt   time.Time `json:"updated_at"`
	PublishedAt time.Time `json:"published_at,omitzero"`

	// Content is that of Version. Others may share it, so it must not be changed.
	Content *ledgerpb.Content `json:"-"`
}

// Version is one text of an entry. It never changes, and is linked by hash to the one before.
type Version struct {
	Number   uint32            `json:"number"`
	Digest   string            `json:"digest"`
	Previous string            `json:"previous,omitempty" doc:"The digest of the version before"`
	Time     time.Time         `json:"time"`
	Actor    *ledgerpb.Actor   `json:"actor"`
	Place    index.Place       `json:"place"`
	Content  *ledgerpb.Content `json:"content"`
	Private  *Private          `json:"private,omitempty"`
}

// Entry is all that a principal may see of one entry now.
type Entry struct {
	Summary
	Live         *Version      `json:"live,omitempty" doc:"The last version published"`
	Proposed     *Version      `json:"proposed,omitempty" doc:"The version that is not published yet"`
	Changes      []Change      `json:"changes,omitempty" doc:"From live to proposed"`
	Reason       string        `json:"reason,omitempty" doc:"Why the last step was taken"`
	Actions      []string      `json:"actions" doc:"edit, and the steps that the caller may take now"`
	Verification *Verification `json:"verification,omitempty"`
	// Problems is what keeps the proposed version from being published.
	Problems fault.List `json:"-"`
	Insider  bool       `json:"-"`
}

// shown is the version that stands for an entry: the published one, as long as there is one.
func shown(entry *ledgerpb.Entry) *ledgerpb.VersionRef { return cmp.Or(entry.Live, entry.Latest) }

func (s *Service) summary(p access.Principal, reader *index.Reader, item index.Item, number uint32, content *ledgerpb.Content) Summary {
	entry := item.GetEntry()
	sum := Summary{
		Code: entry.Code, Name: content.GetName(), Level: entry.Level, State: rules.State(entry), Version: number,
		Agency: entry.Agency, AgencyName: reader.AgencyName(entry.Agency), Node: entry.Node,
		Abstract: content.GetAbstract(), Category: content.GetCategory(), Sharing: content.GetSharing(),
		Opening: content.GetOpening(), Grade: content.GetGrade(), Items: len(content.GetItems()), Content: content,
	}
	if entry.Live != nil {
		sum.PublishedAt = time.UnixMilli(entry.PublishedAt).UTC()
		sum.UpdatedAt = sum.PublishedAt
		sum.Attached = entry.Level == rules.LevelData && rules.Attached(entry, reader.Record(ledgerpb.ResourceKey(entry.Code)).GetResource())
	}
	if s.Insider(p, entry) {
		sum.Stage, sum.Intent, sum.Revision, sum.UpdatedAt = entry.Stage, entry.Intent, item.Revision, item.Time()
	}
	return sum
}

// version shows outsiders the contact, whom they need to reach, but no further columns.
func (s *Service) version(ctx context.Context, code string, number uint32, insider bool) (*Version, error) {
	item, err := s.platform.Index.Get(ledgerpb.VersionKey(code, number))
	if err != nil || !item.Found() {
		return nil, cmp.Or[error](err, ErrCopy.New(number))
	}
	v := item.GetVersion()
	version := &Version{
		Number: v.Number, Digest: hex.EncodeToString(item.Hash()), Previous: hex.EncodeToString(v.Previous),
		Time: item.Time(), Actor: item.Stamp.Actor, Place: item.Place, Content: v.Content,
	}
	private, err := s.private(ctx, v.Content.Private)
	if !insider {
		private.Extra = nil
	}
	if !private.equal(Private{}) {
		version.Private = &private
	}
	return version, err
}

// Get returns an entry.
func (s *Service) Get(ctx context.Context, p access.Principal, code string) (Entry, error) {
	item, err := s.Find(p, code)
	if err != nil {
		return Entry{}, err
	}
	reader, entry := s.platform.Index.Reader(), item.GetEntry()
	view := Entry{Insider: s.Insider(p, entry), Actions: []string{}}
	if entry.Live != nil {
		if view.Live, err = s.version(ctx, entry.Code, entry.Live.Number, view.Insider); err != nil {
			return Entry{}, err
		}
	}
	if view.Insider {
		if err := s.addWork(ctx, p, &view, entry, reader); err != nil {
			return Entry{}, err
		}
	}
	version := cmp.Or(view.Live, view.Proposed)
	view.Summary = s.summary(p, reader, item, version.Number, version.Content)
	view.Verification, err = s.verification(ctx, reader.Item(ledgerpb.VerificationKey(entry.Code)), view.Insider)
	return view, cmp.Or(err, reader.Err)
}

func (s *Service) addWork(ctx context.Context, p access.Principal, view *Entry, entry *ledgerpb.Entry, reader *index.Reader) (err error) {
	if entry.Pending || entry.Live == nil {
		if view.Proposed, err = s.version(ctx, entry.Code, entry.Latest.Number, true); err != nil {
			return err
		}
		if view.Live != nil {
			view.Changes = Compare(view.Live.Content, view.Proposed.Content)
		}
		proposedKey := ledgerpb.VersionKey(entry.Code, entry.Latest.Number)
		lookup := func(key string) *ledgerpb.Record {
			if key == proposedKey { // decoded just above
				return &ledgerpb.Record{Body: &ledgerpb.Record_Version{Version: &ledgerpb.Version{Content: view.Proposed.Content}}}
			}
			return reader.Record(key)
		}
		refusal := cmp.Or(rules.CheckPublishable(entry, lookup), rules.CheckDerivable(entry, view.Proposed.Content, lookup, time.Now().UnixMilli()))
		if refusal != nil {
			view.Problems = fault.From(refusal).Problems()
		}
	}
	if actor := ledger.Actor(p); entry.Node == s.platform.NodeID {
		for _, action := range append([]string{rules.Edit}, rules.Steps.Values()...) {
			if rules.CanStep(entry, actor, action) {
				view.Actions = append(view.Actions, action)
			}
		}
	}
	view.Reason, err = s.platform.Notes.Text(ctx, entry.Reason)
	return err
}

// PrivateOf returns what a summary's version keeps off chain, to an insider only.
func (s *Service) PrivateOf(ctx context.Context, p access.Principal, sum Summary) (Private, error) {
	if !s.Insider(p, &ledgerpb.Entry{Node: sum.Node, Agency: sum.Agency}) {
		return Private{}, nil
	}
	return s.private(ctx, sum.Content.GetPrivate())
}
