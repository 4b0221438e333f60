package thematic

import (
	"cmp"
	"context"
	"iter"
	"path/filepath"
	"slices"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/relation"
)

// memory is what the joins and the grouping of one run share. Beyond it they spill.
const memory = 32 << 20

// run gives a plan's rows to emit. It takes at most limit rows of the first source, unless that is
// 0, and ends as soon as a grant no longer holds as it was given.
func (s *Service) run(ctx context.Context, p *plan, limit uint64, emit relation.Emit) error {
	select {
	case s.working <- struct{}{}:
		defer func() { <-s.working }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	for _, in := range p.inputs {
		if in.permit != nil {
			watched, stop := s.sharing.Watch(ctx, in.permit)
			defer stop()
			ctx = watched
		}
	}
	sources := make([]relation.Stream, len(p.inputs))
	for i, in := range p.inputs {
		rows, err := s.read(ctx, in)
		if err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		sources[i], limit = p.scan(i, rows, limit), 0
	}
	err := p.stream(ctx, sources, filepath.Join(s.Dir, "staging", "spills"))(emit)
	return cmp.Or(context.Cause(ctx), err)
}

// carried lists the columns of a source that are needed after its own conditions.
func (p *plan) carried(source int) (columns []int) {
	needed := slices.Clone(p.origins)
	for _, match := range slices.Concat(p.matches...) {
		needed = append(needed, match[:]...)
	}
	for column := range p.inputs[source].columns {
		if slices.Contains(needed, origin{source, column}) {
			columns = append(columns, column)
		}
	}
	return columns
}

// scan selects a source's rows and keeps their carried columns.
func (p *plan) scan(source int, rows iter.Seq2[*lake.Row, error], limit uint64) relation.Stream {
	filter, read := p.filters[source], &p.inputs[source].reading
	return pick(func(emit relation.Emit) error {
		for row, err := range rows {
			if err != nil {
				return err
			}
			if read.Rows++; limit > 0 && read.Rows > limit {
				return nil
			}
			if filter == nil || filter.Keep(row.Values) {
				if err := emit(row.Values); err != nil {
					return err
				}
			}
		}
		return nil
	}, p.carried(source))
}

func pick(input relation.Stream, columns []int) relation.Stream {
	return func(emit relation.Emit) error {
		picked := make([]lake.Value, len(columns))
		return input(func(values []lake.Value) error {
			for i, column := range columns {
				picked[i] = values[column]
			}
			return emit(picked)
		})
	}
}

// stream joins the sources in their order, and makes the items of the joined rows.
func (p *plan) stream(ctx context.Context, sources []relation.Stream, dir string) relation.Stream {
	stages := len(sources) - 1
	if p.grouped {
		stages++
	}
	room := relation.Room{Memory: memory / max(stages, 1), Dir: dir}
	places := map[origin]int{} // in a joined row
	var rows relation.Stream
	for i, source := range sources {
		join := relation.Join{Left: rows, Right: source, LeftWidth: len(places), KeepUnmatched: p.Sources[i].Join == Left}
		for _, column := range p.carried(i) {
			places[origin{i, column}] = join.LeftWidth + join.RightWidth
			join.RightWidth++
		}
		for _, m := range p.matches[i] {
			join.On = append(join.On, relation.Match{Left: places[m[0]], Right: places[m[1]] - join.LeftWidth, Numeric: p.column(m[0]).Numeric()})
		}
		if rows = source; i > 0 {
			rows = join.Stream(ctx, room)
		}
	}
	columns := make([]int, len(p.origins))
	for i, from := range p.origins {
		columns[i] = places[from]
	}
	if p.grouped {
		rows, columns = p.group(ctx, rows, columns, room)
	}
	rows = pick(rows, columns)
	if p.having == nil {
		return rows
	}
	return func(emit relation.Emit) error {
		return rows(func(values []lake.Value) error {
			if !p.having.Keep(values) {
				return nil
			}
			return emit(values)
		})
	}
}

// group takes each item's place in the joined rows, and gives its place in the groups.
func (p *plan) group(ctx context.Context, rows relation.Stream, columns []int, room relation.Room) (relation.Stream, []int) {
	g, places := relation.Grouping{Input: rows}, make([]int, len(columns))
	for i, item := range p.Items {
		if item.Function == "" {
			places[i], g.By = len(g.By), append(g.By, columns[i])
		}
	}
	for i, item := range p.Items {
		a := relation.Aggregate{Function: item.Function, Column: columns[i], Scale: int(p.items[i].Scale)}
		switch {
		case item.Function == "":
			continue
		case p.origins[i] == noOrigin:
			a.Column = relation.AllRows
		case !rules.Counts(item.Function):
			a.Numeric = p.column(p.origins[i]).Numeric()
		}
		places[i], g.Aggregates = len(g.By)+len(g.Aggregates), append(g.Aggregates, a)
	}
	return g.Stream(ctx, room), places
}
