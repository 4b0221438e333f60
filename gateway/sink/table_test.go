package sink_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"filippo.io/age"

	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/sink"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/databases"
)

// consumer is one table in a real server, with what it should hold by key.
type consumer struct {
	*testing.T
	db         *databases.Server
	name       string
	structure  sink.Structure
	seal       *sink.Seal
	identity   age.Identity
	want       map[string][]lake.Value
	deliveries int
	patience   time.Duration
}

func (c *consumer) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *consumer) session(work func(*source.Session) error) error {
	conn, err := source.Connect(c.Context(), source.Settings{Kind: c.db.Kind, Host: c.db.Host, Port: c.db.Port, Database: c.db.Database, CA: c.db.CA},
		source.Credentials{User: c.db.User, Password: c.db.Password})
	c.must(err)
	defer conn.Close()
	session, err := conn.Session(c.Context())
	c.must(err)
	conn.Patience = c.patience
	defer session.End()
	return work(session)
}

// load delivers rows, whose first column is the key. A failure ends them with that error.
func (c *consumer) load(changes bool, failure error, rows ...lake.Row) (notes []sink.Note, err error) {
	c.Helper()
	c.deliveries++
	record, after := &ledgerpb.Delivery{Id: fmt.Sprint("310-", c.deliveries), Grant: "310-1", Changes: changes, Rows: uint64(len(rows))}, map[string][]lake.Value{}
	for key, values := range c.want {
		if changes {
			after[key] = values
		}
	}
	for _, row := range rows {
		if after[row.Values[0].Text] = row.Values; row.Op == lake.Delete {
			delete(after, row.Values[0].Text)
			record.Deleted++
		}
	}
	record.Held = uint64(len(after))
	err = c.session(func(session *source.Session) error {
		table, err := sink.OpenTable(c.Context(), session, c.name, record.Grant)
		if err == nil {
			notes, err = table.Load(c.Context(), record, c.structure, c.seal, func(yield func(*lake.Row, error) bool) {
				if !slices.ContainsFunc(rows, func(row lake.Row) bool { return !yield(&row, nil) }) && failure != nil {
					yield(nil, failure)
				}
			})
		}
		return err
	})
	if err == nil {
		c.want = after
	}
	return notes, err
}

// holds wants the table to be as of a delivery, with just the expected rows.
func (c *consumer) holds(delivery int) {
	c.Helper()
	want := lake.NewHolding([32]byte{}, c.structure.Columns())
	for _, values := range c.want {
		want.Add(values)
	}
	c.must(c.session(func(session *source.Session) error {
		return sink.ReadTable(c.Context(), session, c.name, func(held *sink.Held) error {
			seal, err := sink.OpenSeal(held.DataKey, []age.Identity{c.identity})
			c.must(err)
			got, err := held.Holding(c.Context(), [32]byte{}, seal)
			if err == nil && got == want.Digest() && held.Delivery == fmt.Sprint("310-", delivery) {
				return nil
			}
			return errors.Join(fmt.Errorf("the table is as of %s, with other rows than delivery %d left", held.Delivery, delivery),
				held.Each(c.Context(), seal, func(values []lake.Value) error {
					if !slices.Equal(values, c.want[values[0].Text]) {
						return fmt.Errorf("%+v, want %+v", values, c.want[values[0].Text])
					}
					return nil
				}))
		})
	}))
}

func column(name string, of lake.Type, size ...int) sink.Column {
	size = append(size, 0, 0)
	return sink.Column{Column: lake.Column{Name: name, Type: of, Precision: size[0], Scale: size[1]}}
}

func key(c sink.Column) sink.Column { c.Key = true; return c }

func row(op lake.Op, texts ...string) lake.Row {
	values := lake.Texts(texts...)
	for i := range values {
		if values[i].Text == "∅" {
			values[i] = lake.Value{Null: true}
		}
	}
	return lake.Row{Op: op, Values: values}
}

func TestTables(t *testing.T) {
	identity, _ := age.GenerateX25519Identity()
	databases.Each(t, func(t *testing.T, db *databases.Server) {
		seal, _ := sink.NewSeal([32]byte{7}, identity.Recipient())
		for name, test := range map[string]func(*consumer){"values": everyValueArrives, "changes": changesAreWholeOrNothing, "columns": columnsComeAndGoInPlace,
			"again": allRowsAgainKeepWhatTheConsumerAdded, "foreign": othersTablesAreLeftAlone, "stalled": aStalledServerIsGivenUp} {
			t.Run(name, func(t *testing.T) { test(&consumer{T: t, db: db, name: "表_" + name, seal: seal, identity: identity}) })
		}
	})
}

func everyValueArrives(c *consumer) {
	long, secret := strings.Repeat("统一社会信用代码", 9), column("密", lake.Text)
	secret.Sealed = true
	c.structure = sink.Structure{
		key(column("id", lake.Decimal, 20)), column(long+"甲", lake.Text), column(long+"乙", lake.Decimal, 38, 2), column("xmin", lake.Decimal, 20, 12),
		column("ID", lake.Integer), column("a\"b`c'; 𠮷\\", lake.Float), column("是否", lake.Boolean), column("日", lake.Date), column("时", lake.DateTime),
		column("图", lake.Binary), secret,
	}
	rows := []lake.Row{
		row(lake.Put, "18446744073709551615", "", "-"+strings.Repeat("9", 36)+".99", "0.000000000000", "9007199254740993", "0.1", "true", "0001-01-01", "2024-01-05 09:30:00.000001", "\x00\xff\\x", ""),
		row(lake.Put, "18446744073709551614", "a\x00b", "0.00", "-0.000000000001", "-9223372036854775808", "1"+strings.Repeat("0", 300), "false", "9999-12-31", "1986-05-04 02:30:00", "", "a\x00\tb"),
		row(lake.Put, "0", "∅", "∅", "∅", "9", "∅", "∅", "∅", "∅", "∅", "∅"),
	}
	random, pieces := rand.New(rand.NewPCG(7, 7)), []string{`\`, `\N`, `\.`, "\t", "\n", "\r", "'", `"`, "NULL", " ", "𠮷", "张", "\x1a", "abcdefgh", "?", "$1"}
	for i := range 500 {
		text := ""
		for range random.IntN(8) {
			text += pieces[random.IntN(len(pieces))]
		}
		amount, _ := c.structure[2].Standard(fmt.Sprintf("%d.%d", (random.Int64()-1<<62)>>random.IntN(64), random.IntN(100)))
		at := time.UnixMicro(random.Int64N(8e15) - 4e15).UTC()
		rows = append(rows, row(lake.Put, fmt.Sprint(i+1), text, amount, "∅", "∅", "∅", "∅", at.Format(time.DateOnly), at.Format("2006-01-02 15:04:05.999999"), text, text))
	}
	notes, err := c.load(false, nil, rows...)
	c.must(err)
	c.holds(1)
	var report string
	c.must(c.db.DB.QueryRowContext(c.Context(), "SELECT notes FROM "+sink.LogTable+" WHERE table_name = '"+c.name+"'").Scan(&report))
	if postgres := c.db.Kind == source.PostgreSQL; postgres != slices.Equal(notes, []sink.Note{{Row: 2, Item: long + "甲"}}) || postgres != strings.Contains(report, "18446744073709551614") {
		c.Errorf("the notes are %v and %q", notes, report)
	}
	// As doubles, these two keys are one.
	_, err = c.load(true, nil, row(lake.Delete, "18446744073709551614", "∅", "∅", "∅", "∅", "∅", "∅", "∅", "∅", "∅", "∅"), rows[0], rows[9])
	c.must(err)
	c.holds(2)
}

func changesAreWholeOrNothing(c *consumer) {
	c.structure = sink.Structure{key(column("k", lake.Text)), column("v", lake.Text)}
	var many []lake.Row
	for i := range 3000 { // more than is sent at once
		many = append(many, row(lake.Put, fmt.Sprint(i), strings.Repeat("新", 60)))
	}
	broken := errors.New("the lake is damaged")
	fails := func(changes bool, rows ...lake.Row) {
		c.Helper()
		if _, err := c.load(changes, broken, rows...); !errors.Is(err, broken) {
			c.Fatalf("got %v", err)
		}
	}
	fails(false, many...)
	if _, err := c.db.DB.ExecContext(c.Context(), "SELECT 1 FROM "+c.name); err == nil {
		c.Fatal("a failed first delivery left its table")
	}
	_, err := c.load(false, nil, row(lake.Put, "a", "1"), row(lake.Put, "a ", "2"), row(lake.Put, "A", "3"))
	c.must(err)
	fails(true, append(many, row(lake.Delete, "a", "∅"))...)
	fails(false, many...)
	c.holds(2)

	c.db.Exec(c, "ALTER TABLE "+c.name+" ADD mine integer; UPDATE "+c.name+" SET mine = 5")
	_, err = c.load(true, nil, row(lake.Delete, "a", "∅"), row(lake.Put, "A", "4"), row(lake.Put, "b", "5"))
	c.must(err)
	c.holds(5)
	var kept int
	if c.must(c.db.DB.QueryRowContext(c.Context(), "SELECT sum(mine) FROM "+c.name).Scan(&kept)); kept != 10 {
		c.Errorf("the consumer's own column sums to %d", kept)
	}

	c.structure = append(c.structure, column("w", lake.Integer))
	fails(false, row(lake.Put, "c", "6", "7"))
	if got := c.asOf(); got != "310-5" {
		c.Fatalf("after a failed change of structure the table is as of %q", got)
	}
	_, err = c.load(false, nil, row(lake.Put, "c", "6", "7"), row(lake.Put, "d", "6", "7"))
	c.must(err)
	c.holds(7)
	c.db.Exec(c, "DELETE FROM "+c.name+" WHERE k = 'c'")
	if _, err := c.load(true, nil, row(lake.Put, "e", "6", "7")); !sink.ErrCount.Is(err) || c.asOf() != "" {
		c.Errorf("a table that lost a row gave %v, and is as of %q", err, c.asOf())
	}
}

func columnsComeAndGoInPlace(c *consumer) {
	k, v, w, mark := key(column("k", lake.Text)), column("v", lake.Text), column("w", lake.Integer), column("mark", lake.Text)
	mark.Constant = "it's"
	deliver := func(structure sink.Structure, texts ...string) {
		c.Helper()
		c.structure = structure
		_, err := c.load(false, nil, row(lake.Put, texts...))
		c.must(err)
		c.holds(c.deliveries)
		if got := c.asOf(); got != fmt.Sprint("310-", c.deliveries) {
			c.Fatalf("the table is as of %q", got)
		}
	}
	has := func(column string) bool {
		_, err := c.db.DB.ExecContext(c.Context(), "SELECT "+column+" FROM "+c.name)
		return err == nil
	}
	deliver(sink.Structure{k, v}, "a", "1")
	c.db.Exec(c, "ALTER TABLE "+c.name+" ADD mine integer")
	deliver(sink.Structure{k, v, mark}, "a", "1", "it's")
	deliver(sink.Structure{k, w, mark}, "a", "2", "it's")
	if !has("mine") || has("v") {
		c.Errorf("the consumer's column is there: %t; the one no longer granted: %t", has("mine"), has("v"))
	}
	// Another type, or another key, takes a new table.
	deliver(sink.Structure{k, column("w", lake.Text), mark}, "a", "二", "it's")
	deliver(sink.Structure{k, key(w), mark}, "a", "3", "it's")
}

func allRowsAgainKeepWhatTheConsumerAdded(c *consumer) {
	c.structure = sink.Structure{key(column("k", lake.Integer)), column("v", lake.Text), key(column("part", lake.Text))}
	_, err := c.load(false, nil, row(lake.Put, "1", "旧", "a"), row(lake.Put, "2", "旧", "a"), row(lake.Put, "3", "旧", "a"))
	c.must(err)
	c.db.Exec(c, fmt.Sprintf(`ALTER TABLE %s ADD mine integer; UPDATE %[1]s SET mine = k * 10; CREATE TABLE notes_on_rows AS SELECT k, part FROM %[1]s;
		ALTER TABLE notes_on_rows ADD FOREIGN KEY (k, part) REFERENCES %[1]s (k, part) ON DELETE CASCADE`, c.name))
	c.structure = append(c.structure, column("w", lake.Text))
	_, err = c.load(false, nil, row(lake.Put, "1", "新", "a", "x"), row(lake.Put, "3", "旧", "A", "x"), row(lake.Put, "4", "新", "a", "x"))
	c.must(err)
	c.holds(2)
	var mine, notes int
	c.must(c.db.DB.QueryRowContext(c.Context(), `SELECT sum(mine), (SELECT sum(k) FROM notes_on_rows) FROM `+c.name).Scan(&mine, &notes))
	if mine != 10 || notes != 1 {
		c.Errorf("the consumer's column sums to %d and its notes to %d, though just the first row stayed", mine, notes)
	}
	// The consumer's own unique index must not take a new row for one that has gone.
	c.db.Exec(c, "DELETE FROM notes_on_rows; UPDATE "+c.name+" SET mine = k; CREATE UNIQUE INDEX by_k ON "+c.name+" (k)")
	_, err = c.load(false, nil, row(lake.Put, "1", "新", "b", "x"), row(lake.Put, "4", "新", "a", "x"))
	c.must(err)
	c.holds(3)
	if c.must(c.db.DB.QueryRowContext(c.Context(), "SELECT sum(mine) FROM "+c.name).Scan(&mine)); mine != 4 {
		c.Errorf("the consumer's column sums to %d, though just the last row stayed", mine)
	}
	_, err = c.load(false, nil)
	c.must(err)
	c.holds(4)
}

func (c *consumer) asOf() (delivery string) {
	c.must(c.session(func(session *source.Session) error {
		table, err := sink.OpenTable(c.Context(), session, c.name, "310-1")
		if err == nil {
			delivery, err = table.Holds(c.Context())
		}
		return err
	}))
	return delivery
}

func othersTablesAreLeftAlone(c *consumer) {
	c.structure = sink.Structure{key(column("k", lake.Text))}
	c.db.Exec(c, "CREATE TABLE "+c.name+" (k varchar(9)); INSERT INTO "+c.name+" VALUES ('mine')")
	var held string
	_, err := c.load(false, nil, row(lake.Put, "a"))
	if c.must(c.db.DB.QueryRowContext(c.Context(), "SELECT k FROM "+c.name).Scan(&held)); !sink.ErrForeign.Is(err) || held != "mine" {
		c.Errorf("got %v, and the table holds %q", err, held)
	}
}

// The server stalls in the midst of the rows, where no time-out of its own applies.
func aStalledServerIsGivenUp(c *consumer) {
	c.structure = sink.Structure{key(column("id", lake.Integer))}
	_, err := c.load(false, nil, row(lake.Put, "1"))
	c.must(err)
	c.must(c.session(func(s *source.Session) error {
		if source.Protocol(c.db.Kind) == source.MySQL {
			return s.Exec(c.Context(), "CREATE TRIGGER stall BEFORE INSERT ON "+s.Qualify(c.name)+" FOR EACH ROW SET @slept = sleep(600)")
		}
		return s.Exec(c.Context(), "CREATE FUNCTION "+s.Qualify("stall")+"() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(600); RETURN NEW; END'",
			"CREATE TRIGGER stall BEFORE INSERT ON "+s.Qualify(c.name)+" FOR EACH ROW EXECUTE FUNCTION "+s.Qualify("stall")+"()")
	}))
	c.patience = 500 * time.Millisecond
	if _, err := c.load(false, nil, row(lake.Put, "2")); !source.ErrTimeout.Is(err) {
		c.Fatalf("got %v", err)
	}
	c.patience = 0
	c.holds(1)
}
