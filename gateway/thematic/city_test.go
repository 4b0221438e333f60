package thematic_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/thematic"
	"github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// city has a market agency with its firms, and a tax agency with its own payments and a grant on
// the firms of two districts, in which the owner's name is masked and the address is left out.
type city struct {
	*gatewaytest.Node
	t                        *testing.T
	market, tax, statistics  gatewaytest.Agency
	firms, payments, granted string
	tasks                    map[string]string
}

func newCity(t *testing.T) *city {
	t.Parallel()
	c := &city{Node: gatewaytest.Start(t), t: t, tasks: map[string]string{}}
	c.market, c.tax, c.statistics = c.Agency("市场监管局"), c.Agency("税务局"), c.Agency("统计局")
	low := rules.GradeGeneral1
	c.firms = c.Publish(c.market, gatewaytest.Content("企业",
		&ledgerpb.Item{Name: "编号", Type: "integer", Length: 9, Key: true, Grade: low}, &ledgerpb.Item{Name: "区", Required: true, Grade: low},
		&ledgerpb.Item{Name: "姓名", Grade: "general-3", Personal: rules.PersonalOrdinary}, &ledgerpb.Item{Name: "住所", Grade: low}))
	c.payments = c.Publish(c.tax, gatewaytest.Content("缴款",
		&ledgerpb.Item{Name: "流水", Key: true, Grade: low}, &ledgerpb.Item{Name: "编号", Type: "number", Length: 12, Scale: 2, Grade: low},
		&ledgerpb.Item{Name: "金额", Type: "number", Length: 30, Scale: 2, Grade: rules.GradeGeneral2}))
	c.upload(c.market, c.firms, "编号,区,姓名,住所\n001,徐汇,王小明,甲路\n2,徐汇,李四,乙路\n3,长宁,赵五,丙路\n4,崇明,钱六,丁路\n")
	c.upload(c.tax, c.payments, "流水,编号,金额\na,1,0.1\nb,1.0,0.2\nc,3,\"9,007,199,254,740,993.01\"\nd,4,5\ne,,7\n")
	c.granted = c.grant(c.tax, c.market, c.firms, []string{"编号", "区", "姓名"}, within("徐汇", "长宁"))
	return c
}

func within(districts ...string) *sharing.Terms {
	return &sharing.Terms{Filter: []view.Condition{{Item: "区", Op: "=", Values: districts}}}
}

func (c *city) upload(a gatewaytest.Agency, code, rows string) {
	c.t.Helper()
	if c.tasks[code] == "" {
		task, err := c.Collection.Start(c.t.Context(), a.Cataloger, collection.TaskRequest{Entry: code, Mode: rules.ModeMerge})
		c.Must(err)
		c.tasks[code] = task.ID
	}
	run, err := c.Collection.Upload(c.t.Context(), a.Cataloger, c.tasks[code], "rows.csv", strings.NewReader(rows), collection.Options{})
	c.Must(err)
	if run = c.finished(a, run); run.State != collection.Succeeded {
		c.t.Fatal(run.Report.Failure, run.Report.Problems)
	}
}

func (c *city) finished(a gatewaytest.Agency, run collection.Run) collection.Run {
	c.t.Helper()
	run, err := c.Collection.Wait(c.t.Context(), a.Cataloger, run.ID, time.Minute)
	c.Must(err)
	return run
}

func (c *city) grant(consumer, provider gatewaytest.Agency, code string, items []string, terms *sharing.Terms) string {
	c.t.Helper()
	grant, err := c.Sharing.Apply(c.t.Context(), consumer.Cataloger, sharing.Application{Entry: code, Items: items, Purpose: sharing.Purpose{Basis: "职责", Scenario: "分析"}})
	c.Must(err)
	c.step(consumer, grant.ID, sharing.Step{Action: rules.Sign})
	terms = cmp.Or(terms, new(sharing.Terms))
	terms.Onward = cmp.Or(terms.Onward, new(true))
	c.step(provider, grant.ID, sharing.Step{Action: rules.Approve, Terms: terms})
	return grant.ID
}

func (c *city) step(a gatewaytest.Agency, grant string, step sharing.Step) {
	c.t.Helper()
	step.Reason = "依规办理"
	_, err := c.Sharing.Step(c.t.Context(), a.Approver, grant, step)
	c.Must(err)
}

// joined reads the firms with their payments, if any.
func (c *city) joined(items ...thematic.Item) thematic.Draft {
	return thematic.Draft{Name: "主题", Abstract: "说明", SecrecyAssessed: true, PrivacyAssessed: true, Definition: thematic.Definition{
		Sources: []thematic.Source{{Entry: c.firms}, {Entry: c.payments, Join: thematic.Left, On: []thematic.Match{{Item: "编号", Equals: "A.编号"}}}},
		Items:   items,
	}}
}

func (c *city) byDistrict() thematic.Draft {
	return c.joined(thematic.Item{From: "区"}, thematic.Item{Name: "户数", From: "A.编号", Function: rules.CountDistinct},
		thematic.Item{Name: "税额", From: "金额", Function: rules.Sum})
}

// derive publishes a thematic entry, and waits for a batch.
func (c *city) derive(a gatewaytest.Agency, draft thematic.Draft) string {
	c.t.Helper()
	entry, err := c.Thematic.Save(c.t.Context(), a.Cataloger, draft)
	c.Must(err)
	c.Review(a, entry.Code, rules.Submit)
	c.await(entry.Code, thematic.Current)
	return entry.Code
}

func (c *city) await(code, data string) (entry thematic.Entry) {
	c.t.Helper()
	c.Eventually(code+" is "+data, func() bool {
		var err error
		entry, err = c.Thematic.Get(c.t.Context(), gatewaytest.Reviewer, code, thematic.Query{})
		c.Must(err)
		return entry.Data == data
	})
	return entry
}

// shared gives the rows that leave under a grant, sorted.
func (c *city) shared(grant string) (string, error) {
	permit, err := c.Sharing.Permit(c.t.Context(), sharing.Use{Grant: grant, Who: access.Node})
	if err != nil {
		return "", err
	}
	reader, err := c.Sharing.Read(c.t.Context(), permit, sharing.Reading{})
	c.Must(err)
	var lines []string
	for row, err := range reader.Rows(c.t.Context()) {
		c.Must(err)
		var texts []string
		for _, value := range row.Values {
			texts = append(texts, cmp.Or(value.Text, "-"))
		}
		lines = append(lines, strings.Join(texts, ","))
	}
	slices.Sort(lines)
	return strings.Join(lines, " "), nil
}

func (c *city) shares(grant, want string) {
	c.t.Helper()
	if got, err := c.shared(grant); got != want || err != nil {
		c.t.Fatalf("got %q, %v; want %q", got, err, want)
	}
}
