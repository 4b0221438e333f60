package rules

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// EntryCodePrefix is what the codes of an agency's entries of one level start with.
func EntryCodePrefix(agency, level string) string {
	return fmt.Sprintf("%s%03d/", agency, Levels.Rank(level)+1)
}

// Proposed is the version that an entry's next publication would show.
func Proposed(entry *ledgerpb.Entry) *ledgerpb.VersionRef {
	if entry.Pending || entry.Live == nil {
		return entry.Latest
	}
	return entry.Live
}

func entryRecord(entry *ledgerpb.Entry) *ledgerpb.Record {
	return &ledgerpb.Record{Body: &ledgerpb.Record_Entry{Entry: entry}}
}

// entry returns a copy of an entry that the caller may change.
func (t *transaction) entry(code string) (*ledgerpb.Entry, error) {
	entry := t.get(ledgerpb.EntryKey(code)).GetEntry()
	if entry == nil {
		return nil, fault.ErrNotFound.New(EntryNoun, clip(code))
	}
	return proto.CloneOf(entry), nil
}

func (t *transaction) content(code string, version *ledgerpb.VersionRef) *ledgerpb.Content {
	if content := t.get(ledgerpb.VersionKey(code, version.GetNumber())).GetVersion().GetContent(); content != nil {
		return content
	}
	return new(ledgerpb.Content) // only when the store has failed
}

// saveEntry writes a new version. The published one, if any, stands until this one is reviewed.
func (t *transaction) saveEntry(c *ledgerpb.SaveEntry) (*stored, error) {
	key, action := ledgerpb.EntryKey(c.Code), Edit
	var entry *ledgerpb.Entry
	var err error
	if c.Revision == 0 {
		action = Create
		entry, err = t.newEntry(c)
	} else {
		entry, err = t.entryToChange(c.Code, c.Revision, Edit)
	}
	if err != nil {
		return nil, err
	}
	if err := CheckDraft(entry.Level, c.Content); err != nil {
		return nil, err
	}
	version := &ledgerpb.Version{
		Code: c.Code, Number: entry.Latest.GetNumber() + 1, Previous: entry.Latest.GetDigest(), Content: c.Content,
	}
	// The entry's own key, read above, guards this one against a second writer.
	saved := t.putNext(ledgerpb.VersionKey(c.Code, version.Number), action,
		&ledgerpb.Record{Body: &ledgerpb.Record_Version{Version: version}})
	entry.Latest = &ledgerpb.VersionRef{Number: version.Number, Digest: saved.record.Digest(saved.value), Name: c.Content.Name}
	entry.Pending, entry.Stage, entry.Intent = true, StateDraft, ""
	t.addAuthor(entry)
	return t.put(key, action, entryRecord(entry)), nil
}

func (t *transaction) newEntry(c *ledgerpb.SaveEntry) (*ledgerpb.Entry, error) {
	if err := t.workFor(c.Agency, cataloger, reviewer); err != nil {
		return nil, err
	}
	var check checker
	if check.needChoice("level", c.Level, Levels); check.err() != nil {
		return nil, check.err()
	}
	if prefix := EntryCodePrefix(c.Agency, c.Level); !strings.HasPrefix(c.Code, prefix) || !codeForm.MatchString(c.Code) {
		return nil, ErrForm.New(prefix + "000001").At("code")
	}
	if t.get(ledgerpb.EntryKey(c.Code)) != nil {
		return nil, ErrExists.New(EntryNoun, c.Code)
	}
	return &ledgerpb.Entry{Code: c.Code, Node: t.Node, Agency: c.Agency, Level: c.Level}, nil
}

// entryToChange returns an entry of this node, as the actor last saw it, that allows the action.
func (t *transaction) entryToChange(code string, revision uint64, action string) (*ledgerpb.Entry, error) {
	entry, err := t.entry(code)
	if err != nil {
		return nil, err
	}
	if err := t.working(entry.Agency); err != nil {
		return nil, err
	}
	if err := t.current(ledgerpb.EntryKey(code), revision); err != nil {
		return nil, err
	}
	return entry, MayStep(entry, t.actor, action)
}

func (t *transaction) addAuthor(entry *ledgerpb.Entry) {
	if !slices.Contains(entry.Authors, t.actor.Account) {
		entry.Authors = append(entry.Authors, t.actor.Account)
	}
}
