package bench

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/test-network/databases"
	"github.com/catalogchain/catalogchain/test-network/harness"
	"github.com/catalogchain/catalogchain/test-network/need"
)

// BenchmarkRelay times a table's way from MariaDB through the lake into PostgreSQL, from asking for
// the collection until the delivery is committed there, against pgloader with its defaults. All
// sides end with the same twelve columns under a primary key. Only our delivery is encrypted, and has a watermark.
func BenchmarkRelay(b *testing.B) {
	pgloader, count := need.Program(b, "pgloader"), scaled(2_000_000)
	from, to := databases.MariaDB(b, "innodb_buffer_pool_size=2G"), databases.PostgreSQL(b, "shared_buffers=1GB", "max_wal_size=8GB", "fsync=on")
	node := harness.Serve(b)
	cataloger, code, task := enterpriseTask(b, node, from, count)
	var fields []string
	for _, item := range enterpriseItems() {
		fields = append(fields, item.Field)
	}
	// The baselines are spared the front table's two further columns and its second index.
	from.Exec(b, "CREATE DATABASE bare; CREATE TABLE bare.enterprises (PRIMARY KEY (credit_code)) SELECT "+strings.Join(fields, ", ")+
		" FROM enterprises; FLUSH TABLES bare.enterprises FOR EXPORT; UNLOCK TABLES")
	consumer, grant := relayGrant(b, node, cataloger, code, to)
	rate := func(table string, work func()) float64 {
		to.Exec(b, "CHECKPOINT")
		began := time.Now()
		work()
		took, held := time.Since(began), 0
		if must(b, to.DB.QueryRowContext(b.Context(), "SELECT count(*) FROM "+table).Scan(&held)); held != count {
			b.Fatalf("%s has %d of %d rows", table, held, count)
		}
		to.Exec(b, "ALTER TABLE "+table+" SET (autovacuum_enabled = false)") // or it would run in the next one's time
		return float64(count) / took.Seconds()
	}

	// A new server has yet to make its log's files, which costs whoever comes first.
	to.Exec(b, fmt.Sprintf("CREATE TABLE warm AS SELECT repeat('x', 300) FROM generate_series(1, %d); DROP TABLE warm", count))
	bareRead(b, from) // warms the server's cache, as making the other table has for that
	idle, _ := node.Memory()
	var delivery harness.JSON
	ours := rate("enterprises", func() {
		began := time.Now()
		collectTable(b, cataloger, task, count)
		collected := time.Now()
		delivery = consumer.Call("POST /grants/"+grant+"/deliveries", harness.Fields{"destination": "业务库", "table": "enterprises"})
		for delivery.Text("state") == "preparing" {
			delivery = consumer.Get("/deliveries/" + delivery.Text("id") + "?wait=60")
		}
		delivery.Want(b, "state=sent", fmt.Sprint("held=", count))
		say("collection %.1f s, delivery %.1f s", collected.Sub(began).Seconds(), time.Since(collected).Seconds())
	})
	_, peak := node.Memory()
	consumer.Call("POST /deliveries/"+delivery.Text("id")+"/table-checks", harness.Fields{})

	baseline := rate("bare.enterprises", func() {
		load := exec.CommandContext(b.Context(), pgloader, "--root-dir", b.TempDir(), fmt.Sprintf("mysql://%s:%s@%s/bare", from.User, from.Password, from.Address()), to.URL)
		if output, err := load.CombinedOutput(); err != nil {
			b.Fatalf("pgloader: %v\n%s", err, output)
		}
	})
	pipe := rate("piped", func() {
		to.Exec(b, "CREATE TABLE piped (LIKE enterprises); ALTER TABLE piped DROP _watermark")
		read, write := mariadb(b, from, "SELECT * FROM bare.enterprises"), psql(b, to, "COPY piped FROM STDIN; ALTER TABLE piped ADD PRIMARY KEY (credit_code)")
		rows, err := read.StdoutPipe()
		write.Stdin, write.Stderr, read.Stderr = rows, os.Stderr, os.Stderr
		must(b, errors.Join(err, read.Start(), write.Run(), read.Wait()))
	})
	say("%.0f rows/s against %.0f for pgloader and %.0f for a bare pipe into COPY; memory %d MB over idle", ours, baseline, pipe, peak-idle)
	report(b, ours, baseline, "rows/s", ours/baseline)
}

// relayGrant gives another agency a destination, and a grant of every item on the default terms.
func relayGrant(b *testing.B, node *harness.Node, provider *harness.User, code string, db *databases.Server) (*harness.User, string) {
	b.Helper()
	consumer := node.Agency("税务局")
	node.Admin.Call("POST /allowed-hosts", harness.Fields{"network": db.Host, "port": db.Port})
	consumer.Cataloger.Call("POST /destinations", harness.Fields{"name": "业务库", "server": consumer.Cataloger.Call("POST /sources", harness.Fields{
		"name": "业务库", "kind": db.Kind, "host": db.Host, "port": db.Port, "database": db.Database, "user": db.User, "password": db.Password, "ca": db.CA,
	}).Text("id")})
	grant := consumer.Cataloger.Call("POST /grants", harness.Fields{"entry": code, "mode": "table", "basis": "税收征收管理法", "scenario": "核对登记信息"}).Text("id")
	consumer.Approver.Call("POST /grants/"+grant+"/steps", harness.Fields{"action": "sign"})
	node.As("approver", provider.Agency).Call("POST /grants/"+grant+"/steps", harness.Fields{"action": "approve"})
	return consumer.Cataloger, grant
}
