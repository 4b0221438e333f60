package main

import (
	"net/url"
	"os"

	"github.com/spf13/cobra"

	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/fault"
)

func init() {
	categories := group("category", "Keep the categories of entries")
	paged(remote(categories, "list [TEXT]", "List categories", func(c *call) error {
		return c.list(c.path("/categories"+c.textQuery()), "name", "code", "retired", "node", "description")
	}))
	referenceFlags(remote(categories, "save NAME", "Create or change a category; levels are separated by /", saveCategory)).
		Flags().String("code", "", "its code")

	lists := group("code-list", "Keep the code lists of items")
	paged(remote(lists, "list [TEXT]", "List code lists", func(c *call) error {
		return c.list(c.path("/code-lists"+c.textQuery()), "name", "size", "retired", "node", "description")
	}))
	remote(lists, "show NAME", "List a code list's values", func(c *call) error {
		return answer(c, "GET", "/code-lists/"+url.PathEscape(c.args[0]), nil, func(list struct{ Values []any }) {
			c.table(list.Values, "code", "label")
		})
	})
	referenceFlags(remote(lists, "save NAME [FILE]", "Create or change a code list, from a table with the columns code and label", saveCodeList))
}

func referenceFlags(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().String("description", "", "what it is for")
	cmd.Flags().Bool("retired", false, "keep it out of what is published from now on")
	return cmd
}

// given replaces a value by a flag's, if that flag was given.
func given[T any](c *call, flag string, value *T) {
	for _, replacement := range c.fields(flag) {
		*value, _ = replacement.(T)
	}
}

func saveCategory(c *call) error {
	var found page.Of[catalog.Category]
	if err := c.do("GET", "/categories"+c.textQuery()+"&limit=1000", nil, &found); err != nil {
		return err
	}
	category := catalog.Category{Name: c.args[0]}
	for _, existing := range found.Items {
		if existing.Name == category.Name {
			category = existing
		}
	}
	given(c, "code", &category.Code)
	given(c, "description", &category.Description)
	given(c, "retired", &category.Retired)
	return c.show("POST", "/categories", category, "name", "code", "retired", "description")
}

func saveCodeList(c *call) error {
	list := catalog.CodeList{Name: c.args[0]}
	err := c.do("GET", "/code-lists/"+url.PathEscape(list.Name), nil, &list)
	if err != nil && !client.HasCode(err, fault.ErrNotFound.Code) {
		return err
	}
	if len(c.args) > 1 {
		file, err := os.Open(c.args[1])
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }() // only read
		if list.Values, err = catalog.ReadCodeValues(file); err != nil {
			return err
		}
	}
	given(c, "description", &list.Description)
	given(c, "retired", &list.Retired)
	return c.show("POST", "/code-lists", list, "name", "size", "retired", "description")
}
