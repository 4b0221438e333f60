package testnetwork

import (
	"database/sql"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/catalogchain/catalogchain/chaincode"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/network/embedded"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/brokers"
	"github.com/catalogchain/catalogchain/test-network/databases"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// crashWithOutsideStores has the database, the ledger and the broker each outside the server, behind a wire that can be cut.
func crashWithOutsideStores(t *testing.T, random *rand.Rand) {
	postgres := databases.PostgreSQL(t)
	wires := map[string]*wire{"database": newWire(t, postgres.Address()), "broker": newWire(t, brokers.LoneNATS(t))}
	n := harness.Serve(t, "--config", harness.File(t, "catalogchain.yaml", "database: "+
		strings.Replace(postgres.URL, postgres.Address(), wires["database"].address, 1)+"\nqueue: nats://"+wires["broker"].address+"\n"))
	wires["ledger"] = takeOutLedger(t, n)
	w := newWorkload(t, n)
	w.everyKindOnce()

	steps := newStepper(t, postgres.DB)
	for _, kind := range []string{"entry", "upload", "push", "delivery"} {
		step := 1
		for steps.killAt(w, kind, step, random.IntN(2) == 0) {
			step++
		}
		if t.Logf("%s: killed at each of %d steps", kind, step-1); step < 3 {
			t.Errorf("the steps of %s were not found", kind)
		}
	}

	finish := w.run(2)
	for _, part := range []string{"ledger", "database", "broker"} {
		w.progress()
		mend := wires[part].cut()
		if w.awaitDown(part); part == "database" {
			w.awaitRefusal("database.unreachable", "log.unwritten")
		}
		mend()
	}
	w.progress()
	finish()
	w.check()
}

// takeOutLedger has the ledger that a node founded run in this process, as a Fabric peer would outside it.
func takeOutLedger(t *testing.T, n *harness.Node) *wire {
	n.Stop()
	dir := filepath.Join(t.TempDir(), "ledger")
	noError(t, os.Rename(filepath.Join(n.Dir, "ledger"), dir))
	ledger, err := embedded.Open(embedded.Config{
		Dir: dir, Channel: ledgerpb.Channel, MSPID: "city", ChaincodeName: ledgerpb.Chaincode, Chaincode: chaincode.New("city"), Log: slog.New(slog.DiscardHandler),
	})
	noError(t, err)
	t.Cleanup(func() { noError(t, ledger.Close()) })
	address, err := ledger.Listen("127.0.0.1:0")
	noError(t, err)
	link := newWire(t, address.String())
	n.Ledger = harness.EmbeddedAt(t, dir, link.address)
	n.AddFlags(n.Ledger...)
	n.Start()
	return link
}

// stepper stops a node at a commit of the test's choice. Every step of its work ends in one, even a
// block's arrival from the ledger, so the steps are found by counting and need not be listed.
type stepper struct{ db *sql.DB }

// holdCommits makes the commit for which the sequence gives 0 wait for a lock. Left out are the
// tables that change with time alone, or with the test's own questions.
const holdCommits = `
CREATE SEQUENCE step MINVALUE -1000 START 1;
CREATE FUNCTION hold_commit() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
	IF current_setting('step.counted', TRUE) IS DISTINCT FROM 'yes' THEN
		PERFORM set_config('step.counted', 'yes', TRUE);
		IF nextval('step') = 0 THEN PERFORM pg_advisory_xact_lock(7, 7); END IF;
	END IF;
	RETURN NULL;
END $$;
DO $$ DECLARE t name; BEGIN
	FOR t IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename !~ '^(river|goose|log_|call_|alert|serials|credentials|application_cred|gateways|gateway_(facts|paces))' LOOP
		EXECUTE format('CREATE CONSTRAINT TRIGGER hold_commit AFTER INSERT OR UPDATE OR DELETE ON %I INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION hold_commit()', t);
	END LOOP;
END $$`

const heldCommit = " FROM pg_locks WHERE locktype = 'advisory' AND classid = 7 AND objid = 7 AND NOT granted"

func newStepper(t *testing.T, db *sql.DB) stepper {
	_, err := db.ExecContext(t.Context(), holdCommits)
	noError(t, err)
	return stepper{db}
}

// killAt begins a piece of work and kills the server in its commit of that number, which then lands
// unknown to anyone, or does not. It reports whether the work had so many.
func (s stepper) killAt(w *workload, kind string, step int, lands bool) (killed bool) {
	t, ctx := w.t, w.t.Context()
	gate, err := s.db.BeginTx(ctx, nil)
	noError(t, err)
	_, err = gate.ExecContext(ctx, "SELECT pg_advisory_xact_lock(7, 7), setval('step', $1)", -step)
	noError(t, err)
	before := w.done[kind].Load()
	ended := func() bool { return w.done[kind].Load() > before }
	go w.do(kind, w.next(kind))
	harness.Eventually(t, "the step or the end", func() bool {
		held, err := store.Value[int](s.db.QueryRowContext(ctx, "SELECT count(*)"+heldCommit))
		noError(t, err)
		killed = held > 0
		return killed || ended()
	})
	if killed {
		w.Kill()
	}
	if killed && !lands {
		_, err = s.db.ExecContext(ctx, "SELECT pg_terminate_backend(pid, 60000)"+heldCommit)
		noError(t, err)
	}
	_, err = gate.ExecContext(ctx, "SELECT setval('step', 1)")
	noError(t, err)
	if noError(t, gate.Rollback()); killed {
		w.Start()
	}
	if harness.Eventually(t, "the "+kind+" to end", ended); t.Failed() {
		t.Fatalf("that was after a kill at step %d of %s (the commit landed: %v)", step, kind, lands)
	}
	return killed
}

// wire relays connections to a server.
type wire struct {
	address string
	// whole is closed while the wire is cut.
	whole atomic.Pointer[chan struct{}]
}

func newWire(t *testing.T, server string) *wire {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	noError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	w := &wire{address: listener.Addr().String()}
	w.mend()
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go relay(near, server, *w.whole.Load())
		}
	}()
	return w
}

func relay(near net.Conn, server string, cut <-chan struct{}) {
	defer near.Close()
	far, err := net.Dial("tcp", server)
	if err != nil {
		return
	}
	defer far.Close()
	ended := make(chan struct{}, 2)
	for from, to := range map[net.Conn]net.Conn{near: far, far: near} {
		go func() { _, _ = io.Copy(to, from); ended <- struct{}{} }()
	}
	select {
	case <-ended:
	case <-cut:
	}
}

// cut breaks every connection, and each new one until mend is called.
func (w *wire) cut() (mend func()) {
	close(*w.whole.Load())
	return w.mend
}

func (w *wire) mend() { w.whole.Store(new(make(chan struct{}))) }
