package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/server"
	"github.com/catalogchain/catalogchain/proto/fault"
)

type oneToken struct{}

func (oneToken) Authenticate(_ context.Context, token string, _ ...accounts.Scope) (access.Principal, error) {
	if token != "good" {
		return access.Principal{}, accounts.ErrSignedOut.New()
	}
	return access.Principal{Account: "A1"}, nil
}

type probeThing struct {
	Name  string `json:"name" required:"true" maxLength:"4"`
	Kind  string `json:"kind,omitempty" enum:"a,b"`
	Items []struct {
		Length uint32 `json:"length" required:"true"`
	} `json:"items,omitempty"`
}

// probeHandler has one operation of each shape.
func probeHandler(log io.Writer) http.Handler {
	return newHandler(oneToken{}, slog.New(slog.NewTextHandler(log, nil)), func(h huma.API) {
		op(h, "POST /things", "Create", body(func(_ context.Context, _ access.Principal, in probeThing) (probeThing, error) {
			return in, nil
		}), created, maxBody(200))
		op(h, "GET /things", "List", query(func(_ context.Context, p access.Principal, r page.Request) (page.Of[string], error) {
			return page.Slice([]string{p.Account}, r), nil
		}))
		op(h, "DELETE /things/{id}", "Remove", byID(func(_ context.Context, _ access.Principal, id string) (none, error) {
			if id == "panic" {
				panic("private cause")
			}
			return none{}, map[string]error{"a/b": fault.ErrNotFound.New("thing", id), "broken": errors.New("private cause")}[id]
		}))
		op(h, "POST /echo", "Echo", func(_ context.Context, _ access.Principal, in *struct{ Upload }) (server.File, error) {
			return server.File{Name: in.Filename, Write: func(w io.Writer) error {
				_, err := io.Copy(w, in.File)
				return err
			}}, nil
		})
	})
}

func send(h http.Handler, route string, body io.Reader, headers ...string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(route, " ")
	r, w := httptest.NewRequest(method, Prefix+path, body), httptest.NewRecorder()
	r.Header.Set("Authorization", "bearer good")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	h.ServeHTTP(w, r)
	return w
}

// outcome gives the status, then the code and field of each problem, or else the body.
func outcome(w *httptest.ResponseRecorder) string {
	var f failure
	if json.Unmarshal(w.Body.Bytes(), &f) != nil || f.Problem == nil {
		return strings.TrimSpace(fmt.Sprint(w.Code, " ", w.Body))
	}
	parts := []string{fmt.Sprint(w.Code)}
	for _, p := range append([]*Problem{f.Problem}, f.Problem.Details...) {
		parts = append(parts, strings.TrimSuffix(p.Code+"@"+p.Field, "@"))
	}
	return strings.Join(parts, " ")
}

func TestEveryRefusalHasTheOneShape(t *testing.T) {
	var log strings.Builder
	h := probeHandler(&log)
	for _, c := range []struct {
		route, body, want string
		headers           []string
	}{
		{"POST /things", "\uFEFF" + `{"name":"<法人>"}`, `201 {"name":"<法人>"}`, nil},
		{"GET /things?limit=1", "", `200 {"total":1,"items":["A1"]}`, nil},
		{"DELETE /things/1", "", "204", nil},
		{"POST /echo?filename=a.csv", "a,b", "200 a,b", nil},

		{"GET /things", "", "401 access.signed_out", []string{"Authorization", ""}},
		{"POST /things", "{", "401 access.signed_out", []string{"Authorization", "Basic good"}},
		{"GET /nothing", "", "404 request.path", nil},
		{"PUT /things", "", "405 request.method", nil},
		{"DELETE /things/a%2Fb", "", "404 not_found", nil},
		{"DELETE /things/broken", "", "500 internal", nil},
		{"DELETE /things/panic", "", "500 internal", nil},
		{"DELETE /things/1", "", "422 input.too_long@Idempotency-Key", []string{keyHeader, strings.Repeat("k", 129)}},

		{"GET /things?limit=x&offset=-1", "", "422 input.several input.type@offset input.type@limit", nil},
		{"GET /things?limit=1001", "", "422 input.type@limit", nil},
		{"GET /things?limt=1", "", "422 input.unknown@limt", nil},
		{"GET /things?limit=%B7%A8", "", "400 request.query", nil},

		{"POST /things", "", "400 request.json", nil},
		{"POST /things", `{"name":`, "400 request.json", nil},
		{"POST /things", "{\"name\":\"\xb7\xa8\"}", "400 request.json", nil},
		{"POST /things", `{"name":"a"}`, "415 request.media_type@Content-Type", []string{"Content-Type", "text/plain"}},
		{"POST /things", `{"name":"` + strings.Repeat("a", 200) + `"}`, "413 request.too_large", nil},
		{"POST /things", `[]`, "422 input.type@body", nil},
		{"POST /things", `{"name":"a","items":[{"length":99999999999}]}`, "422 input.type@items[0].length", nil},
		{"POST /things", `{}`, "422 input.required@name", nil},
		{"POST /things", `{"name":"a","title":1}`, "422 input.unknown@title", nil},
		{"POST /things", `{"name":"五个汉字长","kind":"c"}`, "422 input.several input.choice@kind input.too_long@name", nil},
		{"POST /things", `{"name":"a","items":[{"length":"8"},{}]}`, "422 input.several input.type@items[0].length input.required@items[1].length", nil},
		{"POST /echo", "a,b", "415 request.media_type@Content-Type", []string{"Content-Type", "multipart/form-data"}},
	} {
		w := send(h, c.route, strings.NewReader(c.body), c.headers...)
		if got := outcome(w); got != c.want || strings.Contains(w.Body.String(), "private") {
			t.Errorf("%s %s: %s\n%s", c.route, c.body, got, w.Body)
		}
	}
	if got := strings.Count(log.String(), "private cause"); got != 2 {
		t.Errorf("%d causes in the log:\n%s", got, &log)
	}
	for _, route := range []string{"POST /echo", "POST /things"} {
		if got := outcome(send(h, route, iotest.ErrReader(io.ErrUnexpectedEOF))); got != "400 request.incomplete" {
			t.Errorf("%s cut off: %s", route, got)
		}
	}
}

func TestRefusalsAreInTheCallersLanguage(t *testing.T) {
	h := probeHandler(io.Discard)
	for language, want := range map[string]string{"zh-CN": "值应为字符串", "en": "the value must be a string"} {
		if got := send(h, "POST /things", strings.NewReader(`{"name":1}`), "Accept-Language", language).Body.String(); !strings.Contains(got, want) {
			t.Errorf("%s: %s", language, got)
		}
	}
}
