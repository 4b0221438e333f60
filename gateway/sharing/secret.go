package sharing

import (
	"cmp"
	"time"

	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// secrets are a grant's own. They follow from the root that the node had when the grant was applied
// for, so no rotation changes what its consumer holds.
type secrets struct {
	ring    *keys.Ring
	grant   string
	applied time.Time
}

func (s *Service) secretsOf(grant string) (secrets, error) {
	first, err := s.platform.Index.Revision(ledgerpb.GrantKey(grant), 1)
	if err != nil || !first.Found() {
		return secrets{}, cmp.Or[error](err, ledger.ErrBehind.New())
	}
	return secrets{s.platform.Keys, grant, first.Time()}, nil
}

func (s *Service) secretsIn(p *Permit) secrets {
	return secrets{s.platform.Keys, p.Grant.Id, p.Applied}
}

func (k secrets) derive(purpose string) []byte { return k.ring.DeriveAt(k.applied, purpose) }

// view keys pseudonyms and watermarks.
func (k secrets) view() []byte { return k.derive("view " + k.grant) }

// seed gives a delivery's salts. It follows from the node's keys, so it outlasts the file.
func (k secrets) seed(delivery string) [32]byte {
	return [32]byte(k.derive("delivery salts " + delivery))
}

// holding keeps other members, who read every block, from testing guesses at a table's rows.
func (k secrets) holding() [32]byte { return [32]byte(k.derive("holding " + k.grant)) }

// data encrypts sensitive values in tables, for as long as the consumer keeps one key.
func (k secrets) data(key string) [32]byte {
	return [32]byte(k.derive("table values " + k.grant + " " + key))
}
