package audit_test

import (
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// city has one entry that was published, collected, shared with the consumer and then edited again.
type city struct {
	*gatewaytest.Node
	t                         *testing.T
	provider, consumer, other gatewaytest.Agency
	code                      string
}

func newCity(t *testing.T) *city {
	c := &city{Node: gatewaytest.Start(t), t: t}
	c.provider, c.consumer, c.other = c.Agency("民政局"), c.Agency("卫健委"), c.Agency("教育局")
	c.code = c.Publish(c.provider, gatewaytest.Content("养老机构", &ledgerpb.Item{Name: "名称"}))
	c.collect()
	c.share()
	entry, err := c.Catalog.Find(c.provider.Cataloger, c.code)
	c.Must(err)
	_, err = c.Catalog.Save(t.Context(), c.provider.Cataloger, catalog.Draft{
		Code: c.code, Revision: entry.Revision, Content: gatewaytest.Content("养老机构名录", &ledgerpb.Item{Name: "名称"}),
	})
	c.Must(err)
	return c
}

func (c *city) do(who access.Principal, command *ledgerpb.Command) {
	c.t.Helper()
	_, err := c.Ledger.Do(c.t.Context(), who, nil, func() (*ledgerpb.Command, error) { return command, nil })
	c.Must(err)
}

func (c *city) collect() {
	ctx := c.t.Context()
	c.do(c.provider.Cataloger, &ledgerpb.Command{Body: &ledgerpb.Command_StartTask{
		StartTask: &ledgerpb.Task{Id: "310-1", Entry: c.code, Source: rules.Sources[0].Value, Mode: rules.ModeReplace},
	}})
	w, err := c.Lake.Create(ctx, lake.Spec{ID: "310-1/1", Entry: c.code, Mode: lake.Replace, Columns: lake.Columns{{Name: "名称", Type: lake.Text}}})
	c.Must(err)
	defer w.Close()
	c.Must(w.Write(ctx, lake.Row{Values: lake.Texts("第一福利院")}))
	batch, err := w.Commit(ctx)
	c.Must(err)
	record := batch.Record()
	record.Task, record.Number, record.Version = "310-1", 1, 1
	c.do(access.Node, &ledgerpb.Command{Body: &ledgerpb.Command_RecordBatch{RecordBatch: record}})
}

func (c *city) share() {
	c.do(c.consumer.Cataloger, &ledgerpb.Command{Body: &ledgerpb.Command_Apply{Apply: &ledgerpb.Grant{
		Id: "310-1", Entry: c.code, Items: []string{"名称"}, Mode: rules.DeliverFile,
		ExpiresAt: time.Now().AddDate(1, 0, 0).UnixMilli(), Application: lake.Digest(nil),
	}}})
	for i, who := range []access.Principal{c.consumer.Approver, c.provider.Approver} {
		c.do(who, &ledgerpb.Command{Body: &ledgerpb.Command_StepGrant{
			StepGrant: &ledgerpb.StepGrant{Id: "310-1", Revision: uint64(i + 1), Action: []string{rules.Sign, rules.Approve}[i]},
		}})
	}
	blob, err := c.Lake.CreateBlob(c.t.Context(), sharing.BlobName("310-1"))
	c.Must(err)
	_, err = blob.Write([]byte("名称\n第一福利院\n"))
	c.Must(err)
	digest, _, err := blob.Commit()
	c.Must(err)
	c.do(c.consumer.Cataloger, &ledgerpb.Command{Body: &ledgerpb.Command_RecordDelivery{RecordDelivery: &ledgerpb.Delivery{
		Id: "310-1", Grant: "310-1", GrantRevision: 3, FirstBatch: 1, LastBatch: 1, Rows: 1, Format: "csv", RowRoot: digest, File: digest,
	}}})
}
