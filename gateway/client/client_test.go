package client

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func against(t *testing.T, handler http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	c, err := New(Config{URL: server.URL + "/", Token: "secret"})
	if err != nil {
		t.Fatal(err)
	}
	c.pause = time.Millisecond
	return c
}

func TestAWriteIsRepeatedWholeWithOneKey(t *testing.T) {
	file := filepath.Join(t.TempDir(), "名录.csv")
	if err := os.WriteFile(file, []byte("a,b\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for in, want := range map[any]string{"text": `"text" `, File(file): "a,b\n 名录.csv"} {
		seen := make(chan [2]string, attempts)
		c := against(t, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			seen <- [2]string{r.Header.Get("Idempotency-Key"), string(body) + " " + r.URL.Query().Get("filename")}
			w.WriteHeader([]int{503, 429, 200}[len(seen)-1])
			_, _ = io.WriteString(w, `{"id": 9007199254740993}`)
		})
		var out map[string]any
		if err := c.Call(t.Context(), "POST", "/things", in, &out); err != nil || fmt.Sprint(out["id"]) != "9007199254740993" {
			t.Fatal(out, err)
		}
		if tries := [][2]string{<-seen, <-seen, <-seen}; len(slices.Compact(tries)) != 1 || tries[0][0] == "" || tries[0][1] != want {
			t.Error(tries)
		}
	}
}

func TestOnlyPassingRefusalsAreRepeated(t *testing.T) {
	for status, want := range map[int]int{302: 1, 409: 1, 500: 1, 503: attempts} {
		calls := make(chan bool, attempts)
		c := against(t, func(w http.ResponseWriter, _ *http.Request) {
			calls <- true
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
			_, _ = io.WriteString(w, `{"error":{"code":"input.several","message":"two","details":[{"code":"input.required","field":"name"}]}}`)
		})
		err := c.Call(t.Context(), "POST", "/things", nil, nil)
		if e, ok := errors.AsType[*Error](err); !ok || e.Status != status || !HasCode(err, "input.required") || len(calls) != want {
			t.Errorf("%d: %d calls, %v", status, len(calls), err)
		}
	}
}

func TestADownloadsNameStaysInItsFolder(t *testing.T) {
	for given, want := range map[string]string{"a.csv": "a.csv", "../../a.csv": "a.csv", ".profile": "download", "/": "download", "": "download"} {
		c := against(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Disposition", fmt.Sprintf("attachment; filename=%q", given))
		})
		if name, err := c.Download(t.Context(), "GET", "/file", nil, io.Discard); name != want {
			t.Errorf("%q: %q, %v", given, name, err)
		}
	}
}

func TestSettingsAreCheckedBeforeAnyCall(t *testing.T) {
	for want, config := range map[string]Config{
		"CATALOGCHAIN_URL": {URL: "localhost:8443"},
		"in the clear":     {URL: "http://catalog.test"},
		"no PEM":           {URL: "https://catalog.test", CAFile: "client.go"},
	} {
		if _, err := New(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", want, err)
		}
	}
}
