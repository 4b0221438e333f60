package sharing_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/network/embedded"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// stopped wants both a new request and a file prepared earlier to be refused.
func (c *city) stopped(grant, earlier string, want *fault.Definition) {
	c.t.Helper()
	_, err := c.Sharing.Request(c.t.Context(), c.consumer.Cataloger, grant, sharing.Order{})
	c.refused(err, want)
	_, err = c.fetch(c.consumer.Cataloger, earlier)
	c.refused(err, want)
}

// flip changes one byte in the middle of a file. Doing so again restores it.
func (c *city) flip(path string) {
	c.t.Helper()
	content, err := os.ReadFile(path)
	c.Must(err)
	c.Must(os.Chmod(path, 0o600))
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	c.Must(err)
	_, err = file.WriteAt([]byte{content[len(content)/2] ^ 1}, int64(len(content)/2))
	c.Must(err)
	c.Must(file.Close())
}

func (c *city) lakeFiles(folder string) (paths []string) {
	c.t.Helper()
	c.Must(filepath.WalkDir(filepath.Join(c.Dir, "lake", folder), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func TestWhatStopsData(t *testing.T) {
	for name, test := range map[string]struct {
		act  func(c *city, grant string)
		want *fault.Definition
	}{
		"revoked": {func(c *city, id string) {
			c.step(c.provider.Approver, id, sharing.Step{Action: rules.Revoke, Reason: "超范围使用"})
		}, rules.ErrNotActive},
		"given up":      {func(c *city, id string) { c.step(c.consumer.Cataloger, id, sharing.Step{Action: rules.Withdraw}) }, rules.ErrNotActive},
		"entry offline": {func(c *city, _ string) { c.Review(c.provider, c.code, rules.RequestOffline) }, rules.ErrNotLive},
		"item no longer shared": {func(c *city, _ string) {
			c.republish(func(next *ledgerpb.Content) { next.Items[1].Sharing = rules.ShareNever })
		}, rules.ErrNotShared},
		"consumer disabled": {func(c *city, _ string) {
			_, err := c.Agencies.Disable(c.t.Context(), gatewaytest.SysAdmin, c.consumer.ID)
			c.Must(err)
		}, rules.ErrDisabled},
		"block changed": {func(c *city, _ string) { c.flip(filepath.Join(c.Dir, "ledger", embedded.ChainFile)) }, ledger.ErrDamaged},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCity(t)
			c.collect(rules.ModeReplace, people)
			id := c.grant()
			earlier := c.prepare(id, "csv").ID
			c.download(earlier)
			test.act(c, id)
			c.stopped(id, earlier, test.want)
			same(t, []int{c.recorded()}, 1)
		})
	}
}

func TestNothingLeavesBeforeApprovalOrWithoutData(t *testing.T) {
	c := newCity(t)
	c.collect(rules.ModeReplace, people)
	for _, id := range []string{c.apply(), c.signed()} {
		_, err := c.Sharing.Request(t.Context(), c.consumer.Cataloger, id, sharing.Order{})
		c.refused(err, rules.ErrNotActive)
	}
	id := c.grant()
	_, err := c.Sharing.Request(t.Context(), c.consumer.Cataloger, id, sharing.Order{Format: "xls"})
	c.refused(err, fault.ErrChoice, "format")
	c.Review(c.provider, c.code, rules.RequestOffline)
	c.republish(func(next *ledgerpb.Content) {
		next.Items = append(next.Items, &ledgerpb.Item{Name: "住址", Type: "string"})
	})
	_, err = c.Sharing.Request(t.Context(), c.consumer.Cataloger, id, sharing.Order{})
	c.refused(err, sharing.ErrNoData)
}

func TestGrantExpires(t *testing.T) {
	c := newCity(t)
	c.collect(rules.ModeReplace, people)
	// The file must be ready within the term, however slow the machine is.
	for term := time.Second; ; term *= 2 {
		id, end := c.signed(), time.Now().Add(term)
		_, err := c.Sharing.Step(t.Context(), c.provider.Approver, id, sharing.Step{Action: rules.Approve, ExpiresAt: end.Format(time.RFC3339Nano)})
		var delivery sharing.Delivery
		if err == nil {
			delivery, err = c.Sharing.Request(t.Context(), c.consumer.Cataloger, id, sharing.Order{})
		}
		if err == nil {
			_, err = c.fetch(c.consumer.Cataloger, delivery.ID)
		}
		if err != nil && time.Now().After(end) {
			continue
		}
		c.Must(err)
		time.Sleep(time.Until(end))
		c.stopped(id, delivery.ID, rules.ErrNotActive)
		same(t, c.listed(c.consumer.Cataloger, sharing.Filter{State: rules.GrantExpired})[:1], id)
		return
	}
}

func TestAChangedLakeByteRefusesTheDownload(t *testing.T) {
	c := newCity(t)
	c.collect(rules.ModeReplace, people)
	c.collect(rules.ModeAppend, "编号,姓名,年龄,病史\n009,王五,80,无\n")
	id := c.grant("编号")
	earlier := c.prepare(id, "csv").ID
	damaged := func(delivery, path string) {
		t.Helper()
		_, err := c.fetch(c.consumer.Cataloger, delivery)
		if c.refused(err, lake.ErrDamaged); !strings.Contains(err.Error(), filepath.Base(path)) {
			t.Fatalf("%v does not name %s", err, path)
		}
	}
	sources := c.lakeFiles("batches")
	if len(sources) < 4 {
		t.Fatalf("two batches left only %v", sources)
	}
	for _, path := range sources {
		c.flip(path)
		damaged(earlier, path)
		damaged(c.prepare(id, "csv").ID, path)
		c.flip(path)
	}
	same(t, []int{c.recorded(), len(c.lakeFiles("blobs"))}, 1, 1)
	c.download(earlier)
	sealed := c.lakeFiles("blobs")[0]
	c.flip(sealed)
	damaged(earlier, sealed)
}

func TestFilesAreKeptForAWhile(t *testing.T) {
	c := newCity(t)
	c.collect(rules.ModeReplace, people)
	id := c.grant()
	var all []string
	for range sharing.MaxKept + 1 {
		all = append(all, c.prepare(id, "csv").ID)
	}
	kept := func(want int) {
		t.Helper()
		c.Eventually("files to be removed", func() bool {
			files, _ := os.ReadDir(filepath.Join(c.Dir, "lake", "blobs", "deliveries"))
			return len(files) == want
		})
	}
	kept(sharing.MaxKept)
	c.Eventually("the oldest to be displaced", func() bool { return c.await(all[0]).State == sharing.Expired })
	_, err := c.DB.ExecContext(t.Context(), "UPDATE delivery_requests SET expires_at = 1 WHERE id = $1", all[1])
	c.Must(err)
	for _, delivery := range all[:2] {
		_, err = c.fetch(c.consumer.Cataloger, delivery)
		c.refused(err, sharing.ErrExpired)
	}
	c.Restart()
	kept(sharing.MaxKept - 1)
	c.download(all[2])
	c.step(gatewaytest.Reviewer, id, sharing.Step{Action: rules.Revoke, Reason: "检查不合格"})
	c.Restart()
	kept(0)
	same(t, []int{c.recorded()}, len(all))
}

type repeatedJob struct {
	ID string `json:"id"`
}

func (repeatedJob) Kind() string { return "delivery.prepare" }

// A crash just after the ledger's commit leaves the request as this test puts it.
func TestARepeatedJobKeepsTheRecordedFile(t *testing.T) {
	c := newCity(t)
	c.collect(rules.ModeReplace, people)
	delivery := c.prepare(c.grant(), "xlsx")
	c.collect(rules.ModeAppend, "编号,姓名,年龄,病史\n009,王五,80,无\n")
	_, err := c.DB.ExecContext(t.Context(), "UPDATE delivery_requests SET state = $1", sharing.Preparing)
	c.Must(err)
	c.Must(c.Jobs.Enqueue(t.Context(), repeatedJob{delivery.ID}))
	same(t, []string{c.await(delivery.ID).State, lake.Digest(c.download(delivery.ID))}, sharing.Ready, delivery.File)
	same(t, []int{c.recorded()}, 1)
}
