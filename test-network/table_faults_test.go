package testnetwork

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/test-network/harness"
)

// TestTableCollectionLosesNothing has writers at work on four tables while the node is killed at
// random. One commit is held until the end, when its time is years behind the last row's.
func TestTableCollectionLosesNothing(t *testing.T) {
	onEachDatabase(t, func(f front) {
		const seed, periods, kills = 5, 24, 6
		var providers []*provider
		var oldest []func()
		for _, method := range []string{"shanghai", "shandong", "timestamp", "log"} {
			p := &provider{frontTable: f.create("busy_"+method, method)}
			p.exec("%s", p.put(1, hour(1), 0, "first"))
			p.report(1, 1)
			p.start(harness.Fields{"schedule": "realtime", "checkpoint_rows": 16}).run("manual")
			providers = append(providers, p)
		}
		// Only now, since PostgreSQL makes no slot while a transaction is open.
		for _, p := range providers {
			oldest = append(oldest, p.hold(p.put(1, "2019-01-01 00:00:00", -1, "oldest")))
		}
		// Each period waits for a turn, so the writing is spread over all the kills.
		var writers sync.WaitGroup
		turns := make([]chan int, len(providers))
		for i, p := range providers {
			turns[i] = make(chan int, periods)
			writers.Go(func() { p.work(rand.New(rand.NewPCG(seed, uint64(i))), turns[i]) })
		}
		random := rand.New(rand.NewPCG(seed, 99))
		for period := range periods {
			for i, p := range providers {
				turns[i] <- period + 2
				if period%2 == 1 {
					p.queue(harness.Fields{})
				}
			}
			time.Sleep(time.Duration(random.IntN(150)) * time.Millisecond)
			if period%(periods/kills) == 1 {
				f.node.Kill()
				f.node.Start()
			}
		}
		for _, turn := range turns {
			close(turn)
		}
		writers.Wait()
		for i, p := range providers {
			p.run("manual")
			oldest[i]()
			p.run("manual")
			p.holds(p.query(p.liveRows())...)
			p.run("check", "different=0")
			f.user.CLI("task", "close", p.task)
			if strings.Contains(f.user.Get("/tasks/"+p.task+"/alerts").String(), `"firing":true`) {
				f.t.Errorf("%s has an open alert", p.name)
			}
		}
	})
}

// work has three writers fill each period at once, and reports it while some commits are still out.
func (p *provider) work(random *rand.Rand, periods <-chan int) {
	var late []func()
	for period := range periods {
		var writers sync.WaitGroup
		// Under Shanghai's convention a row that changes leaves its window, so a key changes only once
		// that window is collected.
		keys := random.Perm(120)[:30]
		if p.method == "shanghai" {
			keys = slices.DeleteFunc(keys, func(key int) bool {
				return len(p.query(fmt.Sprintf(`SELECT k FROM %s JOIN jhpt_reconciliation ON table_name = '%[1]s' AND data_state <> '1'
					AND jhpt_update_time >= start_time AND jhpt_update_time < end_time WHERE k = %d`, p.name, key+1))) > 0
			})
		}
		stamp := func() string { return fmt.Sprintf("%.14s%02d:00", hour(period), random.IntN(60)) }
		for some := range slices.Chunk(keys, 10) {
			var statements []string
			for _, key := range some {
				value := []string{"", fmt.Sprint("v", random.Int32())}[min(random.IntN(6), 1)]
				if value == "" && p.method == "log" { // MariaDB would lock the gap where a missing row belongs
					statements = append(statements, p.put(period, "", key+1, "soon gone"))
				}
				statements = append(statements, p.put(period, stamp(), key+1, value))
			}
			writers.Go(func() {
				for _, statement := range statements {
					if _, err := p.db.DB.ExecContext(p.t.Context(), statement); err != nil {
						p.t.Error(err)
					}
				}
			})
		}
		writers.Wait()
		// The provider counts its late row. The period may thus be found short, and is then mended.
		late = append(late, p.hold(p.put(period, stamp(), 1000+period, "late")))
		p.report(period, len(keys)+1)
		for len(late) > 0 && random.IntN(2) == 0 {
			late[0]()
			late = late[1:]
		}
	}
	for _, commit := range late {
		commit()
	}
}

// liveRows is the query for what the source holds, as frontTable.lake writes it.
func (p *provider) liveRows() string {
	where := map[string]string{
		"log":      "1 = 1",
		"shandong": "operation <> 'D' AND NOT EXISTS (SELECT 1 FROM " + p.name + " later WHERE later.k = t.k AND later.batch > t.batch)",
	}[p.method]
	return "SELECT concat(k, '|', v) FROM " + p.name + " t WHERE " + cmp.Or(where, "jhpt_delete = 0")
}

// stalled pauses a run whose source has stopped sending.
func stalled(f front) {
	f, valve := f.throttled()
	p := &provider{frontTable: f.create("stalled", "full").start(harness.Fields{"checkpoint_rows": 100})}
	var rows []string
	for key := range 2000 {
		rows = append(rows, fmt.Sprintf("(%d, '%040[1]d')", key))
	}
	f.exec("INSERT INTO stalled VALUES %s", strings.Join(rows, ", "))
	valve.limit.Store(70_000)
	id := p.queue(harness.Fields{})
	harness.Eventually(f.t, "a checkpoint", func() bool { return f.user.Get("/runs/"+id).Int("rows") > 0 })
	f.user.CLI("task", "pause", p.task)
	p.await(id).Want(f.t, "failure.code=task.paused")
	valve.limit.Store(math.MaxInt64)
	f.user.CLI("task", "resume", p.task)
	if read := p.run("manual", "batch.received=2000").Int("rows"); read >= 2000 {
		f.t.Errorf("the load started over, and read %d rows", read)
	}
}

// swapped puts another table in the place of one whose log is read. MariaDB's database is named in
// capitals, which its log does not use.
func swapped(f front) {
	f.source = f.register("大写", f.either(f.db.Database, strings.ToUpper(f.db.Database)), f.db.Port)
	x := f.create("swapped", "log").start(nil)
	x.run("manual")
	f.exec("INSERT INTO swapped VALUES (1, 'a')")
	x.run("manual")
	x.holds("1|a")
	ddl := f.user.Call("POST /table-tasks/ddl", x.request(nil)).Text("sql")
	create, publish, _ := strings.Cut(ddl, "CREATE PUBLICATION")
	f.exec("ALTER TABLE swapped RENAME TO swapped_out; %s INSERT INTO swapped VALUES (2, 'b')", create)
	if !f.mysql() {
		f.exec("ALTER PUBLICATION %s", strings.Replace(publish, " FOR ", " SET ", 1))
	}
	x.run("manual")
	x.holds("2|b")
	if !f.mysql() {
		filtered := strings.Replace(strings.TrimSuffix(strings.TrimSpace(publish), ";"), " FOR ", " SET ", 1) + " WHERE (false)"
		f.exec("ALTER PUBLICATION %s", filtered)
		f.user.Call("POST /table-tasks/check", x.request(nil)).Want(f.t, "problems.0.code=table.log_setting")
	}
	f.user.CLI("task", "close", x.task)
}

// locked asks PostgreSQL for a slot while a transaction is open.
func locked(f front) {
	x := f.create("locked", "log")
	f.exec("ALTER ROLE CURRENT_USER SET lock_timeout = '100ms'")
	commit := f.hold("INSERT INTO locked VALUES (1, 'a')")
	x.await(x.start(nil).queue(harness.Fields{})).Want(f.t, "failure.code=source.locked")
	commit()
	f.exec("ALTER ROLE CURRENT_USER RESET lock_timeout")
	x.run("manual")
	x.holds("1|a")
	f.user.CLI("task", "close", x.task)
}

// unlogged asks for the log of a database that MariaDB keeps out of it.
func unlogged(f front) {
	f.exec("CREATE DATABASE unlogged")
	f.source = f.register("无日志", "unlogged", f.db.Port)
	x := f.create("unlogged", "log").start(harness.Fields{"schedule": "realtime"})
	harness.Eventually(f.t, "the task to stop", func() bool { return f.user.Get("/tasks/"+x.task).Text("state") == "paused" })
	x.alerted("stopped", "binlog_do_db = unlogged")
}
