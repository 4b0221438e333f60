package channel

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/network/pki"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sample has n members, each with an orderer, of which the first three endorse.
func sample(consensus Consensus, n int) Config {
	config := Config{Name: "catalog", Consensus: consensus, Blocks: DefaultBlocks}
	for i := range n {
		authority := must(pki.NewAuthority(fmt.Sprint("org", i)))
		host := authority.MSPID + ".example"
		orderer := Orderer{MSPID: authority.MSPID, Address: Address{host, 7050}, TLSCert: string(must(authority.IssueTLS("o", host)).CertPEM())}
		if consensus == BFT {
			orderer.Cert, orderer.ID = string(must(authority.Issue("o", pki.Orderer)).CertPEM()), uint32(i+1)
		}
		config.Members = append(config.Members, Member{authority.Public(), Address{host, 7051}})
		config.Orderers = append(config.Orderers, orderer)
		if i < 3 {
			config.Endorsers = append(config.Endorsers, authority.MSPID)
		}
	}
	return config
}

func TestGenesisReadsBack(t *testing.T) {
	for _, consensus := range []Consensus{Raft, BFT} {
		config := sample(consensus, 4)
		if state := must(Read(must(config.Genesis()))); !reflect.DeepEqual(state.Config, config) {
			t.Errorf("%s: read %+v, want %+v", consensus, state.Config, config)
		}
	}
}

// applied is the tree after an update, by Fabric's rule: an element is taken from the write set
// if its version differs, and a group's membership too.
func applied(old, write *common.ConfigGroup) *common.ConfigGroup {
	if old == nil {
		return write
	}
	next := proto.CloneOf(old)
	if write.Version != old.Version {
		next = emptyGroup(write.Version)
		next.ModPolicy = write.ModPolicy
	}
	for key, v := range write.Values {
		if next.Values[key] = v; old.Values[key] != nil && old.Values[key].Version == v.Version {
			next.Values[key] = old.Values[key]
		}
	}
	for key, p := range write.Policies {
		if next.Policies[key] = p; old.Policies[key] != nil && old.Policies[key].Version == p.Version {
			next.Policies[key] = old.Policies[key]
		}
	}
	for key, group := range write.Groups {
		next.Groups[key] = applied(old.Groups[key], group)
	}
	return next
}

func TestUpdatesReachAnyConfiguration(t *testing.T) {
	all := sample(Raft, 6)
	random := rand.New(rand.NewPCG(1, 2))
	state := must(Read(must(all.Genesis())))
	for range 100 {
		next := Config{Name: all.Name, Consensus: Raft, Blocks: DefaultBlocks}
		for i, member := range all.Members {
			if i > 0 && random.IntN(3) == 0 {
				continue
			}
			next.Members = append(next.Members, member)
			if i == 0 || i < MaxEndorsers && random.IntN(2) == 0 {
				next.Endorsers = append(next.Endorsers, member.MSPID)
			}
			if i == 0 || random.IntN(2) == 0 {
				next.Orderers = append(next.Orderers, all.Orderers[i])
			}
		}
		encoded, err := state.Update(next)
		if errors.Is(err, ErrNoChange) && reflect.DeepEqual(state.Config, next) {
			continue
		}
		if err != nil || !bytes.Equal(encoded, must(state.Update(next))) {
			t.Fatalf("two signers would not derive the same update: %v", err)
		}
		var r reader
		state = &State{Config: Config{Name: all.Name}, tree: applied(state.tree, decode(&r, encoded, &common.ConfigUpdate{}).WriteSet)}
		r.application(&state.Config, state.tree.Groups[applicationKey])
		r.ordering(&state.Config, state.tree.Groups[ordererKey])
		if r.err != nil || !reflect.DeepEqual(state.Config, next) {
			t.Fatalf("reached %+v, want %+v (%v)", state.Config, next, r.err)
		}
		if _, err := state.Update(next); !errors.Is(err, ErrNoChange) {
			t.Fatalf("repeating the update gives %v", err)
		}
	}
}

func TestQuorum(t *testing.T) {
	for consensus, quorums := range map[Consensus]map[int]int{Raft: {1: 1, 2: 2, 3: 2, 4: 3, 5: 3}, BFT: {4: 3, 5: 4, 6: 4, 7: 5}} {
		for n, want := range quorums {
			if got := (Config{Consensus: consensus, Orderers: make([]Orderer, n)}).Quorum(); got != want {
				t.Errorf("%s with %d orderers needs %d, want %d", consensus, n, got, want)
			}
		}
	}
}

func TestCheckNamesTheFault(t *testing.T) {
	good := sample(Raft, 3)
	for want, spoil := range map[string]func(*Config){
		"cannot name a channel":   func(c *Config) { c.Name = "Catalog" },
		"a member already":        func(c *Config) { c.Members = append(c.Members, c.Members[0]) },
		"others can dial":         func(c *Config) { c.Members[1].Peer.Host = "0.0.0.0" },
		"other is not a member":   func(c *Config) { c.Endorsers[0] = "other" },
		"named twice":             func(c *Config) { c.Endorsers[0] = c.Endorsers[1] },
		"needs an orderer":        func(c *Config) { c.Orderers = nil },
		"at least 4 orderers":     func(c *Config) { c.Consensus = BFT },
		"have the address":        func(c *Config) { c.Orderers[1].Address = c.Orderers[0].Address },
		"which is not a member":   func(c *Config) { c.Orderers[2].MSPID = "other" },
		"certificate in PEM form": func(c *Config) { c.Orderers[2].TLSCert = "" },
	} {
		config := good
		config.Members, config.Endorsers, config.Orderers = slices.Clone(good.Members), slices.Clone(good.Endorsers), slices.Clone(good.Orderers)
		if spoil(&config); !strings.Contains(fmt.Sprint(config.Check()), want) {
			t.Errorf("got %v, want %q", config.Check(), want)
		}
	}
}
