package agencies

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Files and people name an agency by its id or its name, so a name must mean one agency of the node.
var (
	ErrNameTaken = fault.Define(fault.Conflict, "agency.name_taken",
		"this node already has an agency named %q", "本节点已有名为 %q 的部门")
	ErrName = fault.Define(fault.Invalid, "agency.name",
		"%q cannot name an agency: a name has letters or Chinese characters", "%q 不能作为部门名称：名称须含有汉字或字母")
)

// Managers may create and change agencies.
var Managers = []access.Role{access.SysAdmin, access.Reviewer}

// Profile is what an administrator says of an agency.
type Profile struct {
	Name       string `json:"name"`
	CreditCode string `json:"credit_code,omitempty" doc:"The unified social credit code"`
}

func (p Profile) record() *ledgerpb.Agency {
	name := strings.TrimSpace(p.Name)
	if strings.ContainsAny(name, "\r\n\t") { // wrapped to fit a cell
		name = tabular.CleanName(name)
	}
	return &ledgerpb.Agency{Name: name, CreditCode: strings.ToUpper(strings.TrimSpace(p.CreditCode))}
}

// Check refuses a profile that no agency could have.
func (p Profile) Check() error { return check(p.record()) }

func save(revision uint64, agency *ledgerpb.Agency) *ledgerpb.Command {
	return &ledgerpb.Command{Body: &ledgerpb.Command_SaveAgency{SaveAgency: &ledgerpb.SaveAgency{Revision: revision, Agency: agency}}}
}

// names maps the names in use on this node to their agencies' ids.
func (s *Service) names() (map[string]string, error) {
	all, err := s.All()
	names := make(map[string]string, len(all))
	for _, a := range all {
		if a.Own && a.State != Merged {
			names[tabular.Key(a.Name)] = a.ID
		}
	}
	return names, err
}

// Create adds an agency to this node.
func (s *Service) Create(ctx context.Context, p access.Principal, in Profile) (Agency, error) {
	created, err := s.CreateAll(ctx, p, []Profile{in})
	if err != nil {
		return Agency{}, err
	}
	return created[0], nil
}

// CreateAll adds several agencies, after checking them all.
func (s *Service) CreateAll(ctx context.Context, p access.Principal, profiles []Profile) ([]Agency, error) {
	if err := p.Require(Managers...); err != nil {
		return nil, err
	}
	node, err := s.platform.Node()
	if err != nil {
		return nil, err
	}
	ctx, release, err := s.platform.Cluster.Lock(ctx, naming)
	if err != nil {
		return nil, err
	}
	defer release()
	names, err := s.names()
	if err != nil {
		return nil, err
	}
	id := func(serial int64) string { return fmt.Sprintf("%s%03d", node.Prefix, serial) }
	writes := make([]*ledger.Write, len(profiles))
	for i, profile := range profiles {
		writes[i] = s.platform.Ledger.Prepare(ledger.Part(ctx, "agency"+strconv.Itoa(i)), p, profile, func() (*ledgerpb.Command, error) {
			agency := profile.record()
			if err := checkFree(agency, names); err != nil {
				return nil, err
			}
			serial, err := s.platform.Serials.Next(ctx, "agency", func(serial int64) string { return ledgerpb.AgencyKey(id(serial)) })
			agency.Id, names[tabular.Key(agency.Name)] = id(serial), id(serial)
			return save(0, agency), err
		})
		if writes[i].Err != nil {
			return nil, writes[i].Err
		}
	}
	s.platform.Ledger.Commit(ctx, writes...)
	created := make([]Agency, len(writes))
	for i, w := range writes {
		if created[i], err = s.written(w.Outcome, w.Err); err != nil {
			return nil, err
		}
	}
	return created, nil
}

func checkFree(agency *ledgerpb.Agency, names map[string]string) error {
	if holder := names[tabular.Key(agency.Name)]; holder != "" && holder != agency.Id {
		return ErrNameTaken.New(agency.Name).At("name")
	}
	return check(agency)
}

func check(agency *ledgerpb.Agency) error {
	err := rules.CheckAgency(agency)
	if err == nil && !strings.ContainsFunc(tabular.Key(agency.Name), unicode.IsLetter) {
		return ErrName.New(agency.Name).At("name")
	}
	return err
}

func (s *Service) written(outcome *ledgerpb.Outcome, err error) (Agency, error) {
	if err != nil {
		return Agency{}, err
	}
	item, err := s.platform.Written(outcome)
	if err != nil {
		return Agency{}, err
	}
	return s.view(item), nil
}

// change writes the next revision of one of this node's agencies.
func (s *Service) change(ctx context.Context, p access.Principal, id string, asked any, edit func(*ledgerpb.Agency) error) (Agency, error) {
	if err := p.Require(Managers...); err != nil {
		return Agency{}, err
	}
	ctx, release, err := s.platform.Cluster.Lock(ctx, naming)
	if err != nil {
		return Agency{}, err
	}
	defer release()
	return s.written(s.platform.Ledger.Do(ctx, p, []any{id, asked}, func() (*ledgerpb.Command, error) {
		now, err := s.own(id)
		if err != nil {
			return nil, err
		}
		agency := &ledgerpb.Agency{Id: now.ID, Name: now.Name, CreditCode: now.CreditCode, Disabled: now.State == Disabled}
		return save(now.revision, agency), edit(agency)
	}))
}

// Update renames an agency or corrects its credit code. An empty field, and the id, stay as they are.
func (s *Service) Update(ctx context.Context, p access.Principal, id string, in Profile) (Agency, error) {
	return s.change(ctx, p, id, in, func(agency *ledgerpb.Agency) error {
		names, err := s.names()
		if err != nil {
			return err
		}
		agency.Name, agency.CreditCode = cmp.Or(in.record().Name, agency.Name), cmp.Or(in.record().CreditCode, agency.CreditCode)
		return checkFree(agency, names)
	})
}

// Disable stops an agency's accounts from acting and its grants from delivering. What it has
// published stays readable.
func (s *Service) Disable(ctx context.Context, p access.Principal, id string) (Agency, error) {
	return s.change(ctx, p, id, Disabled, func(agency *ledgerpb.Agency) error {
		agency.Disabled = true
		return nil
	})
}

// Enable undoes Disable.
func (s *Service) Enable(ctx context.Context, p access.Principal, id string) (Agency, error) {
	return s.change(ctx, p, id, Active, func(agency *ledgerpb.Agency) error {
		agency.Disabled = false
		return nil
	})
}

// MarkMerged records for good that one agency has become part of another. The catalog's Merge calls
// it, and then moves what the agency had.
func (s *Service) MarkMerged(ctx context.Context, p access.Principal, id, into string) (Agency, error) {
	return s.change(ctx, p, id, []string{Merged, into}, func(agency *ledgerpb.Agency) error {
		agency.MergedInto = into
		return nil
	})
}
