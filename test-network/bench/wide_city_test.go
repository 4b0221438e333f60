package bench

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/test-network/harness"
	"github.com/catalogchain/catalogchain/test-network/matrix"
)

// A short page is quicker than a full one, which says nothing about the size of the city. So any city has at least
// a page of each kind from the provider to the consumer, and another the other way.
const (
	onePage   = 24
	fullPages = 2 * onePage
)

// growth fills a city through its API, in proportion to its entries.
type growth struct {
	*matrix.World
	b        *testing.B
	entries  int
	reviewer *harness.User
	agencies []string
	// staffed are the agencies that have people. The provider is the first, and the busiest.
	staffed []harness.Agency
	// published starts with the provider's and the consumer's, turn about. Task, grant and delivery i are all about entry i.
	published     []grownEntry
	tasks, grants []string
}

type grownEntry struct {
	code   string
	number int
	owner  harness.Agency
}

func grow(b *testing.B, city *matrix.World, entries int) {
	g := &growth{World: city, b: b, entries: entries, reviewer: city.As(access.Reviewer, "")}
	say("\nA city of %d entries", entries)
	g.addAgencies()
	g.addEntries()
	many := max(g.onePer(25), 3*fullPages)
	g.tasks, g.grants = make([]string, many), make([]string, many)
	g.add("tasks", len(g.tasks), 64, g.task)
	g.add("batches", g.onePer(500), 4, g.batch)
	g.add("grants", len(g.grants), 64, g.grant)
	g.add("deliveries", g.onePer(500), 4, g.delivery)
	g.add("objections", g.onePer(500), 16, g.objection)
	g.add("demands", max(g.onePer(100), 3*fullPages), 64, g.demand)
	auditor, app := g.As(access.Auditor, ""), g.Anonymous()
	g.add("findings", g.onePer(500), 16, func(i int) error {
		_, err := auditor.Try("POST /findings", harness.Fields{"agency": g.published[i].owner.ID, "summary": fmt.Sprint("第", i, "项授权的依据不明")})
		return err
	})
	app.Token = g.Object("call-secret")
	rows := "GET /data/" + g.Object("call-grant") + "/rows?limit=1"
	g.add("calls", g.onePer(50), 8, func(int) error {
		_, err := app.Try(rows, nil)
		return err
	})
	g.reviewer.Call("POST /monitor/checks", nil)
	total := func(who *harness.User, path string) int { return who.Get(path).Int("total") }
	say("%d agencies, %d accounts, %d published entries, %d alerts, %d lines of activity; the provider has %d entries, %d notices and %d to-dos",
		total(auditor, "/agencies"), total(auditor, "/accounts"), total(auditor, "/entries?state=published"), total(auditor, "/alerts"), total(auditor, "/audit/log"),
		total(auditor, "/entries?agency="+g.Provider.ID), total(g.Provider.Approver, "/notices"), total(g.Provider.Approver, "/todos"))
}

func (g *growth) onePer(entries int) int { return max(g.entries/entries, fullPages) }

func (g *growth) add(what string, count, clients int, one func(i int) error) {
	rate, _ := drive(g.b, count, clients, one)
	say("%7d %s in %.1f s", count, what, float64(count)/rate)
}

func (g *growth) addAgencies() {
	g.staffed = []harness.Agency{g.Provider, g.Consumer}
	for i := range max(g.entries/25_000, 1) {
		g.staffed = append(g.staffed, g.Agency(agencyName(i)))
	}
	g.agencies = make([]string, g.onePer(1000))
	g.add("agencies", len(g.agencies), 16, func(i int) error {
		agency, err := g.Admin.Try("POST /agencies", harness.Fields{"name": fmt.Sprintf("%s第%d分局", agencyName(i%200), i/200+1)})
		g.agencies[i] = agency.Text("id")
		return err
	})
	var invited []string
	for i := range g.onePer(100) {
		invited = append(invited, fmt.Sprintf("clerk%d,经办人%d,cataloger,%s\n", i, i, g.agencies[i%len(g.agencies)]))
	}
	for rows := range slices.Chunk(invited, accounts.MaxImportRows) {
		g.Admin.Call("POST /accounts/import", client.File(harness.File(g.b, "accounts.csv", "username,name,role,agency\n"+strings.Join(rows, ""))))
	}
}

// addEntries sends a fifth through review, or most of a small city, where a tenth of those still wait. The rest are drafts.
func (g *growth) addEntries() {
	type lot struct {
		owner    harness.Agency // none for drafts
		from, to int
	}
	var lots []lot
	next, reviewed := 0, max(g.entries/5, smallCity*4/5)
	share := func(owner harness.Agency, end int) {
		for ; next < end; next = min(next+1000, end) {
			lots = append(lots, lot{owner, next, min(next+1000, end)})
		}
	}
	for i, agency := range g.staffed {
		share(agency, int(float64(reviewed)*math.Sqrt(float64(i+1)/float64(len(g.staffed)))))
	}
	share(harness.Agency{}, g.entries)
	published := make([][]grownEntry, len(lots))
	g.add("lots of entries", len(lots), 3, func(i int) (err error) {
		published[i], err = g.lot(lots[i].owner, lots[i].from, lots[i].to)
		return err
	})
	ours, theirs := &published[0], &published[slices.IndexFunc(lots, func(l lot) bool { return l.owner.ID == g.Consumer.ID })]
	for range 3 * onePage {
		g.published, *ours, *theirs = append(g.published, (*ours)[0], (*theirs)[0]), (*ours)[1:], (*theirs)[1:]
	}
	rest := slices.Concat(published...)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(rest), func(i, j int) { rest[i], rest[j] = rest[j], rest[i] })
	g.published = append(g.published, rest...)
}

func (g *growth) lot(owner harness.Agency, from, to int) (published []grownEntry, err error) {
	bulk := func(who *harness.User, action string, body harness.Fields) (answer harness.JSON) {
		if err == nil {
			if answer, err = who.Try("POST /entries/bulk/"+action, body); answer.Int("rejected") > 0 {
				err = fmt.Errorf("%.600s", answer)
			}
		}
		return answer
	}
	drafts := make([]catalog.Draft, to-from)
	for i := range drafts {
		drafts[i] = catalog.Draft{Agency: owner.ID, Content: entryContent(from + i)}
		if owner.ID == "" {
			_, drafts[i].Content = searchEntry(from + i)
			drafts[i].Agency = skewed(rand.New(rand.NewPCG(uint64(from+i), 6)), g.agencies)
		}
	}
	if owner.ID == "" {
		bulk(g.reviewer, "save", harness.Fields{"entries": drafts})
		return nil, err
	}
	var refs []catalog.Ref
	for i, code := range bulk(owner.Cataloger, "save", harness.Fields{"entries": drafts}).Column("results", "code") {
		refs, published = append(refs, catalog.Ref{Code: code}), append(published, grownEntry{code, from + i, owner})
	}
	bulk(owner.Cataloger, "step", harness.Fields{"action": "submit", "entries": refs})
	waiting := min(max(len(refs)/20, onePage), len(refs)/3)
	bulk(owner.Approver, "step", harness.Fields{"action": "sign", "entries": refs[:len(refs)-waiting]})
	refs = refs[:len(refs)-2*waiting]
	bulk(g.reviewer, "step", harness.Fields{"action": "publish", "entries": refs})
	return published[:len(refs)], err
}

func (g *growth) task(i int) error {
	task, err := g.published[i].owner.Cataloger.Try("POST /tasks", harness.Fields{"entry": g.published[i].code, "mode": "append"})
	g.tasks[i] = task.Text("id")
	return err
}

// served gives the entries that have data and an active grant. It passes over the two runs that wait.
func served(i int) int {
	if i < fullPages {
		return i
	}
	return i + 2*fullPages
}

func (g *growth) batch(i int) error {
	i = served(i)
	var names []string
	for _, item := range entryContent(g.published[i].number).Items {
		names = append(names, item.Name)
	}
	file := harness.File(g.b, "rows.csv", strings.Join(names, ",")+"\n91990100MA0001000L"+strings.Repeat(",", len(names)-1)+"\n")
	return finish(g.published[i].owner.Cataloger, "/tasks/"+g.tasks[i]+"/uploads", client.File(file), "/runs/", "succeeded")
}

// asker is the agency that wants entry i.
func (g *growth) asker(i int) harness.Agency {
	n := i % len(g.staffed)
	if i < 3*fullPages {
		n = 1 - i%2
	} else if i%5 == 0 {
		n = 1
	}
	if g.staffed[n].ID == g.published[i].owner.ID {
		n = (n + 1) % len(g.staffed)
	}
	return g.staffed[n]
}

// move is a step and the one who takes it.
type move struct {
	who    *harness.User
	action string
}

// file makes a record and takes it through its steps. Some stop at each earlier one.
func (g *growth) file(i int, path string, body harness.Fields, moves ...move) (string, error) {
	body["basis"], body["scenario"] = "社会保险法", "核对参保资格"
	filed, err := g.asker(i).Cataloger.Try("POST "+path, body)
	if i >= fullPages && i < 3*fullPages {
		moves = moves[:i/fullPages-1]
	} else if i >= 2*fullPages+g.onePer(500) {
		moves = moves[:min(i%10, len(moves))]
	}
	for _, m := range moves {
		if err == nil {
			_, err = m.who.Try("POST "+path+"/"+filed.Text("id")+"/steps", harness.Fields{"action": m.action})
		}
	}
	return filed.Text("id"), err
}

func (g *growth) grant(i int) (err error) {
	body := harness.Fields{"entry": g.published[i].code}
	if i < fullPages || i%10 == 9 { // which raises an alert
		body["expires_at"] = time.Now().AddDate(0, 0, 10).Format(time.DateOnly)
	}
	g.grants[i], err = g.file(i, "/grants", body, move{g.asker(i).Approver, "sign"}, move{g.published[i].owner.Approver, "approve"})
	return err
}

func (g *growth) demand(i int) error {
	owner := g.published[i].owner
	_, err := g.file(i, "/demands", harness.Fields{"provider": owner.ID, "name": entryContent(g.entries + i).Name, "items": []string{"编号"}},
		move{g.asker(i).Approver, "sign"}, move{g.reviewer, "assign"}, move{owner.Approver, "accept"})
	return err
}

func (g *growth) delivery(i int) error {
	i = served(i)
	return finish(g.asker(i).Cataloger, "/grants/"+g.grants[i]+"/deliveries", harness.Fields{}, "/deliveries/", "ready")
}

func (g *growth) objection(i int) error {
	i = served(i)
	_, err := g.asker(i).Cataloger.Try("POST /objections", harness.Fields{"entry": g.published[i].code, "reason": "与登记信息不一致"})
	return err
}
