package api

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/serving"
	"github.com/catalogchain/catalogchain/proto/fault"
)

const (
	dataMaxBody = 64 << 10
	// keptBuffer is the largest answer whose memory is used again.
	keptBuffer = 1 << 20
)

var errDataBody = fault.Define(fault.Malformed, "interface.body",
	"the body must be a JSON object in UTF-8, of at most %d KiB, whose values are strings, numbers or lists of those",
	"请求体必须是不超过 %d KiB 的 UTF-8 JSON 对象，其值为字符串、数字或它们的列表")

var (
	answerBuffers = sync.Pool{New: func() any { return new([]byte) }}
	jsonType      = []string{"application/json"}
	noStore       = []string{"no-store"}
)

// withData answers applications' calls under grants, and leaves all else to rest. These calls have
// credentials and a description of their own, and their number makes a router's cost count.
func (a *API) withData(rest http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var call serving.Request
		if path, ok := strings.CutPrefix(r.URL.Path, serving.Path); ok {
			call.Grant, call.Operation, _ = strings.Cut(path, "/")
		} else if named, ok := strings.CutPrefix(r.URL.Path, serving.ServicePath); ok && strings.LastIndexByte(named, '/') > 0 {
			last := strings.LastIndexByte(named, '/') // a name may have one too
			call.Service, call.Operation = named[:last], named[last+1:]
		} else {
			rest.ServeHTTP(w, r)
			return
		}
		call.Secret, call.Address = bearer(r), access.Address(r.Context())
		call.Parameters, call.Unreadable = dataParameters(r)
		buffer, _ := answerBuffers.Get().(*[]byte)
		defer answerBuffers.Put(buffer)
		answer, err := a.Serving.Call(r.Context(), call, (*buffer)[:0])

		header := w.Header()
		if header["Content-Type"], header["Cache-Control"] = jsonType, noStore; answer.Call != "" {
			header[serving.CallHeader] = []string{answer.Call}
		}
		if err != nil {
			a.refuseData(w, r, err)
			return
		}
		header["Content-Length"] = []string{strconv.Itoa(len(answer.Body))}
		_, _ = w.Write(answer.Body) // the call is logged, whether or not its caller is still there
		if cap(answer.Body) <= keptBuffer {
			*buffer = answer.Body
		}
	})
}

func (a *API) refuseData(w http.ResponseWriter, r *http.Request, err error) {
	failure := fail(context.WithValue(r.Context(), requestKey{}, &request{http: r, log: a.Log}), err)
	for name, values := range failure.GetHeaders() {
		w.Header()[name] = values
	}
	w.WriteHeader(failure.status)
	_ = json.NewEncoder(w).Encode(failure) // the caller may have gone
}

// dataParameters takes them from the query and, for a POST, from the body too.
func dataParameters(r *http.Request) (serving.Parameters, error) {
	if r.Method != http.MethodGet && r.Method != http.MethodPost {
		return nil, errNoMethod.New(r.Method, "GET, POST")
	}
	values, err := url.ParseQuery(r.URL.RawQuery)
	for _, given := range values {
		for _, value := range given {
			if !utf8.ValidString(value) {
				return nil, errQuery.New()
			}
		}
	}
	if err != nil {
		return nil, errQuery.New()
	}
	if r.Method == http.MethodPost && !addBody(values, r.Body) {
		return nil, errDataBody.New(dataMaxBody >> 10)
	}
	return serving.Parameters(values), nil
}

func addBody(values url.Values, body io.Reader) bool {
	text, err := io.ReadAll(io.LimitReader(body, dataMaxBody+1))
	if text = bytes.TrimPrefix(text, []byte("\ufeff")); err != nil || len(text) == 0 {
		return err == nil
	}
	var members map[string]any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber() // a long id keeps its digits
	if len(text) > dataMaxBody || !utf8.Valid(text) || !json.Valid(text) || decoder.Decode(&members) != nil {
		return false
	}
	return addMembers(values, members)
}

func addMembers(values url.Values, members map[string]any) bool {
	for name, member := range members {
		list, isList := member.([]any)
		if !isList && member != nil {
			list = []any{member}
		}
		for _, value := range list {
			switch value := value.(type) {
			case string:
				values.Add(name, value)
			case json.Number:
				values.Add(name, value.String())
			default:
				return false
			}
		}
	}
	return true
}
