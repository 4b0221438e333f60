package testnetwork

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

const (
	uploadRows    = 200
	deliveredRows = 2000
)

var workKinds = []string{"entry", "upload", "push", "delivery", "topic"}

// workload is users who number their work, and repeat each request under its key until it is answered.
// Its entries have no key, so a row that is collected twice shows twice.
type workload struct {
	*pushTask
	consumer          *harness.User
	uploaded, uploads string // an entry and its task
	table             string // what the grants deliver
	grants            map[string]string
	entriesBefore     int
	probes, folder    string
	reading           string   // the consumer's application
	published         []string // the deliveries to the topic, of which one is under way at a time

	begun, done map[string]*atomic.Int64 // by kind
	codes       sync.Map                 // an entry's number to its acknowledged code
	downloads   sync.Map                 // as keys, the different files that arrived
}

func newWorkload(t *testing.T, n *harness.Node) *workload {
	w := &workload{pushTask: pushingAgencyOf(t, n).start(t, false), probes: n.URL, folder: t.TempDir(),
		grants: map[string]string{}, begun: map[string]*atomic.Int64{}, done: map[string]*atomic.Int64{}}
	for _, kind := range workKinds {
		w.begun[kind], w.done[kind] = new(atomic.Int64), new(atomic.Int64)
	}
	w.uploaded = w.pushingAgency.publish(t, false)
	w.uploads = w.clerk.Call("POST /tasks", harness.Fields{"entry": w.uploaded, "mode": "append"}).Text("id")

	content := harness.PlainEntry("养老机构名录")
	content.SharingModes = []string{"file", "queue"}
	shared, consumer := n.PublishContent(w.agency, content), n.Agency("医保局")
	w.consumer, w.table = consumer.Cataloger, "\uFEFF机构名称\r\n"
	for i := range deliveredRows {
		w.table += fmt.Sprintf("第%d福利院\r\n", i)
	}
	task := w.clerk.Call("POST /tasks", harness.Fields{"entry": shared, "mode": "replace"}).Text("id")
	w.clerk.Await("/runs/"+w.clerk.Call("POST /tasks/"+task+"/uploads", client.File(harness.File(t, "rows.csv", w.table))).Text("id"), "state=succeeded")
	w.reading = w.consumer.Call("POST /applications", harness.Fields{"name": "参保核验系统"}).Text("id")
	for kind, mode := range map[string]string{"delivery": "file", "topic": "queue"} {
		id := w.consumer.Call("POST /grants", harness.Fields{"entry": shared, "mode": mode, "app": w.reading, "basis": "社会保险法", "scenario": "核对定点机构"}).Text("id")
		consumer.Approver.Call("POST /grants/"+id+"/steps", harness.Fields{"action": "sign"})
		w.grants[kind] = w.agency.Approver.Call("POST /grants/"+id+"/steps", harness.Fields{"action": "approve"}).Text("id")
	}
	w.entriesBefore = w.clerk.Get("/entries").Int("total")
	return w
}

func (w *workload) next(kind string) int64 { return w.begun[kind].Add(1) }

func (w *workload) file(n int64) string {
	file := []byte("编号,名称,核准时间\n")
	for row := range int64(uploadRows) {
		file = fmt.Appendf(file, "%d,企业,\n", (n-1)*uploadRows+row+1)
	}
	return string(file)
}

// insist repeats a call for as long as the fault may be the node's. Any other refusal fails the test.
func (w *workload) insist(what string, call func(ctx context.Context) error) bool {
	ctx, cancel := context.WithTimeout(client.WithKey(w.t.Context(), what), 3*time.Minute)
	defer cancel()
	for {
		err := call(ctx)
		refusal, refused := errors.AsType[*client.Error](err)
		if err == nil || w.t.Context().Err() != nil {
			return err == nil
		} else if ctx.Err() != nil || refused && refusal.Status < int(fault.Overloaded) {
			w.t.Errorf("%s: %v", what, err)
			return false
		}
		time.Sleep(200 * time.Millisecond)
	}
}

func (w *workload) ask(who *harness.User, key, route string, body any) (answer harness.JSON) {
	method, path, _ := strings.Cut(route, " ")
	w.insist(key, func(ctx context.Context) error { return who.API().Call(ctx, method, path, body, &answer.Value) })
	return answer
}

// ends waits for work that the node has taken on, and wants it to end in a state.
func (w *workload) ends(who *harness.User, path, want string) {
	var state harness.JSON
	if w.insist(path, func(ctx context.Context) error {
		err := who.API().Call(ctx, http.MethodGet, path, nil, &state.Value)
		if err == nil && !slices.Contains([]string{want, "failed", "refused"}, state.Text("state")) {
			return fmt.Errorf("it is still %s", state)
		}
		return err
	}) && state.Text("state") != want {
		w.t.Errorf("%s ended as %s", path, state)
	}
}

func (w *workload) draft(n int64) string {
	return w.ask(w.clerk, fmt.Sprint("entry-", n), "POST /entries", harness.Fields{"content": harness.PlainEntry(fmt.Sprint("目录", n))}).Text("code")
}

// do takes one piece of work to its end. It is safe in any goroutine.
func (w *workload) do(kind string, n int64) {
	defer w.done[kind].Add(1)
	switch key := fmt.Sprint(kind, "-", n); kind {
	case "entry":
		code := w.draft(n)
		w.codes.Store(n, code)
		w.ask(w.clerk, key+"-submit", "POST "+harness.EntryPath(code)+"/submit", harness.Fields{})
	case "upload":
		path := filepath.Join(w.folder, key+".csv")
		if err := os.WriteFile(path, []byte(w.file(n)), 0o600); err != nil {
			w.t.Error(err)
		}
		w.ends(w.clerk, "/runs/"+w.ask(w.clerk, key, "POST /tasks/"+w.uploads+"/uploads", client.File(path)).Text("id")+"?wait=1", "succeeded")
	case "push":
		w.ask(w.program, key, "POST /push", client.Bytes(w.datas(fmt.Sprintf(`{"id": %d, "name": "企业"}`, n))))
		w.ends(w.program, w.path+"/pushes/"+key, "collected")
	default:
		id := w.ask(w.consumer, key, "POST /grants/"+w.grants[kind]+"/deliveries", harness.Fields{}).Text("id")
		path := "/deliveries/" + id
		if kind == "topic" {
			w.published = append(w.published, id)
			w.ends(w.consumer, path+"?wait=1", "sent")
			return
		}
		w.ends(w.consumer, path+"?wait=1", "ready")
		w.insist(key, func(ctx context.Context) error {
			var file bytes.Buffer
			_, err := w.consumer.API().Download(ctx, http.MethodGet, path+"/file", nil, &file)
			if err == nil {
				w.downloads.Store(file.String(), true)
			}
			return err
		})
	}
}

func (w *workload) everyKindOnce() {
	for _, kind := range workKinds {
		w.do(kind, w.next(kind))
	}
}

// run keeps each kind of work going, with several writers of entries, until finish is called.
func (w *workload) run(writers int) (finish func()) {
	var users sync.WaitGroup
	ctx, stop := context.WithCancel(w.t.Context())
	for _, kind := range append(slices.Repeat([]string{"entry"}, writers-1), workKinds...) {
		users.Go(func() {
			for ctx.Err() == nil && !w.t.Failed() {
				w.do(kind, w.next(kind))
				time.Sleep(250 * time.Millisecond) // which keeps the test cheap on a fast machine
			}
		})
	}
	finish = func() {
		stop()
		users.Wait()
	}
	w.t.Cleanup(finish)
	return finish
}

// progress waits until a piece of each kind has ended.
func (w *workload) progress() {
	w.t.Helper()
	before := map[string]int64{}
	for kind, done := range w.done {
		before[kind] = done.Load()
	}
	for kind, done := range w.done {
		harness.Eventually(w.t, "another "+kind, func() bool { return done.Load() > before[kind] || w.t.Failed() })
	}
	if w.t.Failed() {
		w.t.FailNow()
	}
}

// probe gives a probe's answer, or "" if none came.
func (w *workload) probe(path string) string {
	response, err := w.http.Get(w.probes + path)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body) // a short one names no part
	return string(answer)
}

func (w *workload) awaitDown(part string) {
	w.t.Helper()
	harness.Eventually(w.t, "/healthz to name the "+part, func() bool { return strings.Contains(w.probe("/healthz"), part) })
}

// awaitRefusal reads until that is refused, and wants a whole answer with one of the codes.
func (w *workload) awaitRefusal(codes ...string) {
	w.t.Helper()
	request, err := http.NewRequestWithContext(w.t.Context(), http.MethodGet, w.probes+"/api/v1/tasks", nil)
	noError(w.t, err)
	request.Header.Set("Authorization", "Bearer "+w.clerk.Token)
	for range 1000 { // the last page of a file takes some more lines
		response, err := w.http.Do(request)
		noError(w.t, err)
		answer, err := io.ReadAll(response.Body)
		if noError(w.t, errors.Join(err, response.Body.Close())); response.StatusCode != http.StatusOK {
			if response.StatusCode != http.StatusServiceUnavailable || !slices.Contains(codes, harness.Parse(w.t, string(answer)).Text("error.code")) {
				w.t.Errorf("got %d, %s; want 503 and one of %v", response.StatusCode, answer, codes)
			}
			return
		}
	}
	w.t.Errorf("no read was refused with %v", codes)
}

// check wants every piece of work once, a healthy node, and nothing for verify to find.
func (w *workload) check() {
	t, count := w.t, func(kind string) int { return int(w.begun[kind].Load()) }
	harness.Eventually(t, "the node to be healthy", func() bool { return strings.HasPrefix(w.probe("/healthz"), "ok") })
	for n := int64(1); n <= int64(count("entry")); n++ {
		code := w.draft(n)
		if first, _ := w.codes.Load(n); code != first {
			t.Errorf("entry %d was %v, and its repeat is %s", n, first, code)
		}
		w.clerk.Get(harness.EntryPath(code)).Want(t, fmt.Sprint("name=目录", n), "state=submitted")
	}
	w.clerk.Get("/entries").Want(t, fmt.Sprint("total=", w.entriesBefore+count("entry")))
	w.clerk.Get("/tasks/"+w.uploads+"/batches").Want(t, fmt.Sprint("total=", count("upload")))
	w.holdsEachOnce(w.uploaded, count("upload")*uploadRows)
	w.holdsEachOnce(w.code, count("push"))
	for kind, grant := range w.grants {
		w.consumer.Get("/deliveries?grant="+grant).Want(t, fmt.Sprint("total=", count(kind)))
	}
	for file := range w.downloads.Range {
		if harness.Unmarked(t, file.(string)) != w.table {
			t.Errorf("a download differs from what was collected: %.200q", file)
		}
	}
	w.topicHasEachOnce()
	w.Stop()
	w.Verify().Want(t, 0)
}

// topicHasEachOnce reads the topic as its consumer does. Each delivery has two parts.
func (w *workload) topicHasEachOnce() {
	grant := w.grants["topic"]
	reader := &queueReader{User: w.consumer.In(w.t), ca: w.CA}
	reader.Token = w.consumer.Call("POST /applications/"+w.reading+"/credentials", harness.Fields{"grant": grant}).Text("secret")
	reader.topic = reader.Call("POST /grants/"+grant+"/topic/readers", nil)
	topic := subscribe(w.t, followNATS, reader, reader.topic.Text("topic"))
	for i, id := range w.published {
		topic.message(2*i+1).Want(w.t, "delivery="+id, "part=1", "last=false")
		topic.message(2*i+2).Want(w.t, "delivery="+id, "part=2", "last=true")
	}
}

// holdsEachOnce wants an entry's rows to be numbered from 1 to last.
func (w *workload) holdsEachOnce(code string, last int) {
	seen := map[string]bool{}
	for offset := 0; offset < last; offset += 1000 {
		page := w.clerk.Get(fmt.Sprint(harness.EntryPath(code), "/rows?limit=1000&offset=", offset)).Want(w.t, fmt.Sprint("total=", last))
		for _, id := range page.Column("rows", "0") {
			seen[id] = true
		}
	}
	for id := range last {
		if !seen[fmt.Sprint(id+1)] {
			w.t.Fatalf("%s has lost row %d", code, id+1)
		}
	}
}
