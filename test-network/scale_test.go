package testnetwork

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/s3"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/test-network/brokers"
	"github.com/catalogchain/catalogchain/test-network/databases"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// scaledCity is a pilot that grows into three gateways. The first only answers requests and, unless
// the ledger is Fabric, keeps the ledger; the other two work.
type scaledCity struct {
	*sharingCity
	one, two *harness.Node
	objects  *databases.ObjectStore
	db       *sql.DB
	// settings is the config file that all three have.
	settings string
	// entry was collected, and granted as a file, in the pilot.
	entry *sharedEntry
	grant string
}

func TestScaleOut(t *testing.T) {
	t.Parallel()
	postgres, objects := databases.PostgreSQL(t), databases.S3(t)
	t.Run("statements", func(t *testing.T) { everyStatementPrepares(t, gatewaytest.NewDatabase(t, postgres.URL)) })
	t.Run("leases", func(t *testing.T) { leasesHold(t, gatewaytest.NewDatabase(t, postgres.URL)) })
	t.Run("stores", func(t *testing.T) { storesAgree(t, objects.Lake) })
	t.Run("node", func(t *testing.T) {
		c := newScaledCity(t, gatewaytest.NewDatabase(t, postgres.URL), objects)
		for _, step := range []struct {
			name string
			run  func(*testing.T)
		}{
			{"any gateway answers", c.anyGatewayAnswers}, {"limits are shared", c.limitsAreShared}, {"topics", c.topicsAreEverywhere},
			{"strangers", c.strangersAreRefused}, {"kill", c.killLosesNothing}, {"freeze", c.frozenWorkerDoesNoHarm},
			{"database restart", c.databaseComesBack}, {"erasure and keys", c.controlsReachEveryStore}, {"verify", c.verifies},
		} {
			if !t.Run(step.name, step.run) {
				return
			}
		}
	})
}

// newScaledCity runs a pilot with the defaults, and moves it as its operator would.
func newScaledCity(t *testing.T, database string, objects *databases.ObjectStore) *scaledCity {
	var flags []string
	if os.Getenv("CATALOGCHAIN_HOST") != "fabric" {
		flags = []string{"--ledger-listen", "127.0.0.1:0"}
	}
	c := &scaledCity{sharingCity: newSharingCity(t, flags...), objects: objects}
	c.entry = c.publish(t)
	c.entry.collect("rows.csv", residents)
	c.grant = c.entry.decide(c.entry.apply("file", nil), "approve", nil)
	before := c.Consumer.Cataloger.CLI("grant", "download", c.grant, "-o", "-")

	queue, lake := brokers.NATS(t), objects.Lake
	c.settings = harness.File(t, "catalogchain.yaml", fmt.Sprintf(
		"database: %q\nlake: %s/city\nlake-access-key: %s\nlake-secret-key: %s\nlake-ca: %s\nqueue: %q\nqueue-user: %s\nqueue-password: %q\nqueue-ca: %s\nqueue-listen: 127.0.0.1:0\n",
		database, lake.URL, lake.AccessKey, lake.SecretKey, lake.CA, queue.URL, queue.User, queue.Password, queue.CAFile))
	move := func(args ...string) harness.Result {
		return harness.Run(t, slices.Concat([]string{"move"}, args, []string{"--data", c.Dir, "--config", c.settings})...)
	}
	move("database").Want(t, 1, "stop the node first")
	move("lake", "--ahead").Want(t, 0, "still on its disk")
	// What is acknowledged and not yet done must come along.
	pending := c.Provider.Cataloger.Call("POST /tasks/"+c.entry.task+"/uploads", oneResident(t, 3)).Text("id")
	c.Kill()
	harness.Run(t, slices.Concat([]string{"serve", "--data", c.Dir, "--listen", "127.0.0.1:0", "--config", c.settings}, c.Ledger)...).Want(t, 1, "move database")
	move("database").Want(t, 0, "read back")
	move("database").Want(t, 1, "was moved to")
	if moved := harness.Parse(t, move("lake", "--json").Want(t, 0).Stdout); moved.Int("kept") == 0 || moved.Int("files") < moved.Int("kept") {
		t.Errorf("the second move of the lake gave %s", moved)
	}
	if refusal := c.TryStart(); !strings.Contains(refusal, "was moved to") {
		t.Fatalf("without its new settings the node said %q", refusal)
	}
	for _, gone := range []string{"lake", "staging", "catalogchain.db", "catalogchain.db-wal", "catalogchain.db-shm"} {
		noError(t, os.RemoveAll(filepath.Join(c.Dir, gone)))
	}

	c.AddFlags("--config", c.settings, "--gateway-name", "front", "--no-work")
	c.Start()
	c.one, c.two = c.AddGateway("--config", c.settings, "--gateway-name", "one"), c.AddGateway("--config", c.settings, "--gateway-name", "two")
	c.db = openPostgreSQL(t, database)
	c.Provider.Cataloger.Await("/runs/"+pending, "state=succeeded")
	if after := c.Consumer.Cataloger.At(c.two).CLI("grant", "download", c.grant, "-o", "-"); strings.Count(after, "\n") != strings.Count(before, "\n")+1 || !strings.Contains(after, "张三") {
		t.Fatalf("before the move the grant gave\n%s\nand after it, with one more row,\n%s", before, after)
	}
	return c
}

func oneResident(t *testing.T, number int) client.File {
	return client.File(harness.File(t, "rows.csv", fmt.Sprintf("%s\n%03d,居民%[2]d,,310104,,\n", residentsHeader, number)))
}

func (c *scaledCity) gateways() []*harness.Node { return []*harness.Node{c.Node, c.one, c.two} }

func (c *scaledCity) count(t *testing.T, query string, args ...any) int {
	t.Helper()
	n, err := store.Value[int](c.db.QueryRowContext(t.Context(), query, args...))
	noError(t, err)
	return n
}

func (c *scaledCity) anyGatewayAnswers(t *testing.T) {
	c.Admin.In(t).At(c.one).CLIJSON("node", "gateways").Want(t, "total=3", "items.0.name=front", "items.0.works=false", "items.1.self=true")
	c.Provider.Cataloger.In(t).Refused("access.role", "GET /gateways", nil)
	c.Provider.Cataloger.In(t).Refused("request.address", "GET /runs/%00", nil)
	for i := range 12 {
		writer, reader := c.gateways()[i%3], c.gateways()[(i+1)%3]
		name := fmt.Sprint("轮流登记的目录", i)
		code := c.Provider.Cataloger.In(t).At(writer).Call("POST /entries", harness.Fields{"content": harness.PlainEntry(name)}).Text("code")
		c.Provider.Cataloger.In(t).At(reader).Get(harness.EntryPath(code)).Want(t, "name="+name)
	}

	// A gateway that builds its index from the first block must not bring back work that has been done.
	waiting := c.count(t, "SELECT count(*) FROM todos")
	c.two.Stop()
	noError(t, os.RemoveAll(filepath.Join(c.two.Dir, "index")))
	written := c.count(t, "SELECT count(*) FROM notices")
	c.two.Start()
	if c.count(t, "SELECT count(*) FROM todos") != waiting || c.count(t, "SELECT count(*) FROM notices") != written {
		t.Error("replaying the chain changed the inboxes")
	}
}

// caller returns an application that holds a new grant for the entry's interface.
func (c *scaledCity) caller(t *testing.T, terms harness.Fields) (app *harness.User, grant, credential string) {
	e := *c.entry
	e.t = t
	grant = e.decide(e.apply("interface", nil), "approve", harness.Fields{"terms": terms})
	issued := c.Consumer.Cataloger.In(t).Call("POST /applications/"+c.App+"/credentials", harness.Fields{"grant": grant})
	return c.asApplication(t, issued), grant, issued.Text("id")
}

func (c *scaledCity) limitsAreShared(t *testing.T) {
	app, grant, credential := c.caller(t, harness.Fields{"daily_calls": 7})
	for i := range 7 {
		app.At(c.gateways()[i%3]).Get("/data/" + grant + "/rows")
	}
	for _, gateway := range c.gateways() {
		app.At(gateway).Refused("grant.quota", "GET /data/"+grant+"/rows", nil)
	}
	// Each gateway's log has the others' lines at once, and can prove them.
	calls := c.Provider.Approver.In(t).At(c.one).Get("/calls?grant="+grant).Want(t, "total=10")
	c.Provider.Approver.In(t).Get("/calls/" + calls.Text("items.0.id") + "/proof")

	c.Consumer.Cataloger.In(t).Call("POST /credentials/"+credential+"/revoke", nil)
	harness.Eventually(t, "another gateway to refuse the credential", func() bool {
		_, err := app.At(c.two).Try("GET /data/"+grant+"/rows", nil)
		return client.HasCode(err, "credential.refused")
	})
	app, grant, _ = c.caller(t, nil)
	app.At(c.two).Get("/data/" + grant + "/rows")
	c.Provider.Approver.In(t).At(c.one).Call("POST /grants/"+grant+"/steps", harness.Fields{"action": "revoke", "reason": "超范围使用"})
	app.At(c.two).Refused("grant.not_active", "GET /data/"+grant+"/rows", nil)
}

func (c *scaledCity) topicsAreEverywhere(t *testing.T) {
	e := c.publish(t)
	e.collect("rows.csv", residents)
	grant := e.decide(e.apply("queue", nil), "approve", nil)
	c.Consumer.Cataloger.In(t).CLI("topic", "publish", grant, "--continuing")
	follow := func(gateway *harness.Node) *subscription {
		r := newQueueReader(t, c.sharingCity, grant, c.CA)
		r.topic = r.At(gateway).Call("POST /grants/"+grant+"/topic/readers", nil)
		return subscribe(t, followNATS, r, r.topic.Text("topic"))
	}
	readers := []*subscription{follow(c.Node), follow(c.two)}
	for _, open := range readers {
		open.message(1).Want(t, "changes=false", "count=2")
	}
	e.collect("more.csv", residentsHeader+"\n003,王五,,310104,1,\n")
	for _, open := range readers {
		open.message(2).Want(t, "changes=true", "count=1")
	}

	// No gateway's copy keeps the messages that had an item which the grant has lost.
	e.decide(grant, "restrict", harness.Fields{"items": []string{"编号", "区划"}})
	readers[1].message(3)
	for _, gateway := range c.gateways() {
		follow(gateway).message(1).Want(t, `columns=["编号","区划"]`, "count=3")
	}
	e.decide(grant, "revoke", nil)
	harness.Eventually(t, "the copies to be deleted", func() bool {
		return !slices.ContainsFunc(c.gateways(), func(g *harness.Node) bool {
			copies, _ := filepath.Glob(filepath.Join(g.Dir, "queue", "outlet", "jetstream", "*", "streams", "*"))
			return len(copies) > 0
		})
	})
}

func (c *scaledCity) strangersAreRefused(t *testing.T) {
	serve := func(dir string, flags ...string) harness.Result {
		return harness.Run(t, append([]string{"serve", "--data", dir, "--listen", "127.0.0.1:0", "--config", c.settings}, flags...)...)
	}
	dir, ledger := c.Sibling()
	serve(dir).Want(t, 1, "give --fabric")
	serve(dir, append(ledger, "--queue", "")...).Want(t, 1, "an outside broker")
	serve(dir, append(ledger, "--lake", c.objects.Lake.URL+"/other")...).Want(t, 1, "this database's lake is in the bucket lake/city")
	serve(t.TempDir(), ledger...).Want(t, 1, "needs its keys")
}

// stuckWork has the gateway one begin a run, a batch of pushes and a delivery, none of which it can
// end, and then calls strike. It returns once the gateway two has done them.
func (c *scaledCity) stuckWork(t *testing.T, strike func()) (doneOnce func()) {
	provider, consumer := c.Provider.Cataloger.In(t), c.Consumer.Cataloger.In(t)
	uploaded := c.publish(t)
	app := provider.Call("POST /applications", harness.Fields{"name": "登记系统" + uploaded.task}).Text("id")
	pushed := c.publish(t)
	provider.Call("POST /tasks/"+pushed.task+"/close", nil)
	task := provider.CLIJSON("push", "start", pushed.code, "--application", app).Text("id")
	program := c.asApplication(t, provider.Call("POST /applications/"+app+"/credentials", harness.Fields{}))
	topic := program.Get("/tasks/" + task + "/guide").Text("topic")
	deliveries := consumer.Get("/deliveries?grant=" + c.grant).Int("total")

	// The file is staged by a gateway that takes no work, so its run waits for a worker.
	c.two.Stop()
	wake := c.one.Freeze()
	run := provider.Call("POST /tasks/"+uploaded.task+"/uploads", oneResident(t, 1)).Text("id")
	thaw := c.objects.Freeze()
	defer thaw()
	wake()
	delivery := consumer.At(c.one).Call("POST /grants/"+c.grant+"/deliveries", harness.Fields{}).Text("id")
	for i := range 6 {
		row := harness.Fields{"id": fmt.Sprint(i), "name": "居民"}
		program.At(c.gateways()[i%2]).Call("POST /push", harness.Fields{"topic": topic, "datas": []harness.Fields{row}})
	}
	harness.Eventually(t, "the work to begin", func() bool {
		return c.count(t, "SELECT count(*) FROM river_job WHERE state = 'running' AND kind IN ('collect', 'delivery.prepare')") == 3
	})
	strike()
	thaw()
	c.two.Start()

	provider.Await("/runs/"+run, "state=succeeded")
	consumer.Await("/deliveries/"+delivery, "state=ready")
	program.Await("/tasks/"+task+"/pushes?state=queued", "total=0")
	if file := consumer.Download("GET /deliveries/"+delivery+"/file", nil); !strings.Contains(string(file), "张三") {
		t.Errorf("the delivery holds %q", file)
	}
	return func() {
		provider.Get("/tasks/"+uploaded.task+"/batches").Want(t, "total=1", "items.0.accepted=1")
		provider.Get("/tasks/"+task+"/batches").Want(t, "total=1", "items.0.accepted=6")
		consumer.Get("/deliveries?grant="+c.grant).Want(t, fmt.Sprint("total=", deliveries+1))
	}
}

func (c *scaledCity) killLosesNothing(t *testing.T) {
	app, grant, _ := c.caller(t, nil)
	app.At(c.one).Get("/data/" + grant + "/rows")
	doneOnce := c.stuckWork(t, func() {
		app.At(c.one).Get("/data/" + grant + "/rows")
		c.one.Kill()
		// All that was only on its disk is gone too.
		for _, own := range []string{"index", "logs", "queue", "staging"} {
			noError(t, os.RemoveAll(filepath.Join(c.one.Dir, own)))
		}
	})
	doneOnce()
	c.Provider.Approver.In(t).Get("/calls?grant="+grant).Want(t, "total=2")
	c.Admin.In(t).Get("/gateways").Want(t, "total=2")
}

// frozenWorkerDoesNoHarm wakes a worker after another has taken over its work and finished it.
func (c *scaledCity) frozenWorkerDoesNoHarm(t *testing.T) {
	c.one.Start()
	var wake func()
	doneOnce := c.stuckWork(t, func() {
		wake = c.one.Freeze()
		c.count(t, endSession+"name = 'one'")
	})
	wake()
	c.Admin.In(t).At(c.one).Await("/gateways", "total=3")
	c.one.Stop()
	doneOnce()
}

// databaseComesBack ends every gateway's connections, as a restart or a failover of the server does.
func (c *scaledCity) databaseComesBack(t *testing.T) {
	c.count(t, "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()")
	for _, gateway := range []*harness.Node{c.Node, c.two} {
		c.Admin.In(t).At(gateway).Await("/gateways", "total=2")
	}
	clerk := c.Provider.Cataloger.In(t)
	clerk.Await("/runs/"+clerk.Call("POST /tasks/"+c.entry.task+"/uploads", oneResident(t, 4)).Text("id"), "state=succeeded")
}

func (c *scaledCity) controlsReachEveryStore(t *testing.T) {
	c.erase(t, c.entry.code, "编号", "002").Want(t, "rows=1")
	officer := c.As(access.SecAdmin, "").In(t)
	officer.Call("POST /key-ring/rotations", harness.Fields{})
	if ring := officer.Await("/key-ring", "state=rewrapped", "unreadable=0"); ring.Int("files") == 0 || ring.Int("secrets") == 0 {
		t.Fatalf("the rotation did nothing: %s", ring)
	}
	officer.CLIJSON("keys", "destroy").Want(t, "state=settled")
	if file := c.Consumer.Cataloger.In(t).CLI("grant", "download", c.grant, "-o", "-"); !strings.Contains(file, "张三") || strings.Contains(file, "李四") {
		t.Errorf("after an erasure and under a new key, the grant gives %q", file)
	}
}

func (c *scaledCity) verifies(t *testing.T) {
	auditor := c.As(access.Auditor, "").In(t)
	check := "/audit/checks/" + auditor.Call("POST /audit/checks", harness.Fields{}).Text("id")
	harness.Eventually(t, "the node's own check", func() bool { return auditor.Get(check).Text("report.passed") != "" })
	auditor.Get(check).Want(t, "report.passed=true")

	verify := func() harness.Result {
		return harness.Run(t, append([]string{"verify", "--data", c.two.Dir, "--config", c.settings}, c.two.Ledger...)...)
	}
	verify().Want(t, 0, "every byte and row root")
	config := c.objects.Lake
	config.URL += "/city"
	files, err := s3.Open(t.Context(), config)
	noError(t, err)
	for file, err := range files.List(t.Context(), "batches") {
		if err == nil && strings.Contains(file.Name, "parquet") {
			if err = files.Remove(t.Context(), file.Name); err == nil {
				verify().Want(t, 1, file.Name)
				return
			}
		}
		noError(t, err)
	}
	t.Fatal("the lake has no rows")
}
