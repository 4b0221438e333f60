package push_test

import (
	"bytes"
	"database/sql"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/broker"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/erasure"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/gateway/push"
	"github.com/catalogchain/catalogchain/gateway/rotation"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func TestQueuedPushesComeThroughAnErasureAndARotation(t *testing.T) {
	t.Parallel()
	p, ctx, officer := newProvider(t, broker.Config{}), t.Context(), access.Principal{Account: "secadmin", Role: access.SecAdmin}
	p.hold(true)
	for _, key := range []string{"erased", "kept"} {
		_, err := p.push(key, "v")
		p.Must(err)
	}
	e, err := p.Erasures.Request(ctx, p.agency.Cataloger, erasure.Request{Entry: p.code, Item: "k", Values: []string{"erased"}, Ground: "request", Reason: "申请书"})
	p.Must(err)
	_, err = p.Erasures.Step(ctx, p.agency.Approver, e.ID, erasure.Step{Action: rules.ErasureApprove})
	p.Must(err)
	_, err = p.Rotation.Rotate(ctx, officer, rotation.Rotation{})
	p.Must(err)
	_, err = p.Rotation.Destroy(ctx, officer, struct{}{})
	p.Must(err)
	await := func(erasureState, ringState string, held bool) {
		t.Helper()
		harness.Eventually(t, "the erasure to be "+erasureState+", and the ring "+ringState, func() bool {
			e, err := p.Erasures.Get(ctx, p.agency.Approver, e.ID)
			p.Must(err)
			ring, err := p.Rotation.Status(ctx, officer, struct{}{})
			p.Must(err)
			return e.State == erasureState && ring.State == ringState && (!held || e.Problem != nil && ring.Problem != nil)
		})
	}
	await(rules.ErasureApproved, rotation.Destroying, true)

	// A new structure ends the task, so its pushes will never be collected.
	p.Review(p.agency, p.code, rules.RequestOffline)
	entry, err := p.Index.Get(ledgerpb.EntryKey(p.code))
	p.Must(err)
	_, err = p.Catalog.Save(ctx, p.agency.Cataloger, catalog.Draft{
		Code: p.code, Revision: entry.Revision, Content: gatewaytest.Content("名录", &ledgerpb.Item{Name: "k", Key: true}),
	})
	p.Must(err)
	p.Review(p.agency, p.code, rules.Submit)
	await(rules.ErasureDone, rotation.Settled, false)

	p.Restart()
	p.want("kept", push.Stranded)
	var left strings.Builder
	if p.Must(p.Pushes.Stranded(ctx, p.agency.Cataloger, p.task, &left)); strings.Count(left.String(), "\n") != 1 || !strings.Contains(left.String(), "kept") {
		t.Errorf("the stranded rows are %q", left.String())
	}
}

func TestAPushThatARotationOvertakesNeedsNoEarlierKey(t *testing.T) {
	t.Parallel()
	p, ctx := newProvider(t, broker.Config{}), t.Context()
	_, err := p.push("first", "v")
	p.Must(err)
	p.want("first", push.Collected)
	p.hold(true)
	messages, err := p.Broker.Intake.Topic(ctx, "push-"+p.task)
	p.Must(err)
	before, err := messages.Last(ctx)
	p.Must(err)

	// The write lock keeps the push between the broker and the database.
	pushed := make(chan error, 1)
	p.Must(store.Tx(ctx, p.DB, func(*sql.Tx) error {
		go func() {
			_, err := p.push("slow", "v")
			pushed <- err
		}()
		harness.Eventually(t, "the broker to have the push", func() bool {
			last, _ := messages.Last(ctx)
			return last != nil && !bytes.Equal(last, before)
		})
		return p.Keys.Rotate(keys.AES, keys.SHA256)
	}))
	p.Must(<-pushed)
	last, err := messages.Last(ctx)
	p.Must(err)
	if fresh, err := p.Keys.Rewrap(last); fresh != nil || err != nil {
		t.Fatalf("the push is under the earlier key: %v", err)
	}
	p.hold(false)
	p.want("slow", push.Collected)
}
