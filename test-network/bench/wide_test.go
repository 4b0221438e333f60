package bench

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/test-network/browser"
	"github.com/catalogchain/catalogchain/test-network/harness"
	"github.com/catalogchain/catalogchain/test-network/matrix"
)

const (
	smallCity = 1000
	wideGoal  = 3.0
	// A request that seems to be near the goal is made more often, so that one stall does not decide.
	fewCalls, manyCalls = 3, 15
	enoughTime          = time.Second
)

// wholeCity matches the work that is asked to read every entry, grant or line. It is done once, last, and listed apart.
var wholeCity = regexp.MustCompile(strings.Join([]string{
	`GET /(entries|import|audit/log)/export`, `GET /open-data/catalog`, `GET /partners/\S+/catalog`,
	`POST /compliance( |$)`, `GET /compliance/\S+/(export|print|original)`,
	`POST /monitor/checks`,
	`^(catalog export|open-data (dcat|gbt21063)|partner export|compliance (make|export|original))( |$)`,
	`^(audit export|monitor check|verify)( |$)`,
}, "|"))

// inBackground matches such work that goes on after its answer, and so comes after all the rest.
var inBackground = regexp.MustCompile(`^(POST /(audit/checks|backups|key-ring/\w+)|audit check|backup (start|--data)|keys (rotate|destroy))( |$)`)

// wideReaders see different parts of a city. Each request that reads is made by all of them who may.
const wideReaders = matrix.Provider | matrix.ConsumerClerk | matrix.Reviewer | matrix.Administrators

// BenchmarkWide makes the same requests of a small city and a large one, turn about. It reports the
// ordinary request that the large city slows most.
func BenchmarkWide(b *testing.B) {
	harness.Patience = 20 * time.Minute // for verifying the large city
	small, _ := openCity(b, smallCity)
	large, rules := openCity(b, scaled(500_000))
	if os.Getenv("CATALOGCHAIN_SCREENSHOTS") != "" {
		lookAround(b, large)
	}
	s := survey{cities: [2]*matrix.World{small, large}, commands: commandsOf(b), outcomes: map[string]string{}}
	stage := func(rule matrix.Rule) int {
		switch {
		case inBackground.MatchString(rule.Request):
			return 3
		case wholeCity.MatchString(rule.Request):
			return 2
		case writes(rule):
			return 1
		}
		return 0
	}
	slices.SortStableFunc(rules, func(a, b matrix.Rule) int { return stage(a) - stage(b) })
	var ordinary, whole []comparison
	first := slices.IndexFunc(rules, func(rule matrix.Rule) bool { return stage(rule) >= 2 })
	for _, rule := range rules[:first] {
		ordinary = append(ordinary, s.compare(rule, manyCalls)...)
	}
	list("Ordinary requests", ordinary)
	over := slices.IndexFunc(ordinary, func(c comparison) bool { return c.slowdown() <= wideGoal })
	say("\n%d of %d ordinary requests are more than %.0f times slower; the median is %.2f", over, len(ordinary), wideGoal, ordinary[len(ordinary)/2].slowdown())
	for _, rule := range rules[first:] {
		if !s.timed(s.nameOf(rule)) {
			whole = append(whole, s.compare(rule, 1)...)
		}
	}
	list("Work on the whole city", whole)
	missing := s.listUntimed(append(small.Routes(), s.commands...), exemptions(b))
	worst := ordinary[0]
	report(b, worst.large, worst.small, "ms", 1/worst.slowdown())
	if missing > 0 {
		b.Errorf("%d routes or commands are neither timed nor exempt", missing)
	}
}

// openCity starts a demo, makes what the reading requests name, and grows it.
func openCity(b *testing.B, entries int) (*matrix.World, []matrix.Rule) {
	city, rules := matrix.Open(b, "../testdata/access/*.txt")
	rules = append(city.Read("testdata/wide/*.txt"), rules...)
	for _, rule := range rules {
		if !writes(rule) {
			_, err := city.Resolve(rule)
			must(b, err)
		}
	}
	grow(b, city, entries)
	city.Forget("report") // so that it covers every grant
	city.Object("report")
	return city, rules
}

func writes(rule matrix.Rule) bool {
	return rule.MakesObjects() || rule.Surface != matrix.CLI && !strings.HasPrefix(rule.Request, "GET ")
}

// comparison is one caller's median times for a request, in milliseconds.
type comparison struct {
	rule         matrix.Rule
	caller       string
	small, large float64
	// first is the slowest caller's first call in the large city, which no remembered answer helps.
	first float64
}

func (c comparison) slowdown() float64 { return c.large / c.small }

func slowestFirst(a, b comparison) int { return cmp.Compare(b.slowdown(), a.slowdown()) }

func list(title string, all []comparison) {
	slices.SortFunc(all, slowestFirst)
	say("\n%s: times slower, ms in the small city and in the large, the first call there, caller", title)
	for _, c := range all {
		say("%7.1f %8.1f %8.1f %8.1f  %-14s %.110s", c.slowdown(), c.small, c.large, c.first, c.caller, c.rule)
	}
}

type survey struct {
	cities   [2]*matrix.World
	commands []string
	// outcomes has "" for each route or command that was timed, and for others why not.
	outcomes map[string]string
}

// compare returns the figures of the caller for whom the large city is worst, or none if all were refused.
func (s *survey) compare(rule matrix.Rule, most int) (found []comparison) {
	name, readers := s.nameOf(rule), cmp.Or(rule.Allowed&wideReaders, rule.Allowed)
	// The node's people come last and see most.
	for _, caller := range slices.Backward(s.cities[0].Callers) {
		if caller.Is&readers == 0 {
			continue
		}
		c, refusal := s.time(rule, caller.Is, most)
		if earlier, tried := s.outcomes[name]; !tried || earlier != "" {
			s.outcomes[name] = refusal
		}
		if refusal != "" {
			continue
		}
		if found = append(found, c); most == 1 || writes(rule) {
			break
		}
	}
	slices.SortFunc(found, slowestFirst)
	for _, c := range found {
		found[0].first = max(found[0].first, c.first)
	}
	return found[:min(len(found), 1)]
}

// time counts only calls that succeed in both cities. A write that cannot be repeated thus counts once.
func (s *survey) time(rule matrix.Rule, who matrix.Callers, most int) (c comparison, refusal string) {
	var took [2]timings
	var first float64
	began := time.Now()
	for n := 0; n < most && (n < fewCalls || c.slowdown() > wideGoal*2/3 && time.Since(began) < enoughTime); n++ {
		for i, city := range s.cities {
			request, err := city.Resolve(rule)
			if err != nil {
				refusal = err.Error()
			} else if got := city.Ask(city.Caller(who), city.Caller(who).Token, request); got.Status >= http.StatusBadRequest {
				refusal = "refused with " + got.String()
			} else {
				took[i] = append(took[i], got.Took)
			}
		}
		if refusal != "" && n == 0 {
			return c, refusal
		} else if refusal != "" {
			break
		}
		first = cmp.Or(first, took[1].quantile(1))
		c = comparison{rule, s.cities[0].Caller(who).Name, took[0].quantile(0.5), took[1].quantile(0.5), first}
	}
	return c, ""
}

func (s *survey) nameOf(rule matrix.Rule) string {
	if rule.Surface != matrix.CLI {
		return rule.Route()
	}
	words := strings.Fields(rule.String())
	if name := strings.Join(words[:min(len(words), 3)], " "); slices.Contains(s.commands, name) {
		return name
	}
	return words[0] + " " + words[1]
}

// lookAround saves pictures of each role's home page and of the main lists.
func lookAround(b *testing.B, city *matrix.World) {
	window := browser.Start(b, city.URL)
	for who, paths := range map[matrix.Callers]string{
		matrix.ProviderClerk: "/ /work /tasks /quality /inbox /tasks/new", matrix.ProviderHead: "/ /grants /todo",
		matrix.Reviewer: "/ /entries /grants /deliveries /lists/demands /assessment /alerts /objections /agencies",
		matrix.SysAdmin: "/ /accounts", matrix.SecAdmin: "/", matrix.Auditor: "/ /audit/log /ledger",
	} {
		user := city.Caller(who).User
		window.SignIn(user.Username, user.Password)
		for path := range strings.FieldsSeq(paths) {
			window.Open(path)
			window.Shot(fmt.Sprint("wide-", user.Role, strings.ReplaceAll(path, "/", "-")))
		}
	}
	window.Open("/signin") // which asks the server for nothing more
}
