package accounts

import (
	"context"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/store"
)

// Census counts a node's accounts.
type Census struct {
	Total  int
	Roles  map[access.Role]int
	States map[State]int
}

// Census sums up what List would give.
func (s *Service) Census(ctx context.Context, p access.Principal) (Census, error) {
	if err := p.Require(overseers...); err != nil {
		return Census{}, err
	}
	all, err := store.All(ctx, s.db, s.scan, selectAccounts)
	census := Census{len(all), map[access.Role]int{}, map[State]int{}}
	for _, account := range all {
		census.Roles[account.Role]++
		census.States[account.State]++
	}
	return census, err
}
