package probe

import (
	"cmp"
	"context"
	"slices"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// ErrNameTaken keeps a draft from overwriting an entry that only shares its name.
var ErrNameTaken = fault.Define(fault.Conflict, "probe.name_taken",
	"another entry is named %q; give its code to revise it, or use another name", "已有名为 %q 的其他目录；如需修订请指定其代码，否则请换用其他名称")

// Report says what became of each table or file. In a dry run it says what would.
type Report struct {
	Created   int       `json:"created"`
	Updated   int       `json:"updated"`
	Unchanged int       `json:"unchanged"`
	Rejected  int       `json:"rejected"`
	Entries   []Drafted `json:"-"`
}

// Drafted is the entry for one table or file.
type Drafted struct {
	From string `json:"from" doc:"The table or file"`
	catalog.Result
	Name        string       `json:"name,omitempty"`
	Items       int          `json:"items"`
	Grade       string       `json:"grade,omitempty"`
	Suggestions []Suggestion `json:"suggestions,omitempty" doc:"The items that were graded as personal information"`
	Unsampled   bool         `json:"unsampled,omitempty" doc:"Its rows could not be read, so only names and comments were used"`
}

// plan is a shape and the entry that is to describe it, as that stands now.
type plan struct {
	shape
	catalog.Draft
	unsampled bool
	err       error
}

// drafter drafts one request's entries.
type drafter struct {
	*Service
	who    access.Principal
	agency string
	reader *index.Reader
	names  map[string]bool // that this request has given out
}

func (s *Service) drafter(p access.Principal, agency string) *drafter {
	return &drafter{s, p, agency, s.platform.Index.Reader(), map[string]bool{}}
}

func (d *drafter) revise(p *plan, code string) error {
	item, err := d.catalog.Find(d.who, code)
	if err != nil {
		return err
	}
	entry := item.GetEntry()
	if !d.catalog.Insider(d.who, entry) {
		return rules.ErrOtherAgency.New()
	}
	p.early = entry.Live == nil && (entry.Stage == rules.StateDraft || entry.Stage == rules.StateReturned)
	p.Draft = catalog.Draft{Code: entry.Code, Revision: item.Revision, Content: d.reader.Content(entry.Code, rules.Proposed(entry))}
	return d.reader.Err
}

// name plans a new entry, or takes up the agency's entry of that name if it describes nothing else:
// it has no table, and has no items or ones that fit. That is an earlier run's, or one from an import.
func (d *drafter) name(ctx context.Context, p *plan, name string) error {
	codes, err := d.platform.Index.Named(d.agency, rules.LevelData, name)
	if err != nil {
		return err
	}
	codes = slices.DeleteFunc(codes, func(code string) bool { return probed{entry: code}.describedBy(d.reader) == nil })
	switch {
	case d.names[name] || len(codes) > 1:
		return ErrNameTaken.New(name)
	case len(codes) == 0:
		p.Draft = catalog.Draft{Agency: d.agency, Content: &ledgerpb.Content{Name: name}}
	default:
		linked, err := d.probed(ctx, `entry = $1 AND source IN (SELECT id FROM sources WHERE agency = $2)`, codes[0], d.agency)
		if err = cmp.Or(err, d.revise(p, codes[0])); err != nil {
			return err
		}
		if len(linked) > 0 || len(p.Content.Items) > 0 && !p.fits(p.Content.Items) {
			p.Draft, p.early = catalog.Draft{}, false
			return ErrNameTaken.New(name)
		}
	}
	d.names[name] = true
	return nil
}

// fits reports whether the items and the columns are the same ones, whatever their types. A table
// may have more columns than an early draft, since a spreadsheet lists only those that matter.
func (s shape) fits(items []*ledgerpb.Item) bool {
	paired := 0
	for i, item := range s.pair(items) {
		if item != nil {
			paired++
		} else if s.file || !s.early && !bookkeeping(s.Table, s.Columns[i]) {
			return false
		}
	}
	return paired == len(items)
}

func (d *drafter) save(ctx context.Context, plans []*plan, defaults Defaults, dryRun bool) (Report, error) {
	report := Report{Entries: make([]Drafted, len(plans))}
	var drafts []catalog.Draft
	var saved []*Drafted
	for i, p := range plans {
		drafted := &report.Entries[i]
		*drafted = Drafted{From: p.Name, Unsampled: p.unsampled, Result: catalog.Result{Code: p.Code, Outcome: catalog.Rejected, Err: p.err}}
		if p.err != nil {
			continue
		}
		p.Content, drafted.Suggestions = describe(p.Content, p.shape, defaults)
		drafted.Name, drafted.Items, drafted.Grade = p.Content.Name, len(p.Content.Items), p.Content.Grade
		if dryRun {
			drafted.Result = d.catalog.Preview(ctx, d.who, p.Draft)
		} else {
			drafts, saved = append(drafts, p.Draft), append(saved, drafted)
		}
	}
	if len(drafts) > 0 {
		// A repeat makes other commands than the first run did, so the request's key cannot serve.
		results, err := d.catalog.SaveAll(ledger.WithKey(ctx, ""), d.who, drafts)
		if err != nil {
			return Report{}, err
		}
		for i, result := range results {
			saved[i].Result = result
		}
	}
	counts := map[string]*int{
		catalog.Created: &report.Created, catalog.Updated: &report.Updated, catalog.Unchanged: &report.Unchanged, catalog.Rejected: &report.Rejected,
	}
	for _, drafted := range report.Entries {
		*counts[drafted.Outcome]++
	}
	return report, d.reader.Err
}

func (d Defaults) check() error {
	if problem := rules.Grades.Check(d.Grade); problem != nil {
		return problem.At("grade")
	}
	return nil
}
