package sharing_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/watermark"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

const people = "编号,姓名,年龄,病史\n007,张三,70,无\n008,李四,,高血压\n"

// city is a provider with one published entry, and an agency that wants its data.
type city struct {
	*gatewaytest.Node
	t                  *testing.T
	provider, consumer gatewaytest.Agency
	code               string
}

func content() *ledgerpb.Content {
	return gatewaytest.Content("老年人/补贴名单", &ledgerpb.Item{Name: "编号", Key: true}, &ledgerpb.Item{Name: "姓名"},
		&ledgerpb.Item{Name: "年龄", Type: "integer"}, &ledgerpb.Item{Name: "病史", Sharing: rules.ShareNever})
}

func newCity(t *testing.T) *city {
	t.Helper()
	t.Parallel()
	c := &city{Node: gatewaytest.Start(t), t: t}
	c.provider, c.consumer = c.Agency("民政局"), c.Agency("医保局")
	c.code = c.Publish(c.provider, content())
	return c
}

func (c *city) collect(mode, file string) collection.Run {
	c.t.Helper()
	ctx, who := c.t.Context(), c.provider.Cataloger
	task, err := c.Collection.Start(ctx, who, collection.TaskRequest{Entry: c.code, Mode: mode})
	c.Must(err)
	run, err := c.Collection.Upload(ctx, who, task.ID, "rows.csv", strings.NewReader(file), collection.Options{})
	c.Must(err)
	run, err = c.Collection.Wait(ctx, who, run.ID, collection.MaxWait)
	c.Must(err)
	if run.State != collection.Succeeded {
		c.t.Fatalf("collecting: %v %v", run.Report.Failure, run.Report.Problems)
	}
	_, err = c.Collection.Close(ctx, who, task.ID)
	c.Must(err)
	return run
}

func (c *city) republish(change func(*ledgerpb.Content)) {
	c.t.Helper()
	entry, err := c.Catalog.Get(c.t.Context(), c.provider.Cataloger, c.code)
	c.Must(err)
	next := content()
	change(next)
	_, err = c.Catalog.Save(c.t.Context(), c.provider.Cataloger, catalog.Draft{Code: c.code, Revision: entry.Revision, Content: next})
	c.Must(err)
	c.Review(c.provider, c.code, rules.Submit)
}

func (c *city) application() sharing.Application {
	return sharing.Application{Entry: c.code, Purpose: sharing.Purpose{Basis: "社会保险法", Scenario: "核对参保资格"}}
}

func (c *city) apply() string {
	c.t.Helper()
	grant, err := c.Sharing.Apply(c.t.Context(), c.consumer.Cataloger, c.application())
	c.Must(err)
	return grant.ID
}

func (c *city) step(who access.Principal, id string, step sharing.Step) sharing.Grant {
	c.t.Helper()
	grant, err := c.Sharing.Step(c.t.Context(), who, id, step)
	c.Must(err)
	return grant
}

func (c *city) signed() string {
	c.t.Helper()
	return c.step(c.consumer.Approver, c.apply(), sharing.Step{Action: rules.Sign}).ID
}

// grant returns an active grant of some items, or of all.
func (c *city) grant(items ...string) string {
	c.t.Helper()
	return c.step(c.provider.Approver, c.signed(), sharing.Step{Action: rules.Approve, Items: items}).ID
}

func (c *city) await(id string) sharing.Delivery {
	c.t.Helper()
	delivery, err := c.Sharing.Await(c.t.Context(), c.consumer.Cataloger, id, 2*time.Minute)
	c.Must(err)
	return delivery
}

func (c *city) prepare(grant, format string) sharing.Delivery {
	c.t.Helper()
	delivery, err := c.Sharing.Request(c.t.Context(), c.consumer.Cataloger, grant, sharing.Order{Format: format})
	c.Must(err)
	return c.await(delivery.ID)
}

// fetch also checks that a refusal comes before the first byte.
func (c *city) fetch(who access.Principal, delivery string) ([]byte, error) {
	c.t.Helper()
	var got bytes.Buffer
	file, err := c.Sharing.Open(c.t.Context(), who, delivery)
	if err == nil {
		err = file.Write(&got)
	}
	if err != nil && got.Len() > 0 || err == nil && int64(got.Len()) != file.Size {
		c.t.Fatalf("%d of %d bytes left, with the error %v", got.Len(), file.Size, err)
	}
	return got.Bytes(), err
}

func (c *city) download(delivery string) []byte {
	c.t.Helper()
	file, err := c.fetch(c.consumer.Cataloger, delivery)
	c.Must(err)
	return file
}

func (c *city) mark(grant string) string {
	return string(watermark.New(c.Keys.Derive("view "+grant), grant))
}

// marked gives the CSV file that a grant delivers for some lines.
func (c *city) marked(grant, header string, rows ...string) string {
	text := "\uFEFF" + header + ",_watermark\r\n"
	for _, row := range rows {
		text += row + "," + c.mark(grant) + "\r\n"
	}
	return text
}

func (c *city) recorded() int {
	c.t.Helper()
	all, err := c.Sharing.Deliveries(c.t.Context(), gatewaytest.Auditor, sharing.DeliveryFilter{})
	c.Must(err)
	return all.Total
}

// refused wants a fault, at each of the fields if any are given.
func (c *city) refused(err error, want *fault.Definition, fields ...string) {
	c.t.Helper()
	if !want.Is(err) {
		c.t.Fatalf("got %v, want %s", err, want.Code)
	}
	for _, field := range fields {
		if !slices.ContainsFunc(fault.From(err).Problems(), func(e *fault.Error) bool { return e.Field == field }) {
			c.t.Fatalf("%v does not name %s", err, field)
		}
	}
}

func same[T comparable](t *testing.T, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}
