package channel

import (
	"errors"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"google.golang.org/protobuf/proto"
)

// ErrNoChange means that the channel is already as an update would leave it.
var ErrNoChange = errors.New("the channel is already configured that way")

// Update returns the encoded common.ConfigUpdate that turns the current
// configuration into next. The same inputs give the same bytes, so a signer can
// derive an update from its description rather than trust someone else's.
func (s *State) Update(next Config) ([]byte, error) {
	if err := next.Check(); err != nil {
		return nil, err
	}
	read, write, changed := difference(s.tree, next.tree())
	if !changed {
		return nil, ErrNoChange
	}
	return encode(&common.ConfigUpdate{ChannelId: s.Name, ReadSet: read, WriteSet: write}), nil
}

// difference gives Fabric's read and write sets for one group. An element that
// stays is listed by version alone, one that changes has its version raised, and
// a group's own version rises when it gains or loses an element.
func difference(old, next *common.ConfigGroup) (read, write *common.ConfigGroup, changed bool) {
	read, write = emptyGroup(old.Version), emptyGroup(old.Version)
	for key, v := range next.Values {
		was, existed := old.Values[key]
		if v.Version = was.GetVersion(); proto.Equal(was, v) {
			v = &common.ConfigValue{Version: v.Version}
			read.Values[key] = v
		} else if existed {
			v.Version, changed = v.Version+1, true
		}
		write.Values[key] = v
	}
	for key, p := range next.Policies {
		was, existed := old.Policies[key]
		if p.Version = was.GetVersion(); proto.Equal(was, p) {
			p = &common.ConfigPolicy{Version: p.Version}
			read.Policies[key] = p
		} else if existed {
			p.Version, changed = p.Version+1, true
		}
		write.Policies[key] = p
	}
	for key, group := range next.Groups {
		if was, existed := old.Groups[key]; existed {
			var inner bool
			read.Groups[key], group, inner = difference(was, group)
			changed = changed || inner
		}
		write.Groups[key] = group
	}
	if !sameKeys(old.Values, next.Values) || !sameKeys(old.Policies, next.Policies) || !sameKeys(old.Groups, next.Groups) {
		write.Version, write.ModPolicy, changed = old.Version+1, next.ModPolicy, true
	}
	return read, write, changed
}

func emptyGroup(version uint64) *common.ConfigGroup {
	return &common.ConfigGroup{
		Version:  version,
		Groups:   map[string]*common.ConfigGroup{},
		Values:   map[string]*common.ConfigValue{},
		Policies: map[string]*common.ConfigPolicy{},
	}
}

func sameKeys[V any](a, b map[string]V) bool {
	for key := range a {
		if _, ok := b[key]; !ok {
			return false
		}
	}
	return len(a) == len(b)
}
