package testnetwork

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/test-network/harness"
)

// TestCrashRecovery strikes nodes in the midst of their work. Their users repeat what got no answer,
// and nobody repairs anything; in the end all that was acknowledged must be there once.
// CATALOGCHAIN_SEED chooses other moments.
func TestCrashRecovery(t *testing.T) {
	t.Parallel()
	if os.Getenv("CATALOGCHAIN_HOST") == "fabric" {
		t.Skip("it strikes the embedded ledger; the package fabric has Fabric's faults")
	}
	seed, _ := strconv.ParseUint(os.Getenv("CATALOGCHAIN_SEED"), 10, 64) // 0 if unset
	for name, scenario := range map[string]func(*testing.T, *rand.Rand){
		"one machine": crashOnOneMachine, "full disk": crashOnAFullDisk, "outside stores": crashWithOutsideStores,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(t, rand.New(rand.NewPCG(seed, 11)))
		})
	}
}

// crashOnOneMachine has the defaults: SQLite, and the ledger and the broker in the process that dies.
func crashOnOneMachine(t *testing.T, random *rand.Rand) {
	w := newWorkload(t, harness.Serve(t))
	finish := w.run(8)
	for range 3 {
		w.progress()
		time.Sleep(time.Duration(random.IntN(50)) * time.Millisecond) // only moves the point of the kill
		w.Kill()
		w.Start()
	}
	w.progress()
	stopsGracefully(w)
	finish()
	w.check()
}

// stopsGracefully has an upload half sent as the signal comes. It must be taken, and collected after the next start.
func stopsGracefully(w *workload) {
	rows := w.file(w.next("upload"))
	body, sending := io.Pipe()
	request, err := http.NewRequestWithContext(w.t.Context(), http.MethodPost, w.URL+"/api/v1/tasks/"+w.uploads+"/uploads?filename=rows.csv", body)
	noError(w.t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + w.clerk.Token}, "Content-Type": {"application/octet-stream"}, "Expect": {"100-continue"}}
	transport := w.http.Transport.(*http.Transport).Clone()
	transport.ExpectContinueTimeout = time.Hour // so the body is read only once the server reads it
	answered := make(chan string, 1)
	go func() {
		response, err := transport.RoundTrip(request)
		if err != nil {
			answered <- fmt.Sprintf("%q", err)
			return
		}
		defer response.Body.Close()
		answer, _ := io.ReadAll(response.Body) // a short one is no JSON
		answered <- string(answer)
	}()
	_, err = io.WriteString(sending, rows[:len(rows)/2])
	noError(w.t, err)
	go func() {
		for w.probe("/livez") != "" {
			time.Sleep(10 * time.Millisecond)
		}
		_, err := io.WriteString(sending, rows[len(rows)/2:])
		_ = sending.CloseWithError(err) // always nil
	}()
	w.Stop()
	run := harness.Parse(w.t, <-answered)
	if run.Text("id") == "" || strings.Contains(w.Log(), "cutting off requests") {
		w.t.Fatalf("the upload that was under way got %s", run)
	}
	w.Start()
	w.clerk.Await("/runs/"+run.Text("id"), "state=succeeded")
}

func crashOnAFullDisk(t *testing.T, random *rand.Rand) {
	disk := newSmallDisk(t)
	// A start writes a certificate first. With that elsewhere, it gets as far as the stores.
	noError(t, os.Symlink(t.TempDir(), filepath.Join(disk.dir, "tls")))
	w := newWorkload(t, harness.Attach(t, disk.dir).SetUp())
	w.everyKindOnce()

	// Each request is told why, and is taken when it is repeated.
	disk.fill(t, 0)
	upload, push := w.next("upload"), w.next("push")
	status, _, answer := w.try(w.URL+"/api/v1/tasks/"+w.uploads+"/uploads?filename=rows.csv", w.file(upload),
		"Authorization", "Bearer "+w.clerk.Token, "Content-Type", "application/octet-stream")
	if status != http.StatusServiceUnavailable || !strings.Contains(answer, "disk.full") && !strings.Contains(answer, "log.unwritten") {
		t.Errorf("an upload to a full disk got %d: %s", status, answer)
	}
	message := w.datas(strings.Repeat(`{"id": 0, "name": "未确认"},`, 999) + `{"id": 0, "name": "未确认"}`)
	if status, _, answer := w.try(w.guide.Text("addresses.0.url"), message); status != http.StatusServiceUnavailable {
		t.Errorf("a push to a full disk got %d: %s", status, answer)
	}
	w.awaitDown("disk")
	w.awaitRefusal("log.unwritten")
	disk.free(t)
	w.do("upload", upload)
	w.do("push", push)

	// With a little room left, it is some write in the midst of the work that fails.
	finish := w.run(2)
	for range 2 {
		w.progress()
		disk.fill(t, random.Int64N(256<<10))
		w.awaitDown("lake")
		disk.free(t)
	}
	w.progress()

	// A server that starts on a full disk waits for room.
	w.Kill()
	disk.fill(t, 0)
	before := len(w.Log())
	go func() {
		for t.Context().Err() == nil && !strings.Contains(w.Log()[before:], "waiting for room") {
			time.Sleep(20 * time.Millisecond)
		}
		disk.free(t)
	}()
	w.Start()
	w.progress()
	finish()
	w.check()
}
