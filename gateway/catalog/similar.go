package catalog

import (
	"context"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/proto/fault"
)

const maxSimilar = 10

// Likeness describes an entry, which need not exist yet, to find others like it.
type Likeness struct {
	Code  string   `query:"code" doc:"An entry to leave out, and to take the name and items from if none are given"`
	Name  string   `query:"name" maxLength:"200"`
	Items []string `query:"item,explode"`
}

// Similar is an entry that resembles another.
type Similar struct {
	Summary
	Score float64 `json:"score" doc:"From 0.4 to 1"`
}

// Similar suggests up to ten entries that may already hold the same data, best first.
func (s *Service) Similar(ctx context.Context, p access.Principal, like Likeness) ([]Similar, error) {
	like.Code = ParseCode(like.Code)
	switch {
	case like.Name == "" && like.Code == "":
		return nil, fault.ErrRequired.New().At("name")
	case len(like.Items) > rules.MaxItems:
		return nil, fault.ErrTooMany.New(rules.MaxItems).At("item")
	case like.Name == "":
		entry, err := s.Get(ctx, p, like.Code)
		if err != nil {
			return nil, err
		}
		like.Name, like.Items = entry.Name, itemNames(entry.Content)
	}
	reader, similar := s.platform.Index.Reader(), []Similar{}
	for _, match := range s.text.Similar(like.Name, like.Items, append(s.audience(inside, p), everyone), maxSimilar+1) {
		if sum, ok := s.hydrate(p, reader, match.ID); ok && match.ID != like.Code && len(similar) < maxSimilar {
			similar = append(similar, Similar{sum, match.Score})
		}
	}
	return similar, reader.Err
}
