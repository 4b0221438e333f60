package bench

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/test-network/matrix"
)

// exemptions gives the reason for each route or command that need not be timed.
func exemptions(b *testing.B) map[string]string {
	reasons := map[string]string{}
	paths, err := filepath.Glob("testdata/wide/exempt/*.txt")
	must(b, err)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		must(b, err)
		for line := range strings.Lines(string(text)) {
			if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
				continue
			}
			name, reason, _ := strings.Cut(line, ": ")
			if reasons[name] = reason; reason == "" {
				b.Fatalf("%s gives no reason for %q", path, name)
			}
		}
	}
	return reasons
}

func (s *survey) timed(name string) bool {
	refusal, tried := s.outcomes[name]
	return tried && refusal == ""
}

// listUntimed returns how many of them are not exempt.
func (s *survey) listUntimed(names []string, reasons map[string]string) (missing int) {
	say("\nNot timed, and why")
	timed, exempt, all := map[string]int{}, map[string]int{}, map[string]int{}
	for _, name := range names {
		surface, _, _ := strings.Cut(name, " ")
		all[surface]++
		switch {
		case s.timed(name):
			timed[surface]++
		case reasons[name] != "":
			exempt[surface]++
			say("exempt   %s: %s", name, reasons[name])
		default:
			missing++
			say("MISSING  %s: %.200s", name, cmp.Or(s.outcomes[name], "no sample request"))
		}
	}
	for _, surface := range []string{matrix.API, matrix.Console, matrix.CLI} {
		say("timed: %d of %d in the %s, and %d exempt", timed[surface], all[surface], surface, exempt[surface])
	}
	return missing
}
