package agencies

import (
	"context"
	"io"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// MaxImportRows is the most agencies in one file.
const MaxImportRows = 2000

var importColumns = []tabular.ListColumn{
	{Names: []string{"name", "agency", "名称", "部门", "部门名称", "单位", "单位名称", "机构", "机构名称"}},
	{Names: []string{"credit_code", tabular.Key("credit code"), "统一社会信用代码", "社会信用代码", "信用代码"}, Optional: true},
}

// Imported reports on a file of agencies.
type Imported struct {
	Created   int            `json:"created"`
	Updated   int            `json:"updated" doc:"Agencies whose credit code changed"`
	Unchanged int            `json:"unchanged"`
	Notes     []tabular.Note `json:"notes,omitempty" doc:"The lines that were not read as agencies"`
}

// Import creates the agencies in a CSV or spreadsheet, or none if any row has a problem. Importing
// a file again changes nothing.
func (s *Service) Import(ctx context.Context, p access.Principal, file io.Reader, dryRun bool) (Imported, error) {
	if err := p.Require(Managers...); err != nil {
		return Imported{}, err
	}
	rows, notes, err := tabular.ReadList(file, MaxImportRows, importColumns...)
	if err != nil {
		return Imported{}, err
	}
	fresh, changed, err := s.sortRows(rows)
	report := Imported{len(fresh), len(changed), len(rows) - len(fresh) - len(changed), notes}
	if err != nil || dryRun {
		return report, err
	}
	ctx = ledger.WithKey(ctx, "") // the names themselves make a repeat harmless
	if _, err := s.CreateAll(ctx, p, fresh); err != nil {
		return Imported{}, err
	}
	for _, profile := range changed {
		if _, err := s.Update(ctx, p, profile.Name, profile); err != nil {
			return Imported{}, err
		}
	}
	return report, nil
}

func (s *Service) sortRows(rows []tabular.ListRow) (fresh, changed []Profile, err error) {
	names, err := s.names()
	if err != nil {
		return nil, nil, err
	}
	var problems fault.List
	seen := map[string]bool{}
	for _, row := range rows {
		agency := Profile{row.Get("name"), row.Get("credit_code")}.record()
		if err := check(agency); err != nil {
			for _, problem := range fault.From(err).Problems() {
				problems.Add(problem.At(row.Place(problem.Field)))
			}
			continue
		}
		key := tabular.Key(agency.Name)
		if seen[key] {
			problems.Add(fault.ErrRepeated.New(agency.Name).At(row.Place("name")))
		}
		if seen[key] = true; names[key] == "" {
			fresh = append(fresh, Profile{agency.Name, agency.CreditCode})
		} else if old, err := s.Find(names[key]); err != nil {
			return nil, nil, err
		} else if agency.CreditCode != "" && agency.CreditCode != old.CreditCode {
			changed = append(changed, Profile{old.Name, agency.CreditCode})
		}
	}
	return fresh, changed, problems.Err()
}
