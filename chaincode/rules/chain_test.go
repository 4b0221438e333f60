package rules_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/proto/fault"
	pb "github.com/catalogchain/catalogchain/proto/ledgerpb"
)

var digest = "sha256:" + strings.Repeat("ab", 32)

// chain is a ledger's state in memory, with a city, a district and an audit node.
type chain struct {
	t      *testing.T
	state  map[string][]byte
	log    []rules.Write
	now    int64
	serial int
}

type person struct {
	node string
	*pb.Actor
}

func staff(node, role, agency string) person {
	return person{node, &pb.Actor{Account: node + "." + role + agency, Role: role, Agency: agency}}
}

var (
	founder, reviewer = staff("city", "worker", ""), staff("city", "reviewer", "")
	clerk, head       = staff("city", "cataloger", "310001"), staff("city", "approver", "310001")
	neighbour         = staff("city", "cataloger", "310002")
	// These two work for an agency of the district.
	farClerk, farHead = staff("district", "cataloger", "311001"), staff("district", "approver", "311001")
)

func emptyChain(t *testing.T) *chain {
	return &chain{t: t, state: map[string][]byte{}, now: 1_800_000_000_000}
}

func newChain(t *testing.T) *chain {
	c := emptyChain(t)
	for i, id := range []string{"city", "district", "audit"} {
		c.must(founder, &pb.Node{Id: id, Name: id, Kind: id, Prefix: fmt.Sprint(310 + i)})
	}
	c.must(reviewer, &pb.SaveAgency{Agency: &pb.Agency{Id: "310001", Name: "甲局"}})
	c.must(reviewer, &pb.SaveAgency{Agency: &pb.Agency{Id: "310002", Name: "乙局"}})
	c.must(staff("district", "reviewer", ""), &pb.SaveAgency{Agency: &pb.Agency{Id: "311001", Name: "丙局"}})
	c.must(reviewer, &pb.SaveCategory{Category: &pb.Category{Name: "法人"}})
	return c
}

func (c *chain) GetMultipleStates(keys ...string) ([][]byte, error) {
	values := make([][]byte, len(keys))
	for i, key := range keys {
		values[i] = c.state[key]
	}
	return values, nil
}

func (c *chain) get(key string) *pb.Record {
	record, _ := pb.Decode(c.state[key])
	return record
}

// command puts a message into the one field of a command that takes its type.
func (c *chain) command(who person, body proto.Message) *pb.Command {
	c.serial++
	command, ok := proto.Clone(body).(*pb.Command)
	if !ok {
		command = new(pb.Command)
		fields := command.ProtoReflect().Descriptor().Oneofs().Get(0).Fields()
		for i := range fields.Len() {
			if fields.Get(i).Message() == body.ProtoReflect().Descriptor() {
				proto.Merge(command.ProtoReflect().Mutable(fields.Get(i)).Message().Interface(), body)
			}
		}
	}
	command.Key, command.Actor = fmt.Sprint("k", c.serial), who.Actor
	return command
}

func (c *chain) apply(node string, commands ...*pb.Command) error {
	c.now++
	_, writes, err := rules.Apply(c, rules.Proposal{Founder: "city", Node: node, Time: c.now, Commands: commands})
	for _, write := range writes {
		c.state[write.Key] = write.Value
	}
	c.log = append(c.log, writes...)
	if refusals, ok := errors.AsType[rules.Refusals](err); ok {
		return rules.ParseRefusals("chaincode response 500, " + refusals.Error())[0].Fault
	}
	return err
}

func (c *chain) try(who person, body proto.Message) error {
	return c.apply(who.node, c.command(who, body))
}

func (c *chain) must(who person, body proto.Message) {
	c.t.Helper()
	if err := c.try(who, body); err != nil {
		c.t.Fatalf("%v: %v", body, err)
	}
}

func (c *chain) refuses(want *fault.Definition, who person, body proto.Message) {
	c.t.Helper()
	if err := c.try(who, body); !want.Is(err) {
		c.t.Fatalf("%s sending %v: got %v, want %s", who.Account, body, err, want.Code)
	}
}

func content(items ...string) *pb.Content {
	c := &pb.Content{
		Name: "法人登记", Abstract: "摘要", Category: "法人", Format: "database", Cycle: "daily", Sharing: rules.ShareFreely,
		SharingModes: []string{rules.DeliverFile}, Opening: rules.OpenNever, Grade: rules.GradeGeneral1, SecrecyAssessed: true, PrivacyAssessed: true,
	}
	for i, name := range items {
		c.Items = append(c.Items, &pb.Item{Name: name, Type: "string", Key: i == 0})
	}
	return c
}

const code = "310001003/000001"

func (c *chain) entry() *pb.Entry { return c.get(pb.EntryKey(code)).GetEntry() }

func (c *chain) save(content *pb.Content) *pb.SaveEntry {
	return &pb.SaveEntry{Code: code, Revision: c.get(pb.EntryKey(code)).GetRevision(), Agency: "310001", Level: rules.LevelData, Content: content}
}

func (c *chain) step(action string) *pb.StepEntry {
	return &pb.StepEntry{Code: code, Revision: c.get(pb.EntryKey(code)).GetRevision(), Action: action, Reason: digest}
}

func (c *chain) review(request, last string) {
	c.t.Helper()
	c.must(clerk, c.step(request))
	c.must(head, c.step(rules.Sign))
	c.must(reviewer, c.step(last))
}

func (c *chain) publish(content *pb.Content) {
	c.t.Helper()
	c.must(clerk, c.save(content))
	c.review(rules.Submit, rules.Publish)
}
