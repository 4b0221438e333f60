package catalog

import (
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/search"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// An entry is searched as one document, and as a second while work is open on what was published.
// That one, like a discarded entry, is set aside: it shows only when its state is asked for, so
// that no list has an entry twice.
const (
	workSuffix = "+"

	everyone = "all"
	inside   = "inside:"
	aside    = "aside:"
)

// insiders lists the labels of those for whom Insider holds.
func insiders(kind string, entry *ledgerpb.Entry) []string {
	return []string{kind + entry.Agency, kind + "node:" + entry.Node, kind + "auditor"}
}

// audience is the label under which a principal is one of insiders, if any.
func (s *Service) audience(kind string, p access.Principal) []string {
	switch {
	case p.Role.InAgency():
		return []string{kind + p.Agency}
	case p.Is(access.Reviewer, access.Worker):
		return []string{kind + "node:" + s.platform.NodeID}
	case p.Is(access.Auditor):
		return []string{kind + "auditor"}
	}
	return nil
}

// documents gathers changes to the text index.
type documents struct {
	reader *index.Reader
	// fresh holds, by key, versions that are already decoded.
	fresh  map[string]*ledgerpb.Content
	names  map[string]string
	put    []search.Doc
	remove []string
}

func (s *Service) documents() *documents {
	return &documents{reader: s.platform.Index.Reader(), fresh: map[string]*ledgerpb.Content{}, names: map[string]string{}}
}

func (d *documents) add(item index.Item) {
	entry := item.GetEntry()
	state, audience, order := rules.State(entry), insiders(inside, entry), item.Stamp.Time
	switch state {
	case rules.StatePublished:
		audience, order = []string{everyone}, entry.PublishedAt
	case rules.StateDiscarded:
		audience = insiders(aside, entry)
	}
	d.put = append(d.put, d.doc(entry.Code, entry, shown(entry), state, audience, order))
	if entry.Live == nil {
		return
	}
	if id := entry.Code + workSuffix; entry.Stage == "" {
		d.remove = append(d.remove, id)
	} else {
		d.put = append(d.put, d.doc(id, entry, rules.Proposed(entry), entry.Stage, insiders(aside, entry), item.Stamp.Time))
	}
}

func (d *documents) doc(id string, entry *ledgerpb.Entry, version *ledgerpb.VersionRef, state string, audience []string, order int64) search.Doc {
	content := d.fresh[ledgerpb.VersionKey(entry.Code, version.Number)]
	if content == nil {
		content = d.reader.Content(entry.Code, version)
	}
	if d.names[entry.Agency] == "" {
		d.names[entry.Agency] = d.reader.AgencyName(entry.Agency)
	}
	doc := search.Doc{
		ID: id, Name: content.GetName(), Abstract: content.GetAbstract(), Provider: d.names[entry.Agency],
		Items: itemNames(content), Keywords: content.GetTags(), Audience: audience, Order: order,
		Facets: make([]search.Facet, 0, 10+len(content.GetTags())),
	}
	facet := func(name, value string) {
		if value != "" {
			doc.Facets = append(doc.Facets, search.Facet{Name: name, Value: value})
		}
	}
	facet("state", state)
	facet("level", entry.Level)
	facet("agency", entry.Agency)
	facet("sharing", content.GetSharing())
	facet("opening", content.GetOpening())
	facet("grade", content.GetGrade())
	for category := content.GetCategory(); category != ""; category = category[:max(strings.LastIndexByte(category, '/'), 0)] {
		facet("category", category) // an entry is in every category above its own
	}
	for _, tag := range content.GetTags() {
		facet("tag", tag)
	}
	return doc
}

func itemNames(content *ledgerpb.Content) []string {
	names := make([]string, len(content.GetItems()))
	for i, item := range content.GetItems() {
		names[i] = item.GetName()
	}
	return names
}

func (d *documents) flush(text *search.Index) error {
	if len(d.put) > 0 {
		text.Apply(d.put, d.remove)
	}
	d.put, d.remove = d.put[:0], d.remove[:0]
	return d.reader.Err
}
