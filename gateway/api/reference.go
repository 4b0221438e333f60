package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
)

// RegisterReference adds what entries refer to. A code list's {id} is its name.
func (a *API) RegisterReference(h huma.API) {
	h = area(h, "Categories and code lists")
	op(h, "GET /categories", "List categories", query(a.Catalog.Categories))
	op(h, "POST /categories", "Save a category", body(a.Catalog.SaveCategory))
	op(h, "GET /code-lists", "List code lists", query(a.Catalog.CodeLists))
	op(h, "POST /code-lists", "Save a code list", body(a.Catalog.SaveCodeList))
	op(h, "GET /code-lists/{id}", "Get a code list", byID(a.Catalog.CodeList))
	op(h, "GET /vocabularies", "Get the values of each field", func(context.Context, access.Principal, *none) (map[string]rules.Vocabulary, error) {
		return map[string]rules.Vocabulary{
			"level": rules.Levels, "state": rules.States, "network": rules.Networks, "format": rules.Formats, "cycle": rules.Cycles,
			"sharing": rules.Sharing, "sharing_modes": rules.SharingModes, "opening": rules.Opening, "grade": rules.Grades,
			"type": rules.ItemTypes, "personal": rules.Personal,
		}, nil
	})
}
