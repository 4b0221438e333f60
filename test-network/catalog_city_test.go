package testnetwork

import (
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// catalogCity is two agencies and a reviewer on a node that other subtests share.
type catalogCity struct {
	t            *testing.T
	node         *harness.Node
	owner, other harness.Agency
	reviewer     *harness.User
}

// in returns the city for a subtest.
func (c catalogCity) in(t *testing.T) catalogCity {
	c.t, c.reviewer = t, c.reviewer.In(t)
	for _, agency := range []*harness.Agency{&c.owner, &c.other} {
		agency.Cataloger, agency.Approver = agency.Cataloger.In(t), agency.Approver.In(t)
	}
	return c
}

// ownedBy returns the city with a new agency as the owner, for a subtest that counts all it has.
func (c catalogCity) ownedBy(name string) catalogCity {
	c.owner = c.node.Agency(name)
	return c.in(c.t)
}

func (c catalogCity) auditor() *harness.User { return c.node.As(access.Auditor, "").In(c.t) }

// completeData is content that can be published. Its first item is the key.
func completeData(name string, items ...string) harness.Fields {
	list := make([]harness.Fields, len(items))
	for i, item := range items {
		list[i] = harness.Fields{"name": item, "type": "string", "key": i == 0, "grade": "general-1"}
	}
	return harness.Fields{
		"name": name, "abstract": "本部门履职中产生的数据", "category": "基础信息资源/法人", "format": "database", "cycle": "daily",
		"sharing": "unconditional", "sharing_modes": []string{"file"}, "opening": "none", "grade": "general-1",
		"secrecy_assessed": true, "privacy_assessed": true, "items": list,
	}
}

func withField(content harness.Fields, name string, value any) harness.Fields {
	content[name] = value
	return content
}

func (c catalogCity) create(level string, content harness.Fields) string {
	c.t.Helper()
	return c.owner.Cataloger.Call("POST /entries", harness.Fields{"level": level, "content": content}).Want(c.t, "state=draft").Text("code")
}

func (c catalogCity) edit(code string, content harness.Fields) harness.JSON {
	c.t.Helper()
	revision := c.owner.Cataloger.Get(harness.EntryPath(code)).Int("revision")
	return c.owner.Cataloger.Call("PUT "+harness.EntryPath(code), harness.Fields{"revision": revision, "content": content})
}

// review makes a request and has it signed and granted.
func (c catalogCity) review(code, request, last string) harness.JSON {
	c.t.Helper()
	c.owner.Cataloger.Call("POST "+harness.EntryPath(code)+"/"+request, harness.Fields{"reason": "业务调整"})
	c.owner.Approver.Call("POST "+harness.EntryPath(code)+"/sign", nil)
	return c.reviewer.Call("POST "+harness.EntryPath(code)+"/"+last, nil)
}

func (c catalogCity) publish(level string, content harness.Fields) string {
	c.t.Helper()
	code := c.create(level, content)
	c.review(code, "submit", "publish").Want(c.t, "state=published")
	return code
}

// share collects a file into an entry and grants it to the other agency.
func (c catalogCity) share(code, csv string) (task, grant string) {
	c.t.Helper()
	task = c.owner.Cataloger.Call("POST /tasks", harness.Fields{"entry": code, "mode": "replace"}).Text("id")
	run := c.owner.Cataloger.Call("POST /tasks/"+task+"/uploads?filename=rows.csv", client.File(harness.File(c.t, "rows.csv", csv)))
	c.owner.Cataloger.Get("/runs/"+run.Text("id")+"?wait=60").Want(c.t, "state=succeeded")
	grant = c.other.Cataloger.Call("POST /grants", harness.Fields{"entry": code, "basis": "三定方案", "scenario": "资格核验"}).Text("id")
	c.other.Approver.Call("POST /grants/"+grant+"/steps", harness.Fields{"action": "sign"})
	c.owner.Approver.Call("POST /grants/"+grant+"/steps", harness.Fields{"action": "approve"})
	return task, grant
}
