package activity_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/activity"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/server"
	"github.com/catalogchain/catalogchain/gateway/trail"
)

type site struct {
	*gatewaytest.Node
	t       *testing.T
	handler http.Handler
	served  int
}

// start serves routes that know nothing of the log but who is calling.
func start(t *testing.T) *site {
	t.Parallel()
	s, mux := &site{Node: gatewaytest.Start(t), t: t}, http.NewServeMux()
	mux.HandleFunc("/things/{id}/{token}", func(w http.ResponseWriter, r *http.Request) {
		s.served++
		access.Identify(r.Context(), gatewaytest.SysAdmin)
		if r.PathValue("id") == "broken" {
			panic(http.ErrAbortHandler)
		}
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "private"})
		_, _ = w.Write([]byte("private"))
	})
	mux.HandleFunc("/public", func(http.ResponseWriter, *http.Request) {})
	s.handler = server.Logged(s.Activity, "api", mux)
	return s
}

func (s *site) ask(method, path string) (w *httptest.ResponseRecorder) {
	defer func() { _ = recover() }()
	w = httptest.NewRecorder()
	s.handler.ServeHTTP(w, httptest.NewRequest(method, path, nil))
	return w
}

func (s *site) lines(f activity.Filter) []activity.Line {
	in := activity.Search{Filter: f}
	in.Limit = 1000
	lines, err := s.Activity.Lines(s.t.Context(), gatewaytest.Auditor, in)
	s.Must(err)
	return lines.Items
}

func TestEveryRequestHasALineAndNoSecret(t *testing.T) {
	s := start(t)
	s.ask("GET", "/public")
	s.ask("GET", "/things/1/planted?q=planted")
	s.ask("POST", "/things/"+strings.Repeat("长", 500)+"/planted")
	s.ask("POST", "/things/broken/planted")
	s.ask("GET", "/planted")
	s.Must(activity.Leave(t.Context(), s.DB, "account recover", "admin"))
	var got []string
	lines := s.lines(activity.Filter{})
	for _, l := range lines {
		got = append(got, fmt.Sprint(l.Kind, "|", l.Account, "|", l.Route, "|", min(len([]rune(l.Target)), 101), "|", l.Refusal))
	}
	want := "[admin||account recover|20| read||GET |0|http.404 admin|sysadmin|POST /things/{id}/{token}|6|http.500 " +
		"admin|sysadmin|POST /things/{id}/{token}|100| read|sysadmin|GET /things/{id}/{token}|1|]"
	if fmt.Sprint(got) != want || strings.Contains(fmt.Sprint(lines), "planted") {
		t.Errorf("got %v from %v", got, lines)
	}
	if found := s.lines(activity.Filter{Account: "sysadmin", Kind: activity.Admin, Refused: true, Text: "BROKEN"}); len(found) != 1 {
		t.Errorf("a search found %v", found)
	}
}

func TestASearchThatIsRepeatedCountsNewLinesAndPagesOldOnes(t *testing.T) {
	s := start(t)
	in := activity.Search{Filter: activity.Filter{Kind: activity.Admin, Text: "things"}}
	in.Limit = 1
	for round := range 3 { // each search ends a part
		s.ask("POST", fmt.Sprintf("/things/%d/x", round))
		s.ask("GET", "/things/other/x")
		for in.Offset = 0; in.Offset <= round; in.Offset++ {
			found, err := s.Activity.Lines(t.Context(), gatewaytest.Auditor, in)
			if s.Must(err); found.Total != round+1 || len(found.Items) != 1 || found.Items[0].Target != fmt.Sprint(round-in.Offset) {
				t.Errorf("round %d, offset %d: %+v", round, in.Offset, found)
			}
		}
	}
}

func TestNothingLeavesOrChangesWhileTheLogCannotBeWritten(t *testing.T) {
	s := start(t)
	s.NeedSQLite()
	blocker := filepath.Join(s.Dir, "logs", "activity")
	s.Must(os.MkdirAll(filepath.Dir(blocker), 0o700))
	s.Must(os.WriteFile(blocker, nil, 0o600))
	for _, method := range []string{"GET", "POST"} {
		w := s.ask(method, "/things/1/x")
		if answer := fmt.Sprint(w.Header(), w.Body); w.Code != http.StatusServiceUnavailable || strings.Contains(answer, "private") || !strings.Contains(answer, trail.ErrUnwritten.Code) {
			t.Errorf("%s: %d %s", method, w.Code, answer)
		}
	}
	s.Must(os.Remove(blocker))
	if w := s.ask("POST", "/things/1/x"); w.Code != http.StatusOK || s.served != 2 || len(s.lines(activity.Filter{})) != 2 {
		t.Errorf("afterwards: %d, %d served, %v", w.Code, s.served, s.lines(activity.Filter{}))
	}
}
