package probe

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// sampledRows is how many values of a column are looked at.
const sampledRows = 200

// Request asks for entries to be drafted from a source.
type Request struct {
	Tables []string `json:"tables,omitempty" doc:"Every table by default, and those views that have an entry"`
	Defaults
	DryRun bool `json:"dry_run,omitempty" doc:"Report what would be drafted, and write nothing"`
}

// Draft creates an entry for each table that has none, and revises those that have drifted.
// Repeating it changes nothing.
func (s *Service) Draft(ctx context.Context, p access.Principal, id string, r Request) (Report, error) {
	if err := cmp.Or(p.Require(catalog.Drafters...), r.check()); err != nil {
		return Report{}, err
	}
	from, err := s.sources.Manage(ctx, p, id)
	if err != nil {
		return Report{}, err
	}
	ctx, release, err := s.lock(ctx, from.Agency)
	if err != nil {
		return Report{}, err
	}
	defer release()
	conn, err := s.read(ctx, id)
	if err != nil {
		return Report{}, err
	}
	defer conn.Close()
	rows, err := s.choose(ctx, id, r.Tables)
	if err != nil {
		return Report{}, err
	}
	d, plans := s.drafter(p, from.Agency), make([]*plan, len(rows))
	for i, row := range rows {
		plans[i] = d.planTable(ctx, row)
	}
	sample(ctx, conn, plans)
	report, err := d.save(ctx, plans, r.Defaults, r.DryRun)
	if err != nil || r.DryRun {
		return report, err
	}
	// After a crash here, the next run finds these entries by their names.
	var links []Link
	for i, drafted := range report.Entries {
		if drafted.Outcome != catalog.Rejected && drafted.Code != rows[i].entry {
			links = append(links, Link{rows[i].name, drafted.Code})
		}
	}
	if err := s.keepLinks(ctx, id, links...); err != nil {
		return Report{}, err
	}
	return report, s.raise(ctx, id)
}

func (s *Service) choose(ctx context.Context, id string, names []string) ([]probed, error) {
	if len(names) > catalog.MaxBulk {
		return nil, fault.ErrTooMany.New(catalog.MaxBulk).At("tables")
	}
	rows, err := s.probed(ctx, `source = $1`, id)
	if err != nil {
		return nil, err
	}
	rows = slices.DeleteFunc(rows, func(t probed) bool {
		if len(names) > 0 {
			return !slices.Contains(names, t.name)
		}
		return t.structure == nil || t.structure.View && t.entry == ""
	})
	if len(rows) > catalog.MaxBulk {
		return nil, fault.ErrTooMany.New(catalog.MaxBulk).At("tables")
	}
	var problems fault.List
	for _, name := range names {
		if !slices.ContainsFunc(rows, func(t probed) bool { return t.name == name }) {
			problems.Add(fault.ErrNotFound.New(tableNoun, name).At("tables"))
		}
	}
	return rows, problems.Err()
}

// planTable names a new entry by the table's comment, and adds the table's name if that is taken.
func (d *drafter) planTable(ctx context.Context, row probed) *plan {
	if row.structure == nil {
		return &plan{shape: shape{Table: source.Table{Name: row.name}}, err: ErrTableGone.New(row.name)}
	}
	p := &plan{shape: shape{Table: *row.structure, tallies: make([]tally, len(row.structure.Columns))}}
	if row.describedBy(d.reader) != nil {
		p.err = d.revise(p, row.entry)
		return p
	}
	name := cmp.Or(label(p.Comment), p.Name)
	if p.err = d.name(ctx, p, name); ErrNameTaken.Is(p.err) {
		p.err = d.name(ctx, p, qualified(name, p.Name))
	}
	return p
}

// sample looks at the rows of the tables with columns to judge. One that cannot be read in time, or
// at all, is drafted from its names and comments alone.
func sample(ctx context.Context, conn *source.Conn, plans []*plan) {
	var sampling errgroup.Group
	sampling.SetLimit(sideBySide)
	for _, p := range plans {
		if p.err == nil && slices.ContainsFunc(p.pair(p.Content.Items), p.judges) {
			sampling.Go(func() error {
				p.unsampled = conn.Sample(ctx, p.Table, sampledRows, func(column int, value string) { p.tallies[column].see(value) }) != nil
				return nil
			})
		}
	}
	_ = sampling.Wait() // none fails
}
