package blocks

import (
	"slices"
	"testing"

	"github.com/catalogchain/catalogchain/network/channel"
	"github.com/catalogchain/catalogchain/network/pki"
)

func TestAQuorumCountsDifferentEndorsersPeers(t *testing.T) {
	c := newCity(t, channel.Raft)
	c.join("D") // a member that does not endorse
	quorum := sure(sure(ParseConfig(sure(c.config.Genesis()))).Quorum())
	if quorum.Needed != 2 || len(quorum.Endorsers) != 3 {
		t.Fatalf("got %d of %d, want two of three", quorum.Needed, len(quorum.Endorsers))
	}
	check := func(endorsers []Signer) ([]string, error) {
		return quorum.Check(sure(ParseEnvelope(transaction(writing("a"), c.signer("D", pki.Client), endorsers))))
	}
	if got := sure(check(c.peers("C", "D", "A"))); !slices.Equal(got, []string{"A", "C"}) {
		t.Errorf("counted %v", got)
	}
	for _, short := range [][]Signer{c.peers("A", "A"), c.peers("A", "D"), append(c.peers("A"), c.signer("B", pki.Gateway))} {
		if got, err := check(short); err == nil {
			t.Errorf("counted %v", got)
		}
	}
}
