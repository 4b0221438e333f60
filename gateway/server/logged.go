package server

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/activity"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// maxLogged bounds, in characters, what a caller can put in a line.
const maxLogged = 100

var (
	wildcard = regexp.MustCompile(`\{(\w+)`)
	// secrets are the wildcards whose values are never logged.
	secrets = []string{"secret", "token", "ticket"}
)

// Logged gives each request its line in the activity log before the first byte of its answer leaves,
// and withholds an answer whose line cannot be written. next sets the request's Pattern and path values.
func Logged(log *activity.Service, via string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, act := access.WithAct(r.Context())
		out := &loggedWriter{ResponseWriter: w, log: log, via: via, act: act, request: r.WithContext(ctx), came: time.Now()}
		if !activity.Reads(r.Method) {
			if err := log.Ready(ctx); err != nil {
				out.withhold(err)
				return
			}
		}
		defer func() {
			if !out.begun { // the handler panicked, and the connection is being broken
				_ = out.record(http.StatusInternalServerError)
			}
		}()
		next.ServeHTTP(out, out.request)
		out.WriteHeader(http.StatusOK)
	})
}

type loggedWriter struct {
	http.ResponseWriter
	log     *activity.Service
	via     string
	act     *access.Act
	request *http.Request
	came    time.Time

	begun bool
	err   error
}

func (w *loggedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *loggedWriter) WriteHeader(status int) {
	if w.begun {
		return
	}
	w.begun = true
	if w.err = w.record(status); w.err != nil {
		w.withhold(w.err)
		return
	}
	w.ResponseWriter.WriteHeader(status)
}

func (w *loggedWriter) Write(p []byte) (int, error) {
	if w.WriteHeader(http.StatusOK); w.err != nil {
		return 0, w.err
	}
	return w.ResponseWriter.Write(p)
}

func (w *loggedWriter) Flush() {
	w.WriteHeader(http.StatusOK)
	_ = http.NewResponseController(w.ResponseWriter).Flush() // the next write reports a client that has gone
}

func (w *loggedWriter) record(status int) error {
	r := w.request
	route := strings.TrimSuffix(r.Pattern[strings.IndexByte(r.Pattern, ' ')+1:], "{$}")
	var values []string
	for _, match := range wildcard.FindAllStringSubmatch(route, -1) {
		if !slices.Contains(secrets, match[1]) {
			values = append(values, clip(r.PathValue(match[1])))
		}
	}
	next, _, _ := strings.Cut(w.Header().Get("Location"), "?")
	return w.log.Record(context.WithoutCancel(r.Context()), w.act, activity.Request{
		Via: w.via, Method: clip(r.Method), Route: route, Target: strings.Join(values, " "), Status: status, Next: clip(next),
		Download: w.Header().Get("Content-Disposition") != "", Took: time.Since(w.came),
	})
}

func clip(text string) string {
	if len(text) <= maxLogged {
		return text
	}
	runes := []rune(text)
	return string(runes[:min(len(runes), maxLogged)])
}

// withhold answers in place of the handler, and drops its headers, which may hold a new session.
func (w *loggedWriter) withhold(err error) {
	e, header := fault.From(err), w.Header()
	maps.DeleteFunc(header, func(name string, _ []string) bool {
		return strings.HasPrefix(name, "Content-") || name == "Set-Cookie" || name == "Location"
	})
	message := e.Text.In(Language(w.request))
	if w.via == "console" {
		http.Error(w.ResponseWriter, message, int(e.Kind))
		return
	}
	header.Set("Content-Type", "application/json")
	w.ResponseWriter.WriteHeader(int(e.Kind))
	_ = json.NewEncoder(w.ResponseWriter).Encode(map[string]any{"error": map[string]string{"code": e.Code, "message": message}}) // the caller may have gone
}
