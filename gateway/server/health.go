package server

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// answerProbe answers the three probes, which need no sign-in and so name only the parts that are
// down, not why. It reports whether the request was one.
func answerProbe(w http.ResponseWriter, r *http.Request, down func() []string, stopping bool) bool {
	var failing []string
	switch r.URL.Path {
	case "/livez":
	case "/healthz":
		failing = down()
	case "/readyz":
		if failing = []string{"stopping"}; !stopping {
			excluded := strings.Split(strings.Join(r.URL.Query()["exclude"], ","), ",")
			failing = slices.DeleteFunc(down(), func(part string) bool { return slices.Contains(excluded, part) })
		}
	default:
		return false
	}
	w.Header().Set("Cache-Control", "no-store")
	if len(failing) > 0 {
		http.Error(w, "unavailable: "+strings.Join(failing, ", "), http.StatusServiceUnavailable)
	} else {
		_, _ = fmt.Fprintln(w, "ok") // the caller may have gone
	}
	return true
}
