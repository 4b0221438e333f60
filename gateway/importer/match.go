package importer

import (
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/agencies"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// provider is an agency that a file names. One that is still to be created has no id and no problem.
type provider struct {
	id, name string
	problem  *fault.Error
}

// provider gives the same value for every spelling of one agency.
func (r *run) provider(text string) *provider {
	if p := r.providers[text]; p != nil {
		return p
	}
	key := tabular.Key(text)
	p := r.providers[key]
	if p == nil {
		p = &provider{name: tabular.CleanName(text)}
		switch {
		case text == "":
			p.problem = errNoProvider.New()
		case !r.settings.CreateAgencies || isNothing(text):
			p.problem = errNoAgency.New(tabular.Excerpt(text))
		default:
			if err := (agencies.Profile{Name: p.name}).Check(); err != nil {
				p.problem = fault.From(err)
			}
		}
	}
	r.providers[text], r.providers[key] = p, p
	return p
}

// loadProviders knows every agency by id, name and credit code. As elsewhere, a name means this
// node's working agency before any other.
func (r *run) loadProviders() error {
	all, err := r.agencies.All()
	for _, a := range all {
		p := &provider{id: a.ID, name: a.Name}
		switch {
		case !a.Own:
			p.problem = rules.ErrOtherNode.New()
		case a.State == agencies.Merged:
			p.problem = rules.ErrMerged.New(a.Name)
		case a.State == agencies.Disabled:
			p.problem = rules.ErrDisabled.New(a.Name)
		case r.who.Role.InAgency() && a.ID != r.who.Agency:
			p.problem = rules.ErrOtherAgency.New()
		}
		r.providers[a.ID] = p
		for _, name := range []string{a.Name, a.CreditCode} {
			if key := tabular.Key(name); key != "" && (r.providers[key] == nil || a.Own && a.State != agencies.Merged) {
				r.providers[key] = p
			}
		}
	}
	return err
}

// visible returns the entry with a code, if there is one that the importer may see.
func (r *run) visible(reader *index.Reader, code string) *ledgerpb.Entry {
	if code == "" {
		return nil
	}
	entry := reader.Record(ledgerpb.EntryKey(code)).GetEntry()
	if entry == nil || entry.Live == nil && !r.catalog.Insider(r.who, entry) {
		return nil
	}
	return entry
}

func (r *run) ownerOf(code string) string { return r.visible(r.reader, code).GetAgency() }

// named returns the codes of an agency's entries with a name. Discarded ones count only if alone.
func (s *Service) named(reader *index.Reader, agency, level, name string) []string {
	if agency == "" {
		return nil
	}
	codes, err := s.platform.Index.Named(agency, level, name)
	if reader.Err == nil {
		reader.Err = err
	}
	if len(codes) < 2 {
		return codes
	}
	last := codes[len(codes)-1]
	codes = slices.DeleteFunc(codes, func(code string) bool {
		return rules.State(reader.Record(ledgerpb.EntryKey(code)).GetEntry()) == rules.StateDiscarded
	})
	if len(codes) == 0 {
		return []string{last}
	}
	return codes
}

// matchAll finds the entry that each record stands for. Going by what is on the chain, and by no
// memory of earlier imports, is what makes an import safe to repeat.
func (r *run) matchAll() error {
	claimed := map[string]*record{}
	for _, entry := range r.records {
		if entry.provider == nil {
			continue
		}
		if entry.provider.problem != nil {
			entry.reject(entry.rows[0].placeOf(fieldAgency), entry.provider.problem)
			continue
		}
		r.match(entry)
		if other := claimed[entry.code]; other != nil {
			entry.reject(entry.rows[0].placeOf(fieldName), warnRepeated.New(other.rows[0].Line))
		} else if entry.code != "" {
			claimed[entry.code] = entry
		}
	}
	return r.reader.Err
}

func (r *run) match(entry *record) {
	first, coded := entry.rows[0], r.visible(r.reader, entry.given)
	named := r.named(r.reader, entry.provider.id, entry.level, entry.name)
	if coded != nil {
		was := plain(rules.Proposed(coded).GetName())
		same := coded.Agency == entry.provider.id && coded.Level == entry.level
		// A code whose entry is on another row of the file is from another chain, not a renaming.
		renames := same && r.byIdentity[identity{entry.provider, entry.level, was}] == nil
		switch {
		case same && was == entry.name:
			entry.code = entry.given
			return
		case renames && len(named) == 0:
			entry.code = entry.given
			entry.warn(first.placeOf(fieldName), warnRenamed.New(was))
			return
		case renames, was == entry.name && len(named) == 0:
			entry.reject(first.placeOf(fieldCode), errCodeTaken.New())
			return
		}
	}
	if entry.given != "" {
		entry.warn(first.placeOf(fieldCode), warnForeignCode.New(tabular.Excerpt(entry.given)))
	}
	if len(named) > 1 {
		entry.reject(first.placeOf(fieldName), errSameName.New(strings.Join(named[:min(len(named), 5)], ", ")))
	} else if len(named) == 1 {
		entry.code = named[0]
	}
}
