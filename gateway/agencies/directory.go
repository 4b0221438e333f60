package agencies

import (
	"cmp"
	"slices"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// directory is every agency as of some block. It is never changed, only replaced.
type directory struct {
	all    []Agency
	keys   []string // of their names, in the same order
	byName map[string]Agency
	names  map[string]string // by id
}

// claim ranks the agencies that share a name.
func (a Agency) claim() (rank int) {
	if a.Own {
		rank += 2
	}
	if a.State != Merged {
		rank++
	}
	return rank
}

func (s *Service) directory() (*directory, error) {
	s.loading.Lock()
	defer s.loading.Unlock()
	if s.loaded != nil {
		return s.loaded, nil
	}
	d := &directory{all: []Agency{}, byName: map[string]Agency{}, names: map[string]string{}}
	err := s.platform.Index.Each(ledgerpb.AgencyKey(""), func(item index.Item) error {
		agency := s.view(item)
		d.all, d.names[agency.ID] = append(d.all, agency), agency.Name
		name := tabular.Key(agency.Name)
		d.keys = append(d.keys, name)
		if other, taken := d.byName[name]; !taken || agency.claim() > other.claim() {
			d.byName[name] = agency
		}
		return nil
	})
	if err == nil {
		s.loaded = d
	}
	return d, err
}

// forget waits for a load that is under way, which may have begun before the block.
func (s *Service) forget(changes []index.Change, _ uint64) {
	if slices.ContainsFunc(changes, func(c index.Change) bool { return c.GetAgency() != nil }) {
		s.loading.Lock()
		defer s.loading.Unlock()
		s.loaded = nil
	}
}

// All returns every node's agencies, by id.
func (s *Service) All() ([]Agency, error) {
	d, err := s.directory()
	return slices.Clone(d.all), err
}

// Namer returns Name for a caller that has many agencies to name.
func (s *Service) Namer() (func(id string) string, error) {
	d, err := s.directory()
	return func(id string) string { return cmp.Or(d.names[id], id) }, err
}

// Find returns the agency with an id or, failing that, a name. Names match whatever their spacing
// and width; this node's own agency comes before another's, and then a merged one comes last.
func (s *Service) Find(idOrName string) (Agency, error) {
	if item, err := s.platform.Index.Get(ledgerpb.AgencyKey(idOrName)); err != nil {
		return Agency{}, err
	} else if item.Found() {
		return s.view(item), nil
	}
	d, err := s.directory()
	agency, found := d.byName[tabular.Key(idOrName)]
	if err == nil && !found {
		err = fault.ErrNotFound.New(rules.AgencyNoun, idOrName)
	}
	return agency, err
}
