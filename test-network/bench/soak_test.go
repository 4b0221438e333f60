package bench

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

const (
	soakSamples = 120
	soakRows    = 2000
	// A node at rest may have so many more goroutines than before: those of connections in its pools.
	spareGoroutines = 10
	// The stores' caches and write buffers fill slowly, up to their fixed sizes.
	spareMegabytes = 96
)

// BenchmarkSoak keeps a node under a steady mixed load for ten minutes, and fails if its memory or
// its goroutines grow. The load replaces what it writes, so the live data stays the same. Its ratio
// is the heap in the second quarter over that in the last.
func BenchmarkSoak(b *testing.B) {
	length := time.Duration(scaled(600)) * time.Second
	node := harness.Serve(b)
	work, watcher := soakWork(b, node), node.As(access.Auditor, "")
	figure := func(name string) float64 {
		found := regexp.MustCompile(`(?m)^` + name + ` (\S+)$`).FindSubmatch(watcher.Download("GET /metrics", nil))
		if found == nil {
			b.Fatalf("the metrics have no %s", name)
		}
		value, err := strconv.ParseFloat(string(found[1]), 64)
		must(b, err)
		return value
	}
	atRest := func() float64 {
		time.Sleep(3 * time.Second) // a run of pushes lingers
		node.Admin.API().Close()
		time.Sleep(time.Second)
		return figure("go_goroutines")
	}
	for _, w := range work { // some parts start with their first use
		must(b, w.do(0))
	}
	before := atRest()

	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	users, ctx := errgroup.WithContext(ctx)
	counts := make([]int, len(work))
	for i, w := range work {
		users.Go(func() error {
			for tick := time.Tick(w.every); ctx.Err() == nil; <-tick {
				counts[i]++
				if err := w.do(counts[i]); err != nil {
					return fmt.Errorf("%s: %w", w.name, err)
				}
			}
			return nil
		})
	}
	var heap []float64
	for tick := time.Tick(length / soakSamples); len(heap) < soakSamples && ctx.Err() == nil; <-tick {
		if heap = append(heap, figure("go_memstats_heap_alloc_bytes")/(1<<20)); len(heap)%(soakSamples/10) == 0 {
			resident, _ := node.Memory()
			say("%3d%%: %4.0f MB of heap, %4d MB resident, %3.0f goroutines, %3.0f open files", 100*len(heap)/soakSamples,
				heap[len(heap)-1], resident, figure("go_goroutines"), figure("process_open_fds"))
		}
	}
	stop()
	must(b, users.Wait())
	for i, w := range work {
		say("%s: %d", w.name, counts[i])
	}

	// The least of a quarter is what the collector could not free.
	early, late, after := slices.Min(heap[soakSamples/4:soakSamples/2]), slices.Min(heap[3*soakSamples/4:]), atRest()
	say("heap: %.0f MB in the second quarter, %.0f MB in the last; goroutines at rest: %.0f before, %.0f after", early, late, before, after)
	if late > early+spareMegabytes || after > before+spareGoroutines {
		b.Error("the node has grown")
	}
	node.Stop()
	node.Verify().Want(b, 0)
	report(b, late, early, "MB", early/late)
}

type steadyWork struct {
	name  string
	every time.Duration
	do    func(n int) error
}

func soakWork(b *testing.B, node *harness.Node) []steadyWork {
	provider, code := publishEnterprises(b, node)
	rows := client.File(writeFile(b, "enterprises.csv", func(w io.Writer) { writeEnterpriseCSV(w, soakRows) }))
	task := provider.Call("POST /tasks", harness.Fields{"entry": code, "mode": "replace"}).Text("id")
	upload := func(int) error { return finish(provider, "/tasks/"+task+"/uploads", rows, "/runs/", "succeeded") }
	must(b, upload(0))
	lookups, _ := grantLookups(b, node, provider, code)
	var keys []string
	for row := range enterprises(soakRows) {
		keys = append(keys, row[0])
	}

	agency, consumer := node.Agency("民政局"), node.Agency("医保局")
	clerk, content := agency.Cataloger, harness.PlainEntry("养老机构名录")
	content.Items[0].Key, content.Items[0].Field = true, "name"
	pushed, app := node.PublishContent(agency, content), clerk.Call("POST /applications", harness.Fields{"name": "登记系统"}).Text("id")
	program := node.Anonymous()
	program.Token = clerk.Call("POST /applications/"+app+"/credentials", harness.Fields{}).Text("secret")
	pushes := "/tasks/" + clerk.CLIJSON("push", "start", pushed, "--application", app).Text("id")
	topic := program.Get(pushes + "/guide").Text("topic")
	push := func(n int) error {
		_, err := program.Try("POST /push", harness.Fields{"topic": topic, "datas": []harness.Fields{{"name": fmt.Sprintf("第%d福利院", n%100)}}})
		return err
	}
	must(b, push(0))
	program.Await(pushes+"/pushes?state=queued", "total=0")
	grant := harness.GrantAcross(consumer, agency, harness.Fields{"entry": pushed, "mode": "file"}, nil)
	draft := clerk.Call("POST /entries", harness.Fields{"content": harness.PlainEntry("草稿")})

	return []steadyWork{
		{"edits", 100 * time.Millisecond, func(n int) (err error) {
			draft, err = clerk.Try("PUT "+harness.EntryPath(draft.Text("code")), harness.Fields{"revision": draft.Int("revision"), "content": harness.PlainEntry(fmt.Sprint("草稿", n))})
			return err
		}},
		{"searches and lists", 20 * time.Millisecond, func(n int) error {
			_, err := clerk.Try("GET "+[]string{"/entries?q=%E4%BC%81%E4%B8%9A", "/entries", "/grants", harness.EntryPath(pushed)}[n%4], nil)
			return err
		}},
		{"uploads", 2 * time.Second, upload},
		{"pushes", 50 * time.Millisecond, push},
		{"deliveries", time.Second, func(int) error {
			return finish(consumer.Cataloger, "/grants/"+grant+"/deliveries", harness.Fields{}, "/deliveries/", "ready")
		}},
		{"connections of 50 lookups", 250 * time.Millisecond, func(n int) (err error) {
			c := lookups.connect(b)
			defer c.conn.Close()
			for i := 0; i < 50 && err == nil; i++ {
				err = c.get(keys[(50*n+i)%soakRows])
			}
			return err
		}},
	}
}

// finish asks for work and waits until it has ended well.
func finish(who *harness.User, path string, body any, list, want string) error {
	state, err := who.Try("POST "+path, body)
	for err == nil && state.Text("state") != want {
		if state.Text("state") == "failed" {
			return fmt.Errorf("it ended as %s", state)
		}
		state, err = who.Try("GET "+list+state.Text("id")+"?wait=10", nil)
	}
	return err
}
