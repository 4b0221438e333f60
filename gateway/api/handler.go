package api

import (
	"context"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/page"
)

// These make a handler of a use case whose arguments already have the right shape.

type withBody[B any] struct{ Body B }

type withID struct {
	ID string `path:"id"`
}

type withIDAndBody[B any] struct {
	ID   string `path:"id"`
	Body B
}

// body passes the JSON body.
func body[B, O any](useCase func(context.Context, access.Principal, B) (O, error)) handler[withBody[B], O] {
	return func(ctx context.Context, p access.Principal, in *withBody[B]) (O, error) {
		return useCase(ctx, p, in.Body)
	}
}

// query passes a struct whose fields have query tags.
func query[Q, O any](useCase func(context.Context, access.Principal, Q) (O, error)) handler[Q, O] {
	return func(ctx context.Context, p access.Principal, in *Q) (O, error) { return useCase(ctx, p, *in) }
}

// byID passes the path's {id}.
func byID[O any](useCase func(context.Context, access.Principal, string) (O, error)) handler[withID, O] {
	return func(ctx context.Context, p access.Principal, in *withID) (O, error) { return useCase(ctx, p, in.ID) }
}

// byIDAndBody passes the path's {id} and the JSON body.
func byIDAndBody[B, O any](useCase func(context.Context, access.Principal, string, B) (O, error)) handler[withIDAndBody[B], O] {
	return func(ctx context.Context, p access.Principal, in *withIDAndBody[B]) (O, error) {
		return useCase(ctx, p, in.ID, in.Body)
	}
}

// worded passes a handler's result through show.
func worded[I, R, O any](show func(context.Context, R) O, handle handler[I, R]) handler[I, O] {
	return func(ctx context.Context, p access.Principal, in *I) (O, error) {
		result, err := handle(ctx, p, in)
		return show(ctx, result), err
	}
}

// wordedPage passes each item of a handler's page through show.
func wordedPage[I, R, O any](show func(context.Context, R) O, handle handler[I, page.Of[R]]) handler[I, page.Of[O]] {
	return func(ctx context.Context, p access.Principal, in *I) (page.Of[O], error) {
		result, err := handle(ctx, p, in)
		if err != nil {
			return page.Of[O]{}, err
		}
		return page.Map(result, func(item R) (O, error) { return show(ctx, item), nil })
	}
}

type pageUnderID struct {
	ID string `path:"id"`
	page.Request
}

// underID passes the path's {id} and the page.
func underID[O any](useCase func(context.Context, access.Principal, string, page.Request) (O, error)) handler[pageUnderID, O] {
	return func(ctx context.Context, p access.Principal, in *pageUnderID) (O, error) {
		return useCase(ctx, p, in.ID, in.Request)
	}
}
