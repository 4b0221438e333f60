package store

import (
	"context"
	"fmt"

	"github.com/catalogchain/catalogchain/gateway/page"
)

// Page returns one page of a query that ends in ORDER BY, with the count of all its rows.
func Page[T any](ctx context.Context, q Querier, r page.Request, scan func(Row) (T, error), query string, args ...any) (page.Of[T], error) {
	return PageCountedBy(ctx, q, r, scan, "SELECT count(*) FROM ("+query+") AS matches", query, args...)
}

// PageCountedBy is Page for a query whose rows another, with the same arguments, counts more quickly.
func PageCountedBy[T any](ctx context.Context, q Querier, r page.Request, scan func(Row) (T, error), count, query string, args ...any) (page.Of[T], error) {
	total, err := Value[int](q.QueryRowContext(ctx, count, args...))
	if err != nil {
		return page.Of[T]{}, err
	}
	r = r.Clamp()
	items, err := All(ctx, q, scan, fmt.Sprintf("%s LIMIT %d OFFSET %d", query, r.Limit, r.Offset), args...)
	return page.Of[T]{Total: total, Items: items}, err
}
