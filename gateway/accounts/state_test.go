package accounts

import (
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/proto/fault"
)

func TestListOfOneState(t *testing.T) {
	f := newFixture(t)
	must(f.Create(f.ctx, f.admin, Profile{Username: "new", Name: "新人", Role: access.Reviewer}))
	for _, username := range []string{"waiting", "forgetful", "gone"} {
		f.member(username, access.Reviewer, "")
	}
	for range maxFailures {
		_ = f.signIn("forgetful", "wrong") // which locks it
	}
	must(f.db.ExecContext(f.ctx, "UPDATE accounts SET pending = '1234' WHERE username IN ('new', 'waiting', 'gone')"))
	must(f.Disable(f.ctx, f.admin, "gone"))
	for state, want := range map[State]string{Invited: "new", Pending: "waiting", Active: "admin", Locked: "forgetful", Disabled: "gone"} {
		got := must(f.List(f.ctx, f.admin, Filter{State: state}))
		if got.Total != 1 || got.Items[0].Username != want || got.Items[0].State != state {
			t.Errorf("%s: %+v", state, got)
		}
	}
	f.clock = f.clock.Add(2 * lockTime)
	if got := must(f.List(f.ctx, f.admin, Filter{State: Active, Role: access.Reviewer})); got.Total != 1 || got.Items[0].Username != "forgetful" {
		t.Errorf("after the lock has passed: %+v", got)
	}
	f.want(fault.ErrChoice, errorOf(f.List(f.ctx, f.admin, Filter{State: "asleep"})))
}
