package api

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/opendata"
	"github.com/catalogchain/catalogchain/gateway/server"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// RegisterOpenData adds the published catalog in other catalogs' formats.
func (a *API) RegisterOpenData(h huma.API) {
	h = area(h, "Open data")
	document := func(format opendata.Format) handler[opendata.Filter, server.File] {
		return func(ctx context.Context, p access.Principal, in *opendata.Filter) (server.File, error) {
			return server.File{Name: format.Filename, Type: format.MediaType, Write: func(w io.Writer) error {
				return a.OpenData.Write(ctx, p, w, a.Accounts.PublicURL, format, *in)
			}}, nil
		}
	}
	op(h, "GET /open-data/"+opendata.DCAT.Filename, "Get the catalog as DCAT", document(opendata.DCAT))
	op(h, "GET /open-data/"+opendata.GBT21063.Filename, "Get the catalog as core metadata", document(opendata.GBT21063))
	ckanAction(h, "package_search", opendata.Parameters, func(_ context.Context, p access.Principal, in url.Values) (opendata.Found, error) {
		return a.OpenData.Search(p, a.Accounts.PublicURL, in)
	})
	ckanAction(h, "package_show", []string{"id"}, func(ctx context.Context, p access.Principal, in url.Values) (opendata.Package, error) {
		return a.OpenData.Show(ctx, p, a.Accounts.PublicURL, in.Get("id"))
	})
}

const maxCKANBody = 64 << 10

var errCKANBody = fault.Define(fault.Malformed, "ckan.body",
	"the body must be a JSON object or a form of at most %d KB", "请求体应为不超过 %d KB 的 JSON 对象或表单")

// ckanAnswer is CKAN's envelope, which its clients need for errors too.
type ckanAnswer[T any] struct {
	Status int
	Body   struct {
		Help    string     `json:"help"`
		Success bool       `json:"success"`
		Result  *T         `json:"result,omitempty"`
		Error   *ckanError `json:"error,omitempty"`
	}
}

type ckanError struct {
	Type    string `json:"__type"`
	Message string `json:"message"`
	Code    string `json:"code"`
}

// ckanAction registers an action as CKAN's clients call it: by GET or POST, with or without the version.
func ckanAction[T any](h huma.API, name string, parameters []string, act func(context.Context, access.Principal, url.Values) (T, error)) {
	for _, route := range []string{"GET /ckan/api/3/action/", "POST /ckan/api/3/action/", "GET /ckan/api/action/", "POST /ckan/api/action/"} {
		o := describe(route+name, "CKAN "+strings.ReplaceAll(name, "_", " "), nil)
		o.Hidden, o.SkipValidateParams, o.Parameters = route != "GET /ckan/api/3/action/", true, nil
		for _, parameter := range parameters {
			o.Parameters = append(o.Parameters, &huma.Param{Name: parameter, In: "query", Schema: &huma.Schema{Type: "string"}})
		}
		needScope(&o, false)
		huma.Register(h, o, func(ctx context.Context, _ *none) (*ckanAnswer[T], error) {
			answer := &ckanAnswer[T]{Status: http.StatusOK}
			answer.Body.Help = Prefix + "/openapi.json"
			given, err := ckanParameters(requestOf(ctx).http)
			var result T
			if err == nil {
				result, err = act(ctx, requestOf(ctx).principal, given)
			}
			if answer.Body.Success = err == nil; err == nil {
				answer.Body.Result = &result
			} else {
				answer.Status, answer.Body.Error = ckanFailure(ctx, err)
			}
			return answer, nil
		})
	}
}

func ckanFailure(ctx context.Context, err error) (int, *ckanError) {
	failed := fail(ctx, err)
	e := &ckanError{"Internal Server Error", failed.Problem.Message, failed.Problem.Code}
	if failed.status < http.StatusInternalServerError {
		e.Message = fault.From(err).In(language(ctx))
	}
	switch fault.Kind(failed.status) {
	case fault.NotFound:
		e.Type = "Not Found Error"
	case fault.Malformed:
		e.Type = "Search Query Error"
	case fault.Invalid:
		e.Type, failed.status = "Validation Error", http.StatusConflict
	default:
	}
	return failed.status, e
}

func ckanParameters(r *http.Request) (url.Values, error) {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxCKANBody+1))
	if err != nil || len(body) > maxCKANBody {
		return nil, errCKANBody.New(maxCKANBody >> 10)
	}
	// Many clients send JSON under a form's media type, so the first character decides.
	text := strings.TrimSpace(string(body))
	if !strings.HasPrefix(text, "{") {
		values, err := url.ParseQuery(r.URL.RawQuery + "&" + text)
		if err != nil {
			return nil, errCKANBody.New(maxCKANBody >> 10)
		}
		return values, nil
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(body, &fields) != nil {
		return nil, errCKANBody.New(maxCKANBody >> 10)
	}
	values := r.URL.Query()
	for name, raw := range fields {
		var value string
		if json.Unmarshal(raw, &value) != nil {
			value = string(raw) // a number, a truth or a list, as a query string would spell it
		}
		values.Add(name, value)
	}
	return values, nil
}
