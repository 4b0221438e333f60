package search

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// The alphabet is small, so that random words hit. It has homophones, polyphones, syllables that
// divide in two ways (xian, xi an), characters whose UTF-16 bytes overlap, and both widths and cases.
var spoken = map[rune][]string{
	'法': {"fa"}, '发': {"fa"}, '人': {"ren"}, '西': {"xi"}, '安': {"an"}, '县': {"xian"}, '方': {"fang"}, '案': {"an"},
	'行': {"xing", "hang"}, '长': {"chang", "zhang"}, '干': {"gan"}, '一': {"yi"}, '乎': {"hu"}, 'a': {"a"}, 'n': {"n"},
	'7': {"7"}, '𠮷': nil, '、': nil,
}

var (
	alphabet = append(slices.Sorted(maps.Keys(spoken)), 'A', 'Ｎ', '７')
	unfolded = strings.NewReplacer("A", "a", "Ｎ", "n", "７", "7")
)

type world struct {
	*rand.Rand
	docs map[string]Doc
}

func (w world) text(longest int) string {
	text := make([]rune, w.IntN(longest+1))
	for i := range text {
		text[i] = alphabet[w.IntN(len(alphabet))]
	}
	return string(text)
}

func (w world) some(values ...string) []string {
	return slices.DeleteFunc(values, func(string) bool { return w.IntN(2) == 0 })
}

func (w world) doc(ids int) Doc {
	d := Doc{
		ID: fmt.Sprint(w.IntN(ids)), Name: w.text(8), Abstract: w.text(20), Provider: w.text(3),
		Items: w.some(w.text(2), w.text(4), w.text(4)), Keywords: w.some(w.text(3)),
		Audience: w.some("public", "owner", "node"), Order: w.Int64N(50),
		Facets: []Facet{{"agency", fmt.Sprint(w.IntN(5))}},
	}
	for _, state := range w.some("draft", "published") {
		d.Facets = append(d.Facets, Facet{"state", state})
	}
	return d
}

// word gives Chinese as it is, in pinyin, in pinyin that breaks off, or as initials.
func (w world) word() string {
	text, form := w.text(3), w.IntN(5)
	if form < 2 {
		return text
	}
	var word string
	for _, c := range unfolded.Replace(text) {
		if readings := spoken[c]; readings != nil && form == 2 {
			word += readings[w.IntN(len(readings))][:1]
		} else if readings != nil {
			word += readings[w.IntN(len(readings))]
		}
	}
	return word[:max(0, len(word)-form/4)]
}

func (w world) query() Query {
	return Query{
		Text:     strings.Join(w.some(w.word(), w.word(), w.word()), " "),
		Audience: w.some("public", "owner", "node", "nobody"), Count: w.some("agency", "state"), Limit: 1 << 30,
		Filters: map[string][]string{"agency": w.some("0", "1", "9"), "state": w.some("draft")},
	}
}

// spells reports whether the text from its start can be read as the word's letters from a place on.
func spells(text []rune, word string, from int, read func(string) string, short bool) bool {
	if from == len(word) || len(text) == 0 {
		return from == len(word)
	}
	return slices.ContainsFunc(spoken[text[0]], func(reading string) bool {
		reading = read(reading)
		if strings.HasPrefix(word[from:], reading) {
			return (short || reading != word) && spells(text[1:], word, from+len(reading), read, short)
		}
		ends := sounds().syllableEnds(word)
		return strings.HasPrefix(reading, word[from:]) && ends>>len(word) == 0 && ends>>from&1 != 0
	})
}

func occurs(text, word string, short bool) bool {
	if text = unfolded.Replace(text); strings.Contains(text, word) {
		return true
	}
	if len(word) < 2 || strings.Trim(word, "7") == "" {
		return false
	}
	for rest := []rune(text); len(rest) > 0; rest = rest[1:] {
		if spells(rest, word, 0, func(s string) string { return s }, short) ||
			short && spells(rest, word, 0, func(s string) string { return s[:1] }, short) {
			return true
		}
	}
	return false
}

func matches(d Doc, q Query) bool {
	short := slices.Concat([]string{d.Name, d.Provider}, d.Items, d.Keywords)
	for word := range strings.FieldsSeq(unfolded.Replace(q.Text)) {
		if !occurs(d.Abstract, word, false) && !slices.ContainsFunc(short, func(s string) bool { return occurs(s, word, true) }) {
			return false
		}
	}
	return slices.ContainsFunc(d.Audience, func(a string) bool { return slices.Contains(q.Audience, a) })
}

func passes(d Doc, q Query, ignored string) bool {
	for name, values := range q.Filters {
		has := func(f Facet) bool { return f.Name == name && slices.Contains(values, f.Value) }
		if name != ignored && len(values) > 0 && !slices.ContainsFunc(d.Facets, has) {
			return false
		}
	}
	return true
}

// scan answers a query by looking at every document.
func (w world) scan(q Query) (ids []string, counts map[Facet]int) {
	counts = map[Facet]int{}
	for id, d := range w.docs {
		if !matches(d, q) {
			continue
		}
		if passes(d, q, "") {
			ids = append(ids, id)
		}
		for _, f := range d.Facets {
			if slices.Contains(q.Count, f.Name) && passes(d, q, f.Name) {
				counts[f]++
			}
		}
	}
	slices.Sort(ids)
	return ids, counts
}

func (w world) check(t *testing.T, x *Index, q Query) (found int) {
	t.Helper()
	got, err := x.Search(q)
	ids, counts := w.scan(q)
	if err != nil || got.Total != len(ids) || !slices.Equal(slices.Sorted(slices.Values(got.IDs)), ids) {
		t.Fatalf("%+v: %d found, a scan finds %d (%v)", q, got.Total, len(ids), err)
	}
	gotCounts := map[Facet]int{}
	for name, values := range got.Counts {
		for _, c := range values {
			gotCounts[Facet{name, c.Value}] = c.N
		}
	}
	if !maps.Equal(gotCounts, counts) {
		t.Fatalf("%+v: counts %v, a scan counts %v", q, gotCounts, counts)
	}
	q.Offset, q.Limit = w.IntN(30), 1+w.IntN(10)
	page, _ := x.Search(q)
	if want := got.IDs[min(q.Offset, len(ids)):min(q.Offset+q.Limit, len(ids))]; !slices.Equal(page.IDs, want) {
		t.Fatalf("%+v: the page is %v, the whole list has %v there", q, page.IDs, want)
	}
	return len(ids)
}

// checkSimilar scores every document.
func (w world) checkSimilar(t *testing.T, x *Index, like Doc) {
	t.Helper()
	distinct := func(d Doc) map[string]bool {
		items := map[string]bool{}
		for _, item := range d.Items {
			items[unfolded.Replace(item)] = true
		}
		delete(items, "")
		return items
	}
	l, wanted, best := newLikeness(like.Name, like.Items), distinct(like), top{size: 5}
	for _, d := range w.docs {
		name, items, shared := fold(nil, d.Name), distinct(d), 0
		for item := range items {
			if wanted[item] {
				shared++
			}
		}
		if score := l.score(l.sharedPairs(name), pairsIn(name), shared, len(items)); score >= similarEnough && slices.Contains(d.Audience, "public") {
			best.offer(uint32(math.Round(score*scoreSteps)), d.Order, &d.ID)
		}
	}
	got := x.Similar(like.Name, like.Items, []string{"public"}, best.size)
	if !slices.EqualFunc(got, best.best(), func(m Match, h hit) bool { return m == Match{h.id, float64(h.rank) / scoreSteps} }) {
		t.Fatalf("like %+v: %v, a scan finds %v", like, got, best.best())
	}
}

func TestRememberedAnswersFollowChanges(t *testing.T) {
	w, x := world{rand.New(rand.NewPCG(2, 2)), map[string]Doc{}}, New()
	put := func(id int) {
		d := Doc{ID: fmt.Sprint(id), Name: "法人", Audience: []string{"public"}, Facets: []Facet{{"agency", fmt.Sprint(w.IntN(5))}}, Order: w.Int64()}
		w.docs[d.ID] = d
		x.Apply([]Doc{d}, nil)
	}
	for id := range segmentDocs + 10 {
		put(id)
	}
	q := Query{Text: "法人", Audience: []string{"public"}, Count: []string{"agency"}, Limit: 3}
	for round := range 9 {
		got, _ := x.Search(q)
		if want, _ := restored(t, x).Search(q); !reflect.DeepEqual(got, want) || got.Total != len(w.docs) {
			t.Fatalf("round %d: %v, not %v", round, got, want)
		}
		w.checkSimilar(t, x, Doc{Name: "法人"})
		if round%3 == 0 {
			delete(w.docs, got.IDs[0])
			x.Apply(nil, got.IDs[:1])
		} else {
			put(round%3*segmentDocs - round) // replaces one, or adds one
		}
	}
}

func TestAgreesWithAScan(t *testing.T) {
	for name, size := range map[string]struct{ ids, rounds, writes, queries int }{
		"one segment":               {300, 10, 100, 100},
		"sealed and worn segments":  {1500, 6, 7000, 10},
		"more than a segment alive": {30000, 2, 20000, 4},
	} {
		t.Run(name, func(t *testing.T) {
			w, x, found := world{rand.New(rand.NewPCG(1, uint64(size.ids))), map[string]Doc{}}, New(), 0
			repeated, like := Query{Audience: []string{"public"}, Count: []string{"agency"}, Limit: 1 << 30}, w.doc(1)
			for round := range size.rounds {
				for range size.writes / 10 {
					put, gone := make([]Doc, 10), fmt.Sprint(w.IntN(size.ids))
					delete(w.docs, gone)
					for i := range put {
						put[i] = w.doc(size.ids)
						w.docs[put[i].ID] = put[i]
					}
					x.Apply(put, []string{gone})
				}
				w.check(t, x, repeated)
				w.checkSimilar(t, x, like)
				if round%2 == 1 {
					x = restored(t, x)
				}
				for range size.queries {
					found += w.check(t, x, w.query())
					w.checkSimilar(t, x, w.doc(1))
				}
			}
			if x.Len() != len(w.docs) || found == 0 {
				t.Errorf("%d documents of %d, %d hits", x.Len(), len(w.docs), found)
			}
			if most := 2*len(w.docs)/segmentDocs + 1; len(x.sealed) > most {
				t.Errorf("%d segments hold %d documents", len(x.sealed), len(w.docs))
			}
		})
	}
}

func restored(t *testing.T, x *Index) *Index {
	t.Helper()
	var snapshot bytes.Buffer
	n, err := x.WriteTo(&snapshot)
	if n != int64(snapshot.Len()) {
		t.Errorf("reports %d bytes of %d", n, snapshot.Len())
	}
	x, readErr := Read(&snapshot)
	if err := cmp.Or(err, readErr); err != nil {
		t.Fatal(err)
	}
	return x
}

func TestDamagedSnapshotsAreRefused(t *testing.T) {
	var snapshot bytes.Buffer
	if _, err := indexOf(Doc{Name: "法人", Items: []string{"代码"}}).WriteTo(&snapshot); err != nil {
		t.Fatal(err)
	}
	for i := 0; i < snapshot.Len(); i += 1 + i/32 {
		damaged := bytes.Clone(snapshot.Bytes())
		damaged[i] ^= 2
		for _, data := range [][]byte{damaged, damaged[:i]} {
			if _, err := Read(bytes.NewReader(data)); !errors.Is(err, ErrSnapshot) {
				t.Fatalf("byte %d: %v", i, err)
			}
		}
	}
}

func TestHitsThatWereLeftOutComeBack(t *testing.T) {
	x := New()
	for id := range segmentDocs + 2 {
		x.Apply([]Doc{{ID: fmt.Sprint(id), Name: "法人", Audience: []string{"public"}, Facets: []Facet{{"level", "data"}}, Order: int64(id)}}, nil)
	}
	q := Query{Text: "法人", Audience: []string{"public"}, Count: []string{"level"}, Limit: 2}
	for last := segmentDocs + 1; last > segmentDocs-2; last-- {
		want := Result{last + 1, []string{fmt.Sprint(last), fmt.Sprint(last - 1)}, map[string][]Count{"level": {{"data", last + 1}}}}
		for range 2 {
			got, _ := x.Search(q)
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("got %v, want %v", got, want)
			}
			got.IDs[0], got.Counts["level"][0].N = "", 0 // a result is its caller's own
		}
		x.Apply(nil, want.IDs[:1])
	}
}
