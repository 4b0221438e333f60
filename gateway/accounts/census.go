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
	census := Census{0, map[access.Role]int{}, map[State]int{}}
	_, err := store.All(ctx, s.db, func(row store.Row) (count int, err error) {
		var role access.Role
		var disabled, invited, pending, locked bool
		err = row.Scan(&role, &disabled, &invited, &pending, &locked, &count)
		if locked { // these are among the others too
			census.States[Active] -= count
		} else {
			census.Total += count
			census.Roles[role] += count
		}
		census.States[stateOf(disabled, invited, pending, locked)] += count
		return count, err
	}, `SELECT role, disabled, password = '', pending <> '', FALSE, count(*) FROM accounts GROUP BY 1, 2, 3, 4
		UNION ALL SELECT '', FALSE, FALSE, FALSE, TRUE, count(*) FROM accounts WHERE NOT disabled AND password <> '' AND pending = ''
			AND username IN (SELECT username FROM sign_in_attempts WHERE attempts >= allowed AND expires_at > $1)`, s.now().UnixMilli())
	return census, err
}
