package sandbox

import (
	"fmt"
	"slices"

	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/store"
)

// scope is how much of an entry a permit shows.
type scope struct {
	// Items has each item's mask, or "" for one in clear.
	Items map[string]string `json:"items"`
	// Conditions are keyed digests of those that every row meets.
	Conditions []string `json:"conditions"`
	// Erasures counts those that the entry has had.
	Erasures uint64 `json:"erasures"`
}

func (s *Service) scopeOf(p *sharing.Permit) *scope {
	shown := &scope{Items: make(map[string]string, len(p.Spec.Items)), Erasures: p.Resource.GetErasures()}
	for _, item := range p.Spec.Items {
		shown.Items[item] = p.Spec.Masks[item]
	}
	for _, condition := range p.Spec.Filter {
		shown.Conditions = append(shown.Conditions, fmt.Sprintf("%.16x", s.platform.Keys.Derive("sandbox condition "+p.Grant.Id+" "+store.JSON(condition))))
	}
	return shown
}

// covers reports whether all that an earlier scope showed may still be seen. If not, whatever was
// made from it has to go, since nobody can tell which of a consumer's tables hold what.
func (now *scope) covers(earlier *scope) bool {
	if earlier == nil || now.Erasures > earlier.Erasures {
		return false
	}
	for item, was := range earlier.Items {
		if mask, granted := now.Items[item]; !granted || mask != "" && mask != was {
			return false
		}
	}
	return !slices.ContainsFunc(now.Conditions, func(condition string) bool { return !slices.Contains(earlier.Conditions, condition) })
}
