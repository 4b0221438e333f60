package monitor_test

import (
	"context"
	"errors"
	"math"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	nats "github.com/nats-io/nats-server/v2/server"

	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/broker"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/health"
	"github.com/catalogchain/catalogchain/gateway/index"
)

func TestEachPartIsFoundDownWhenItIsCut(t *testing.T) {
	t.Parallel()
	queue := must(nats.NewServer(&nats.Options{Host: "127.0.0.1", Port: nats.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoSigs: true, NoLog: true}))
	queue.Start()
	defer queue.Shutdown()
	same(t, queue.ReadyForConnections(time.Minute), true)
	c := &city{Node: gatewaytest.Start(t), t: t}
	c.NeedSQLite()
	c.Queue = broker.Config{URL: "nats://" + queue.Addr().(*net.TCPAddr).String()}
	c.Restart()
	c.Alerts.Now = func() time.Time { return time.Now().Add(time.Minute) } // past a blip
	c.Health.Fresh, c.Health.Patience = 0, time.Second
	down := func(parts ...string) {
		t.Helper()
		c.Eventually("the parts that are down to be just these", func() bool { return slices.Equal(c.Health.Down(), parts) })
	}
	block := func(path string) (mend func()) {
		c.Must(os.MkdirAll(path, 0o700))
		c.Must(os.Rename(path, path+".away"))
		c.Must(os.WriteFile(path, nil, 0o600))
		return func() { c.Must(errors.Join(os.Remove(path), os.Rename(path+".away", path))) }
	}
	down()

	mend := block(filepath.Join(c.Dir, "lake"))
	down("lake")
	c.Eventually("an alert", func() bool {
		c.look(0)
		return len(c.list(sysAdmin, alerts.Filter{About: "part/lake", Firing: true})) == 1
	})
	same(t, []bool{must(c.Monitor.Status(t.Context(), sysAdmin)).Parts[3].Problem != "", must(c.Monitor.Status(t.Context(), reviewer)).Parts[3].Problem != ""}, []bool{true, false})
	mend()
	down()
	c.firing(alerts.Health)

	c.Health.MinFree = math.MaxUint64
	down("disk")
	c.Health.MinFree = 0

	mend = block(filepath.Join(c.Dir, "logs"))
	same(t, refusal(nil, c.Activity.Note(t.Context(), "test", "", "")), "log.unwritten")
	down("log")
	mend()
	down()

	held, writing := make(chan struct{}), new(sync.WaitGroup)
	c.Index.Before(func([]index.Change) error { <-held; return nil })
	writing.Go(func() { c.Agency("民政局") })
	down("index")
	close(held)
	writing.Wait()
	down()

	hung, tries := make(chan struct{}), new(atomic.Int64)
	checker := health.New(c.Platform, c.Broker, c.Activity)
	checker.Fresh, checker.Patience = 0, 50*time.Millisecond
	checker.Add("stuck", func(context.Context) error { tries.Add(1); <-hung; return nil })
	for range 3 {
		same(t, slices.Contains(checker.Down(), "stuck"), true)
	}
	same(t, tries.Load() <= 1, true)
	close(hung)

	queue.Shutdown()
	down("broker")
	c.Must(c.Host.Close())
	down("ledger", "broker")
	c.Must(c.DB.Close())
	down("database", "ledger", "broker")
	_, c.Host = c.Close(), nil // it cannot stop cleanly without its stores
}
