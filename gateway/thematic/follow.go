package thematic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// PerHour is how often an entry is refreshed by itself. Each refresh stores all of its data again,
// and a source may change every second.
const PerHour = 6

// standing is where a thematic entry's data stands, by the index.
type standing struct {
	entry *ledgerpb.Entry
	live  *ledgerpb.Content
	task  *ledgerpb.Task // the latest on its present structure
	last  index.Item     // its latest batch in that structure

	stopped  error // why it can be neither refreshed nor shared
	outdated bool  // its data cannot be shared until it is refreshed
	behind   bool  // a refresh would read something else
	waiting  bool  // a source has no data that could be read
	due      bool
}

func (s *Service) standingOf(code string) (standing, error) {
	x, now := s.Index.Viewer(), time.Now()
	t := standing{entry: x.Record(ledgerpb.EntryKey(code)).GetEntry()}
	if t.live = x.Content(code, t.entry.GetLive()); t.live.GetDerivation() == nil {
		return t, x.Err
	}
	err := s.Index.Since(index.TasksOf(code), 0, func(item index.Item) error {
		if task := item.GetTask(); task.Epoch == t.entry.Epoch && (t.task == nil || t.task.Closed && !task.Closed) {
			t.task = task
		}
		return nil
	})
	number := x.Record(ledgerpb.ResourceKey(code)).GetResource().GetLastBatch()
	if t.last = x.Item(ledgerpb.BatchKey(code, number)); t.last.GetBatch().GetEpoch() != t.entry.Epoch {
		t.last = index.Item{}
	}
	if t.stopped = cmp.Or(rules.CheckLive(t.entry), rules.CheckDerivable(t.entry, t.live, x.Record, now.UnixMilli())); t.stopped != nil {
		return t, cmp.Or(err, x.Err)
	}
	t.outdated = rules.CheckSources(t.entry, t.live, x.Record, now.UnixMilli()) != nil
	t.behind = t.last.GetBatch().GetVersion() != t.entry.Live.Number
	for i, source := range t.live.Derivation.Sources {
		origin, resource := x.Record(ledgerpb.EntryKey(source.Entry)).GetEntry(), x.Record(ledgerpb.ResourceKey(source.Entry))
		from := x.Content(source.Entry, origin.GetLive())
		t.waiting = t.waiting || !rules.Attached(origin, resource.GetResource()) || rules.CheckSources(origin, from, x.Record, now.UnixMilli()) != nil
		if !t.behind {
			read := t.last.GetBatch().Lineage.Sources[i]
			t.behind = read.ResourceRevision != resource.GetRevision() || read.Scope != rules.Scope(x.Record(ledgerpb.GrantKey(source.Grant)).GetGrant(), from, x.Record)
		}
	}
	rested := number < PerHour || now.Sub(x.Item(ledgerpb.BatchKey(code, number+1-PerHour)).Recorded()) > time.Hour
	t.due = t.behind && !t.waiting && (rested || t.outdated || !t.last.Found()) && !t.task.GetClosed() && !t.task.GetPaused()
	return t, cmp.Or(err, x.Err)
}

// follow looks at an entry that has changed and at those derived from it or, given "", at all.
func (s *Service) follow(ctx context.Context, changed string) error {
	codes, err := s.Index.Derived(changed)
	if changed != "" {
		codes = append(codes, changed)
	}
	for _, code := range codes {
		err = errors.Join(err, s.keepUp(ctx, code, code == changed))
	}
	return err
}

func (s *Service) keepUp(ctx context.Context, code string, itselfChanged bool) error {
	now, err := s.standingOf(code)
	switch {
	case err != nil || now.live.GetDerivation() == nil || now.entry.Offline:
		return err
	case now.stopped != nil:
		return s.tellStopped(ctx, now)
	case now.entry.Node != s.NodeID:
		return s.tellProviders(ctx, now)
	case !now.due:
		return nil
	}
	if now.task == nil {
		if now.task, err = s.collection.StartDerived(ctx, now.entry, nil); err != nil {
			return err
		}
	}
	if err := s.tellProviders(ctx, now); err != nil {
		return err
	}
	return s.collection.QueueRefresh(ctx, now.task, itselfChanged)
}

// tellProviders tells each provider, once for each definition, what its data goes into.
func (s *Service) tellProviders(ctx context.Context, now standing) error {
	x := s.Index.Reader()
	var notices []inbox.Notice
	for _, source := range now.live.Derivation.Sources {
		if origin := x.Record(ledgerpb.EntryKey(source.Entry)).GetEntry(); source.Grant != "" {
			notices = append(notices, notice(origin.Agency, "thematic.derived", now, fmt.Sprint(source.Entry, now.live.Derivation.Definition),
				"%s derives “%s” from your “%s”, under grant %s.", "%s的主题目录“%s”使用了贵部门的“%s”（授权 %s）。",
				x.AgencyName(now.entry.Agency), now.live.Name, origin.Live.Name, source.Grant))
		}
	}
	return cmp.Or(x.Err, s.tell(ctx, notices))
}

// tellStopped tells the entry's agency and its consumers, once for each cause.
func (s *Service) tellStopped(ctx context.Context, now standing) error {
	why := fault.From(now.stopped).Problems()[0].Text
	cause := fmt.Sprint(now.last.GetBatch().GetNumber(), why.EN)
	notices := []inbox.Notice{notice(now.entry.Agency, "thematic.stopped", now, cause,
		"“%s” is neither refreshed nor shared: %s", "主题目录“%s”已停止刷新和共享：%s", now.live.Name, why)}
	err := s.Index.Since(index.GrantsOf(now.entry.Code), 0, func(item index.Item) error {
		if grant := item.GetGrant(); rules.GrantState(grant, time.Now().UnixMilli()) == rules.GrantActive {
			notices = append(notices, notice(grant.Consumer, "thematic.stopped", now, cause,
				"“%s” is not shared for now, because its provider can no longer use one of its sources.", "主题目录“%s”因来源不可用而暂停共享。", now.live.Name))
		}
		return nil
	})
	return cmp.Or(err, s.tell(ctx, notices))
}

// tell leaves other nodes' agencies to those nodes, which follow the same records.
func (s *Service) tell(ctx context.Context, notices []inbox.Notice) error {
	x := s.Index.Reader()
	notices = slices.DeleteFunc(notices, func(n inbox.Notice) bool {
		return x.Record(ledgerpb.AgencyKey(n.Agency)).GetAgency().GetNode() != s.NodeID
	})
	return cmp.Or(x.Err, s.inbox.Post(ctx, notices...))
}

func notice(agency, kind string, about standing, cause, english, chinese string, args ...any) inbox.Notice {
	code := about.entry.Code
	return inbox.Notice{
		Agency: agency, Kind: kind, Entry: code, Link: inbox.EntryLink(code) + "/derivation", Cause: kind + code + cause,
		Text: fault.Textf(english, chinese, args...),
	}
}
