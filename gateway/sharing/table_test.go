package sharing_test

import (
	"context"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"filippo.io/age"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/apps"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/destinations"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/databases"
)

// tableCity has a consumer with a database, and a grant that delivers to a table there.
type tableCity struct {
	*city
	db            *databases.Server
	id, server    string
	order         sharing.Order
	subscription  string
	lastDelivered string
}

func TestTableDeliveries(t *testing.T) {
	t.Parallel()
	db := databases.PostgreSQL(t)
	for name, test := range map[string]func(*tableCity){
		"revoked": revocationCutsARunningDelivery, "retried": aFailedDeliveryIsRecordedOnce, "sealed": aSealedKeyIsReplacedAndFollowsRotation,
		"unkeyed": rowsWithoutAKeyGrowOrAreSentAgain, "elsewhere": dataGoesOnlyWhereItMay, "roles": aSubscriptionStopsWithItsRole,
		"mended": rowsSetAsideArriveOnceTheyAreMended,
	} {
		t.Run(name, func(t *testing.T) {
			c := &tableCity{city: newCity(t), db: db, order: sharing.Order{Destination: "业务库", Table: name}}
			db.Exec(t, "CREATE SCHEMA "+name)
			_, err := c.Sources.Allow(t.Context(), gatewaytest.SysAdmin, source.Rule{Network: db.Host, Port: db.Port})
			c.Must(err)
			server, err := c.Sources.Create(t.Context(), c.consumer.Cataloger, "", c.settings(name), source.Credentials{User: db.User, Password: db.Password})
			c.Must(err)
			c.server = server.ID
			_, err = c.Destinations.Register(t.Context(), c.consumer.Cataloger, destinations.Registration{Name: "业务库", Server: server.ID})
			c.Must(err)
			test(c)
		})
	}
}

func (c *tableCity) settings(schema string) source.Settings {
	return source.Settings{Name: "库", Kind: c.db.Kind, Host: c.db.Host, Port: c.db.Port, Database: c.db.Database, Schema: schema, CA: c.db.CA}
}

func (c *tableCity) table() string { return c.order.Table + "." + c.order.Table }

// granted publishes the entry for tables, collects the people and approves an application on some terms.
func (c *tableCity) granted(change func(*ledgerpb.Content), terms sharing.Terms) {
	c.t.Helper()
	shared := content()
	shared.Name, shared.SharingModes = "库表名单", []string{rules.DeliverTable}
	change(shared)
	c.code = c.Publish(c.provider, shared)
	c.collect(rules.ModeReplace, people)
	c.id = c.step(c.provider.Approver, c.signed(), sharing.Step{Action: rules.Approve, Terms: &terms}).ID
}

func asItIs(*ledgerpb.Content) {}

func (c *tableCity) subscribe() {
	c.t.Helper()
	sub, err := c.Sharing.Subscribe(c.t.Context(), c.consumer.Cataloger, c.id, c.order)
	c.Must(err)
	c.subscription = sub.ID
}

func (c *tableCity) until(what string, holds func(sharing.Subscription) bool) (sub sharing.Subscription) {
	c.t.Helper()
	c.Eventually(what, func() bool {
		var err error
		sub, err = c.Sharing.Subscription(c.t.Context(), c.consumer.Cataloger, c.subscription)
		c.Must(err)
		return holds(sub)
	})
	return sub
}

// next waits for a further delivery, which must leave the table with some names and as the ledger has it.
func (c *tableCity) next(names string) sharing.Delivery {
	c.t.Helper()
	c.lastDelivered = c.until("a delivery", func(sub sharing.Subscription) bool { return sub.Delivered != c.lastDelivered }).Delivered
	checked, err := c.Sharing.CheckTable(c.t.Context(), c.consumer.Cataloger, c.lastDelivered, false)
	c.Must(err)
	same(c.t, []string{checked.ID, c.names()}, c.lastDelivered, names)
	return checked.Delivery
}

func (c *tableCity) names() (names string) {
	c.t.Helper()
	c.Must(c.db.DB.QueryRowContext(c.t.Context(), `SELECT coalesce(string_agg(姓名, ' ' ORDER BY 姓名), '') FROM `+c.table()).Scan(&names))
	return names
}

const another = "编号,姓名,年龄,病史\n009,王五,80,无\n"

func rowsSetAsideArriveOnceTheyAreMended(c *tableCity) {
	c.granted(asItIs, sharing.Terms{})
	c.subscribe()
	c.next("张三 李四")
	ctx, clerk := c.t.Context(), c.provider.Cataloger
	task, err := c.Collection.Start(ctx, clerk, collection.TaskRequest{Entry: c.code, Mode: rules.ModeMerge})
	c.Must(err)
	upload := func(rows string) {
		run, err := c.Collection.Upload(ctx, clerk, task.ID, "rows.csv", strings.NewReader(rows), collection.Options{SetAside: true})
		c.Must(err)
		_, err = c.Collection.Wait(ctx, clerk, run.ID, time.Minute)
		c.Must(err)
	}
	upload(another + "010,赵六,不详,无\n")
	if d := c.next("张三 李四 王五"); d.Rows != 1 || d.SetAside != 1 {
		c.t.Errorf("with a row set aside: %+v", d)
	}
	upload("编号,姓名,年龄,病史\n010,赵六,60,无\n")
	if d := c.next("张三 李四 王五 赵六"); d.Rows != 1 {
		c.t.Errorf("after it was mended: %+v", d)
	}
}

func revocationCutsARunningDelivery(c *tableCity) {
	c.granted(asItIs, sharing.Terms{})
	c.subscribe()
	c.next("张三 李四")
	// The consumer's lock lets the delivery begin, and keeps it from its end.
	held, err := c.db.DB.BeginTx(c.t.Context(), nil)
	c.Must(err)
	_, err = held.ExecContext(c.t.Context(), "LOCK TABLE "+c.table()+" IN SHARE MODE")
	c.Must(err)
	c.collect(rules.ModeMerge, another)
	c.Eventually("the delivery to be recorded", func() bool { return c.recorded() == 2 })
	c.step(c.provider.Approver, c.id, sharing.Step{Action: rules.Revoke, Reason: "超范围使用"})
	c.refused(c.until("the cut", func(sub sharing.Subscription) bool { return sub.Problem != nil && sub.State == sharing.Ended }).Problem, rules.ErrNotActive)
	c.Must(held.Rollback())
	same(c.t, []string{c.names()}, "张三 李四")
}

func aSubscriptionStopsWithItsRole(c *tableCity) {
	c.granted(asItIs, sharing.Terms{})
	c.subscribe()
	c.next("张三 李四")
	c.step(c.provider.Approver, c.id, sharing.Step{Action: rules.Restrict, Reason: "仅限负责人", Terms: &sharing.Terms{Roles: []string{"approver"}}})
	c.collect(rules.ModeMerge, another)
	c.until("the stop", func(sub sharing.Subscription) bool { return sub.Problem != nil && sharing.ErrUserRole.Is(sub.Problem) })
	same(c.t, []string{c.names()}, "张三 李四")
	_, err := c.Sharing.Control(c.t.Context(), c.consumer.Approver, c.subscription, sharing.Control{Action: "resume"})
	c.Must(err)
	c.Eventually("the approver's delivery", func() bool { return strings.Contains(c.names(), "王五") })
}

func aFailedDeliveryIsRecordedOnce(c *tableCity) {
	c.granted(asItIs, sharing.Terms{})
	c.subscribe()
	c.next("张三 李四")
	c.db.Exec(c.t, "ALTER TABLE "+c.table()+" ADD CONSTRAINT young CHECK (年龄 < 75)")
	c.collect(rules.ModeMerge, another+"007,张叁,71,无\n")
	problem := c.until("the failure", func(sub sharing.Subscription) bool { return sub.Problem != nil }).Problem
	if c.refused(problem, source.ErrServer); strings.Contains(problem.Error(), "王五") || c.names() != "张三 李四" {
		c.t.Fatalf("%v left %s", problem, c.names())
	}
	c.db.Exec(c.t, "ALTER TABLE "+c.table()+" DROP CONSTRAINT young")
	c.Restart()
	_, err := c.Sharing.Control(c.t.Context(), c.consumer.Approver, c.subscription, sharing.Control{Action: "resume"})
	c.Must(err)
	same(c.t, []bool{c.next("张叁 李四 王五").Changes, c.recorded() == 2}, true, true)

	c.db.Exec(c.t, "TRUNCATE "+c.table())
	c.collect(rules.ModeMerge, another)
	same(c.t, []bool{c.next("张叁 李四 王五").Changes}, false)
}

func aSealedKeyIsReplacedAndFollowsRotation(c *tableCity) {
	lodge := func() string {
		identity, err := age.GenerateX25519Identity()
		c.Must(err)
		key, err := c.Apps.Lodge(c.t.Context(), c.consumer.Approver, apps.KeyRequest{Recipient: identity.Recipient().String()})
		c.Must(err)
		return key.ID
	}
	c.granted(func(shared *ledgerpb.Content) {
		for _, item := range shared.Items {
			item.Grade = rules.GradeGeneral1
		}
		shared.Grade, shared.Items[0].Grade = rules.GradeGeneral4, rules.GradeGeneral4
	}, sharing.Terms{Masks: map[string]string{"编号": rules.Unmasked}})
	first := lodge()
	c.subscribe()
	same(c.t, []string{c.next("张三 李四").Key}, first)
	c.collect(rules.ModeReplace, another+"007,张叁,70,无\n")
	changed := c.next("张叁 王五")
	same(c.t, []uint64{changed.Rows, changed.Deleted}, 3, 1)
	var clear int
	c.Must(c.db.DB.QueryRowContext(c.t.Context(), "SELECT count(*) FROM "+c.table()+" WHERE 编号 NOT LIKE 'cc1:%' OR length(_key) <> 32").Scan(&clear))
	second := lodge()
	c.collect(rules.ModeMerge, another)
	again := c.next("张叁 王五")
	same(c.t, []any{clear, again.Key, again.Changes}, 0, any(second), false)
}

func rowsWithoutAKeyGrowOrAreSentAgain(c *tableCity) {
	c.granted(func(shared *ledgerpb.Content) { shared.Items[0].Key = false }, sharing.Terms{})
	c.subscribe()
	c.next("张三 李四")
	c.collect(rules.ModeAppend, another+"009,王五,80,无\n")
	same(c.t, []uint64{c.next("张三 李四 王五 王五").Rows}, 2)
	c.collect(rules.ModeReplace, another)
	same(c.t, []bool{c.next("王五").Changes}, false)
}

func dataGoesOnlyWhereItMay(c *tableCity) {
	c.granted(asItIs, sharing.Terms{Addresses: []string{"192.0.2.7"}})
	office := access.WithAddress(c.t.Context(), netip.MustParseAddr("192.0.2.7"))
	failure := func(ctx context.Context) error {
		delivery, err := c.Sharing.Request(ctx, c.consumer.Cataloger, c.id, c.order)
		c.Must(err)
		return c.await(delivery.ID).Problem
	}
	c.refused(failure(office), sharing.ErrAddress) // the office is on the grant's list, but the database is not

	c.id = c.grant()
	_, err := c.Sources.Update(office, c.consumer.Cataloger, c.server, c.settings("public"), source.Credentials{})
	c.Must(err)
	c.refused(failure(office), destinations.ErrMoved)
	hosts, err := c.Sources.AllowedHosts(office, gatewaytest.SysAdmin, page.Request{})
	c.Must(err)
	c.Must(c.Sources.Disallow(office, gatewaytest.SysAdmin, hosts.Items[0].ID))
	c.refused(failure(office), source.ErrNotAllowed)
	same(c.t, []int{c.recorded()}, 0)
}

// slowClient reads so slowly that the download would outlast the test, and acts after its first bytes.
type slowClient struct {
	act func()
	got int
}

func (s *slowClient) Write(p []byte) (int, error) {
	if s.got += len(p); s.got == len(p) {
		s.act()
	}
	time.Sleep(500 * time.Millisecond)
	return len(p), nil
}

func TestSuspensionCutsADownload(t *testing.T) {
	c := newCity(t)
	var rows strings.Builder
	for i := range 100 {
		fmt.Fprintf(&rows, "1%03d,%s,1,无\n", i, strings.Repeat("长", 10_000))
	}
	c.collect(rules.ModeReplace, people+rows.String())
	id := c.grant()
	file, err := c.Sharing.Open(t.Context(), c.consumer.Cataloger, c.prepare(id, "csv").ID)
	c.Must(err)
	client := &slowClient{act: func() {
		c.step(c.provider.Approver, id, sharing.Step{Action: rules.Suspend, Reason: "超范围使用", RectifyBy: time.Now().AddDate(0, 0, 7).Format(time.DateOnly)})
	}}
	if c.refused(file.Write(client), rules.ErrNotActive); int64(client.got) > file.Size/2 {
		t.Errorf("%d of %d bytes left", client.got, file.Size)
	}
}
