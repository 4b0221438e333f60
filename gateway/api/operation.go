package api

import (
	"context"
	"net/http"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/server"
)

// Limits on a JSON body, unless its operation has maxBody.
const (
	defaultMaxBody = 4 << 20
	publicMaxBody  = 16 << 10
)

// handler is an operation's work. I is a struct with huma's tags for path and query parameters, and
// a field named Body for a JSON body.
type handler[I, O any] = func(ctx context.Context, p access.Principal, in *I) (O, error)

// none is the input of an operation that takes nothing, and the result of one that answers 204.
type none = struct{}

// area returns the group under which the description lists an area's operations.
func area(h huma.API, name string) huma.API {
	group := huma.NewGroup(h)
	group.UseSimpleModifier(func(o *huma.Operation) { o.Tags = []string{name} })
	return group
}

// op registers an operation at a route such as "GET /accounts/{id}". Its id is made from the
// summary. The result is sent as JSON, unless it is none or a server.File.
func op[I, O any](h huma.API, route, summary string, handle handler[I, O], options ...func(*huma.Operation)) {
	o := describe(route, summary, options)
	if _, ok := any(new(I)).(interface{ isUpload() }); ok {
		o.RequestBody = &huma.RequestBody{Required: true, Content: fileContent()}
	}
	_, givesFile := any(new(O)).(*server.File)
	needScope(&o, givesFile)
	switch any(new(O)).(type) {
	case *none:
		register(h, o, handle, func(O) *none { return nil })
	case *server.File:
		o.Responses = map[string]*huma.Response{"200": {Description: "The file", Content: fileContent()}}
		o.DefaultStatus = http.StatusOK
		register(h, o, handle, func(result O) *huma.StreamResponse {
			file, _ := any(result).(server.File)
			return stream(file)
		})
	default:
		register(h, o, handle, func(result O) *withBody[O] { return &withBody[O]{result} })
	}
}

func register[I, O, R any](h huma.API, o huma.Operation, handle handler[I, O], respond func(O) *R) {
	huma.Register(h, o, func(ctx context.Context, in *I) (*R, error) {
		result, err := handle(ctx, requestOf(ctx).principal, in)
		if err != nil {
			return nil, fail(ctx, err)
		}
		if o.DefaultStatus == http.StatusCreated {
			noteCreated(ctx, result)
		}
		return respond(result), nil
	})
}

// noteCreated tells the activity log the id of what an operation has made.
func noteCreated(ctx context.Context, result any) {
	if made := reflect.ValueOf(result); made.Kind() == reflect.Struct {
		if field, ok := made.Type().FieldByName("ID"); ok && field.Type.Kind() == reflect.String {
			if id, err := made.FieldByIndexErr(field.Index); err == nil {
				access.Concerns(ctx, id.String())
			}
		}
	}
}

func describe(route, summary string, options []func(*huma.Operation)) huma.Operation {
	method, path, _ := strings.Cut(route, " ")
	id := pascalCase(strings.NewReplacer(" a ", " ", " an ", " ", " the ", " ", "'s ", " ").Replace(summary))
	o := huma.Operation{
		OperationID: strings.ToLower(id[:1]) + id[1:], Method: method, Path: path, Summary: summary,
		MaxBodyBytes:    defaultMaxBody,
		BodyReadTimeout: -1, // the server cuts off a client that stalls
	}
	if method != http.MethodGet {
		o.Parameters = []*huma.Param{{Name: keyHeader, In: "header", Schema: &huma.Schema{Type: "string", MaxLength: new(maxKeyLength)}}}
	}
	for _, option := range options {
		option(&o)
	}
	return o
}

// created makes an operation answer 201.
func created(o *huma.Operation) { o.DefaultStatus = http.StatusCreated }

// maxBody sets an operation's limit on its JSON body.
func maxBody(bytes int64) func(*huma.Operation) {
	return func(o *huma.Operation) { o.MaxBodyBytes = bytes }
}

// public lets an operation be called with no token. Its principal is empty.
func public(o *huma.Operation) {
	o.Security = []map[string][]string{{}}
	maxBody(publicMaxBody)(o)
}

func isPublic(o *huma.Operation) bool { return len(o.Security) > 0 && len(o.Security[0]) == 0 }
