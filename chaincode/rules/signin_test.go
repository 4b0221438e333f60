package rules_test

import (
	"testing"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/proto/fault"
	pb "github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func TestADistrictOnlyTightensSignIn(t *testing.T) {
	c, own := newChain(t), pb.NormsKey("district")
	save := func(key string, idle, length uint32) *pb.SaveNorms {
		command := c.policy(key)
		command.Norms.SignIn = []*pb.SignInLine{{Setting: rules.SignInIdleMinutes, Value: idle}, {Setting: rules.SignInPasswordLength, Value: length}}
		return command
	}
	for _, outside := range [][2]uint32{{31, 12}, {4, 12}, {20, 9}, {20, 33}} {
		if err := rules.CheckNorms(save(own, outside[0], outside[1]).Norms); err == nil || fault.From(err).Code != "policy.sign_in_value" {
			t.Errorf("%v: %v", outside, err)
		}
	}
	c.must(guardian, save(pb.CommonNormsKey, 20, 12))
	c.refuses(rules.ErrLoosens, farGuardian, save(own, 25, 12))
	c.refuses(rules.ErrLoosens, farGuardian, save(own, 20, 11))
	c.must(farGuardian, save(own, 15, 12))
	c.must(guardian, save(pb.CommonNormsKey, 20, 14))
	c.must(farGuardian, save(own, 10, 12))        // a line that the city has overtaken may stay
	c.must(reviewer, c.policy(pb.CommonNormsKey)) // a reviewer's word does not count
	idle, _ := rules.NormsOf("district", c.get).SignIn(rules.SignInIdleMinutes)
	if length, _ := rules.NormsOf("district", c.get).SignIn(rules.SignInPasswordLength); idle != 10 || length != 14 {
		t.Errorf("the district has %d minutes and %d characters", idle, length)
	}
}
