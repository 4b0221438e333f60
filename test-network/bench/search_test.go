package bench

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

const (
	searchAgencies   = 100
	queriesPerLength = 60
)

// BenchmarkSearch asks the HTTPS API and PostgreSQL the same questions, each once: a ranked page of
// twenty with the total and counts by seven facets. It reports the query length that compares worst.
func BenchmarkSearch(b *testing.B) {
	count := scaled(500_000)
	baseline := startTrigrams(b, count)
	node := harness.Serve(b)
	reviewer := node.As(access.Reviewer, "") // who sees every entry
	loadEntries(b, node, reviewer, count)
	restart(node, "restart")

	api := reviewer.API()
	search := func(text string) (found catalog.Found, err error) {
		err = api.Call(b.Context(), "GET", "/entries?q="+url.QueryEscape(text), nil, &found)
		return found, err
	}
	_, err := search("warm-up")
	must(b, err)

	var allOurs, allTheirs timings
	worst := struct{ ours, theirs, ratio float64 }{ratio: math.Inf(1)}
	say("characters  matches (least, most)    p50 and p95 in ms: ours, then PostgreSQL's    p95 ratio")
	for _, length := range []int{1, 2, 3, 4, 6, 10} {
		queries, totals := sampleQueries(count, length), make([]int, queriesPerLength)
		least, most := count, 0
		_, ours := drive(b, len(queries), 1, func(i int) error {
			found, err := search(queries[i])
			totals[i], least, most = found.Total, min(least, found.Total), max(most, found.Total)
			if err == nil && (len(found.Entries) != min(found.Total, 20) || found.Total == 0 || found.Entries[0].Highlights == nil) {
				err = fmt.Errorf("%s: no full, highlighted page", queries[i])
			}
			return err
		})
		theirs := make(timings, len(queries))
		for i, text := range queries {
			theirs[i] = baseline.search(b, text, totals[i])
		}
		ratio := theirs.quantile(0.95) / ours.quantile(0.95)
		say("%10d  %7d %7d    %8.1f %8.1f    %8.1f %8.1f    %6.1fx", length, least, most,
			ours.quantile(0.5), ours.quantile(0.95), theirs.quantile(0.5), theirs.quantile(0.95), ratio)
		if allOurs, allTheirs = append(allOurs, ours...), append(allTheirs, theirs...); ratio < worst.ratio {
			worst.ours, worst.theirs, worst.ratio = ours.quantile(0.95), theirs.quantile(0.95), ratio
		}
	}
	say("all lengths: p95 %.1f ms against %.1f ms", allOurs.quantile(0.95), allTheirs.quantile(0.95))

	pinyin := strings.Fields("xinxi xx qiye dengji yanglao shanghaishi pudongxinqu xzcf tyshxydm gushumingmu gsmm shi wutong jiandujiancha tzsb")
	_, took := drive(b, len(pinyin), 1, func(i int) error {
		_, err := search(pinyin[i])
		return err
	})
	resident, _ := node.Memory()
	say("pinyin and initials, which PostgreSQL lacks: median %.1f ms, slowest %.1f ms; %d MB resident", took.quantile(0.5), took.quantile(1), resident)

	node.Stop()
	must(b, os.Remove(filepath.Join(node.Dir, "index", "search.snapshot")))
	restart(node, "start without the search snapshot")
	report(b, worst.ours, worst.theirs, "ms at p95", worst.ratio)
}

// searchEntry varies the attributes that entryContent fixes, so that there is something to count.
func searchEntry(i int) (agency string, content *ledgerpb.Content) {
	r := rand.New(rand.NewPCG(uint64(i), 4))
	content = entryContent(i)
	attributes := []string{"conditional", "unconditional", "none"}
	content.Sharing, content.Opening = skewed(r, attributes), skewed(r, attributes)
	content.Grade = skewed(r, []string{"general-4", "important", "core"})
	u := r.Float64()
	return agencyName(int(u * u * searchAgencies)), content
}

// searchedTexts are the parts of an entry in which a word is found.
func searchedTexts(agency string, content *ledgerpb.Content) []string {
	texts := append([]string{content.Name, content.Abstract, agency}, content.Tags...)
	for _, item := range content.Items {
		texts = append(texts, item.Name)
	}
	return texts
}

// sampleQueries cuts different runs of Chinese out of random entries, half of them out of names. A
// word is thus asked for as often as it occurs, from those in every entry to those in a few.
func sampleQueries(count, length int) (queries []string) {
	r, seen := rand.New(rand.NewPCG(uint64(length), 5)), map[string]bool{}
	for len(queries) < queriesPerLength {
		texts := searchedTexts(searchEntry(r.IntN(count)))
		text := []rune(texts[len(queries)%2*r.IntN(len(texts))])
		if len(text) < length {
			continue
		}
		query := string(text[r.IntN(len(text)-length+1):][:length])
		if !seen[query] && !strings.ContainsFunc(query, func(c rune) bool { return !unicode.Is(unicode.Han, c) }) {
			queries, seen[query] = append(queries, query), true
		}
	}
	return queries
}

func loadEntries(b *testing.B, node *harness.Node, reviewer *harness.User, count int) {
	b.Helper()
	ids := map[string]string{}
	for i := range searchAgencies {
		ids[agencyName(i)] = node.Admin.Call("POST /agencies", harness.Fields{"name": agencyName(i)}).Text("id")
	}
	const size = 1000
	rate, _ := drive(b, (count+size-1)/size, 3, func(n int) error {
		var drafts []catalog.Draft
		for i := n * size; i < min((n+1)*size, count); i++ {
			agency, content := searchEntry(i)
			drafts = append(drafts, catalog.Draft{Agency: ids[agency], Content: content})
		}
		_, err := reviewer.Try("POST /entries/bulk/save", harness.Fields{"entries": drafts})
		return err
	})
	reviewer.Get("/entries").Want(b, fmt.Sprint("total=", count))
	_, peak := node.Memory()
	say("%d entries on the ledger at %.0f a second; at most %d MB resident", count, rate*size, peak)
}

func restart(node *harness.Node, what string) {
	node.Stop()
	began := time.Now()
	node.Start()
	resident, _ := node.Memory()
	say("%s: ready in %.1f s with %d MB resident", what, time.Since(began).Seconds(), resident)
}
