package search

import (
	"slices"
	"strings"
)

const (
	segmentValues = 1<<16 - 1 // distinct terms, and distinct labels
	segmentText   = 1 << 26   // bytes
	docValues     = 30000
)

// A term is a short text that many documents share. Its kind is one of these.
const (
	itemTerm byte = iota
	keywordTerm
	providerTerm
)

// label is a facet's value or an audience.
type label struct {
	Name, Value string
	Audience    bool
}

// record is a document with its text folded, on its way into a segment.
type record struct {
	id             string
	order          int64
	name, abstract text
	terms          lists[byte] // each is a kind followed by a text
	labels         []label
}

func (r *record) fill(d *Doc) {
	r.id, r.order = strings.Clone(d.ID), d.Order
	r.name, r.abstract = fold(r.name[:0], d.Name), fold(r.abstract[:0], d.Abstract)
	r.terms.reset()
	r.addTerms(providerTerm, d.Provider)
	r.addTerms(itemTerm, d.Items...)
	r.addTerms(keywordTerm, d.Keywords...)
	r.labels = r.labels[:0]
	for _, audience := range d.Audience {
		r.labels = append(r.labels, label{Value: audience, Audience: true})
	}
	for _, f := range d.Facets {
		r.labels = append(r.labels, label{Name: f.Name, Value: f.Value})
	}
	r.labels = r.labels[:min(len(r.labels), docValues)]
}

func (r *record) addTerms(kind byte, terms ...string) {
	for _, term := range terms {
		if term != "" && r.terms.len() <= docValues {
			r.terms.Data = fold(append(r.terms.Data, kind), term)
			r.terms.end()
		}
	}
}

// segment is a run of documents, numbered from 0. Snapshots hold the exported fields, here and in
// the types below; the rest is derived.
type segment struct {
	Live      docSet
	IDs       []string
	Orders    []int64
	Items     []uint16 // how many distinct items each document has
	Names     column
	Abstracts column

	Terms     column
	TermKinds []byte
	HasTerm   relation
	Labels    []label
	HasLabel  relation

	dead     int
	termIDs  map[string]uint16 // dropped when the segment is sealed
	labelIDs map[label]uint16
	// Once it is sealed, these have its documents as a query without words sorts them.
	byOrder, byID []uint16
}

func newSegment() *segment {
	return &segment{
		Names: column{layout: nameLayout}, Abstracts: column{layout: abstractLayout}, Terms: column{layout: termLayout},
		termIDs: map[string]uint16{}, labelIDs: map[label]uint16{},
	}
}

func (s *segment) fits(r *record) bool {
	return len(s.IDs) < segmentDocs &&
		len(s.TermKinds)+r.terms.len() <= segmentValues && len(s.Labels)+len(r.labels) <= segmentValues &&
		len(s.Names.Texts.Data)+len(s.Abstracts.Texts.Data)+len(s.Terms.Texts.Data) < segmentText
}

func (s *segment) add(r *record) (doc int) {
	doc = len(s.IDs)
	s.Live.add(doc)
	s.IDs, s.Orders = append(s.IDs, r.id), append(s.Orders, r.order)
	s.Names.add(r.name)
	s.Abstracts.add(r.abstract)
	var items uint16
	for i := range r.terms.len() {
		if term := r.terms.at(i); s.HasTerm.link(s.termID(term)) && term[0] == itemTerm {
			items++
		}
	}
	s.HasTerm.Values.end()
	s.Items = append(s.Items, items)
	for _, l := range r.labels {
		s.HasLabel.link(s.labelID(l))
	}
	s.HasLabel.Values.end()
	return doc
}

func (s *segment) termID(term []byte) uint16 {
	id, ok := s.termIDs[string(term)]
	if !ok {
		id = uint16(len(s.TermKinds))
		s.termIDs[string(term)] = id
		s.TermKinds = append(s.TermKinds, term[0])
		s.Terms.add(term[1:])
	}
	return id
}

func (s *segment) labelID(l label) uint16 {
	id, ok := s.labelIDs[l]
	if !ok {
		id = uint16(len(s.Labels))
		l.Name, l.Value = strings.Clone(l.Name), strings.Clone(l.Value)
		s.labelIDs[l] = id
		s.Labels = append(s.Labels, l)
	}
	return id
}

// read copies a document back into a record.
func (s *segment) read(doc int, r *record) {
	r.id, r.order = s.IDs[doc], s.Orders[doc]
	r.name = append(r.name[:0], s.Names.at(doc)...)
	r.abstract = append(r.abstract[:0], s.Abstracts.at(doc)...)
	r.terms.reset()
	for _, id := range s.HasTerm.Values.at(doc) {
		r.terms.Data = append(r.terms.Data, s.TermKinds[id])
		r.terms.add(s.Terms.at(int(id)))
	}
	r.labels = r.labels[:0]
	for _, id := range s.HasLabel.Values.at(doc) {
		r.labels = append(r.labels, s.Labels[id])
	}
}

func (s *segment) kill(doc int) {
	s.Live.remove(doc)
	s.dead++
}

// wear is the share of the segment that is dead.
func (s *segment) wear() float64 { return float64(s.dead) / float64(len(s.IDs)) }

func (s *segment) columns() []*column { return []*column{&s.Names, &s.Abstracts, &s.Terms} }

// seal packs the segment. From here on only Live and dead change.
func (s *segment) seal() {
	s.IDs, s.Orders, s.Items, s.TermKinds = trimmed(s.IDs), trimmed(s.Orders), trimmed(s.Items), trimmed(s.TermKinds)
	for _, c := range s.columns() {
		c.seal()
	}
	s.HasTerm.seal(len(s.TermKinds))
	s.HasLabel.seal(len(s.Labels))
	s.termIDs = nil
	s.byOrder = s.sorted(func(doc uint16) hit { return hit{order: s.Orders[doc], id: s.IDs[doc]} })
	s.byID = s.sorted(func(doc uint16) hit { return hit{id: s.IDs[doc]} })
}

func (s *segment) sorted(as func(doc uint16) hit) []uint16 {
	docs := make([]uint16, len(s.IDs))
	for i := range docs {
		docs[i] = uint16(i)
	}
	slices.SortFunc(docs, func(a, b uint16) int { return compareHits(as(a), as(b)) })
	return docs
}

// labelled returns the documents that have any of the values, as labels otherwise equal to like.
func (s *segment) labelled(like label, values []string) (set docSet) {
	for _, like.Value = range values {
		if id, ok := s.labelIDs[like]; ok {
			s.HasLabel.mark(id, &set)
		}
	}
	return set
}
