package server

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestProbesNameWhatIsDownAndTellOfAStop(t *testing.T) {
	s := listen(t, Config{PlainHTTP: true, Drain: time.Hour})
	var broken atomic.Bool
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	done := make(chan error)
	go func() {
		done <- s.Serve(ctx, http.NotFoundHandler(), func() []string { return map[bool][]string{true: {"lake", "broker"}}[broken.Load()] })
	}()
	want := func(answers map[string]string) {
		t.Helper()
		for path, want := range answers {
			body := strings.TrimSpace(must(get(http.DefaultClient, s.URL+path)))
			response, err := http.Head(s.URL + path)
			if err != nil {
				t.Fatal(err)
			}
			if _ = response.Body.Close(); body != want || (response.StatusCode == http.StatusOK) != (want == "ok") {
				t.Errorf("%s: %d %q, want %q", path, response.StatusCode, body, want)
			}
		}
	}
	want(map[string]string{"/livez": "ok", "/healthz": "ok", "/readyz": "ok"})
	broken.Store(true)
	want(map[string]string{
		"/livez": "ok", "/healthz?exclude=lake": "unavailable: lake, broker", "/readyz": "unavailable: lake, broker",
		"/readyz?exclude=broker": "unavailable: lake", "/readyz?exclude=broker,lake": "ok",
	})
	broken.Store(false)
	stop()
	want(map[string]string{"/livez": "ok", "/healthz": "ok", "/readyz?exclude=stopping": "unavailable: stopping", "/other": "404 page not found"})
	s.Close() // which ends the drain
	<-done
}
