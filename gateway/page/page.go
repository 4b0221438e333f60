// Package page is the paging that every list shares.
package page

// Limits on the length of a page.
const (
	DefaultLimit = 20
	MaxLimit     = 1000
)

// Request asks for part of a list. Its zero value is the first page.
type Request struct {
	Offset int `json:"offset,omitempty" query:"offset" minimum:"0" doc:"Rows to skip"`
	Limit  int `json:"limit,omitempty" query:"limit" minimum:"0" maximum:"1000" doc:"Rows to return; 20 by default"`
}

// Clamp returns the request with defaults and limits applied.
func (r Request) Clamp() Request {
	if r.Limit <= 0 {
		r.Limit = DefaultLimit
	}
	return Request{Offset: max(r.Offset, 0), Limit: min(r.Limit, MaxLimit)}
}

// Of is one page of a list, with the length of the whole.
type Of[T any] struct {
	Total int `json:"total"`
	Items []T `json:"items"`
}

// Slice pages a list that is already in memory.
func Slice[T any](all []T, r Request) Of[T] {
	r = r.Clamp()
	from := min(r.Offset, len(all))
	return Of[T]{len(all), append([]T{}, all[from:min(from+r.Limit, len(all))]...)}
}

// Map converts each row of a page.
func Map[T, U any](p Of[T], convert func(T) (U, error)) (Of[U], error) {
	out := Of[U]{p.Total, make([]U, len(p.Items))}
	for i, item := range p.Items {
		var err error
		if out.Items[i], err = convert(item); err != nil {
			return Of[U]{}, err
		}
	}
	return out, nil
}

// Gatherer keeps one page of a list that is seen a row at a time.
type Gatherer[T any] struct {
	Of[T]
	request Request
}

// Gather starts an empty list.
func Gather[T any](r Request) *Gatherer[T] {
	return &Gatherer[T]{Of[T]{Items: []T{}}, r.Clamp()}
}

// Add counts the next row, and keeps it if it falls on the page.
func (g *Gatherer[T]) Add(row T) { g.AddLazily(func() T { return row }) }

// Full reports whether the page is, for a caller that knows the total some other way.
func (g *Gatherer[T]) Full() bool { return len(g.Items) == g.request.Limit }

// AddLazily is Add for a row that is costly to make.
func (g *Gatherer[T]) AddLazily(row func() T) {
	if g.Total >= g.request.Offset && len(g.Items) < g.request.Limit {
		g.Items = append(g.Items, row())
	}
	g.Total++
}
