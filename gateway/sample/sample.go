// Package sample loads the demo's city through the use cases that people call.
package sample

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/catalogchain/catalogchain/gateway"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/ledger"
)

//go:embed city
var files embed.FS

// city is what the files describe.
type city struct {
	Categories []catalog.Category `json:"categories"`
	CodeLists  []catalog.CodeList `json:"code_lists"`
	Agencies   []agency           `json:"agencies"`
	Entries    []entry            `json:"-"`
	Grants     []grant            `json:"grants"`
	Derived    []derived          `json:"thematic"`
	Demands    []demand           `json:"demands"`
	Barred     []barred           `json:"barred"`
}

// loader holds what has been made so far.
type loader struct {
	*gateway.Gateway
	city

	admin, reviewer access.Principal
	auditor         access.Principal
	guardian        access.Principal
	staff           map[string]staff  // by the agency's key
	codes           map[string]string // by the entry's name
	accounts        []Account
}

// Load makes the city and returns its accounts.
//
// Every write has a fixed idempotency key, so calling Load again finishes a load that was cut off and
// repeats nothing. Each call gives the accounts new secrets, the first administrator's too.
func Load(ctx context.Context, g *gateway.Gateway) ([]Account, error) {
	l := &loader{Gateway: g, staff: map[string]staff{}, codes: map[string]string{}}
	if err := errors.Join(read("city.yaml", &l.city), read("entries.yaml", &l.Entries)); err != nil {
		return nil, err
	}
	ctx = ledger.WithKey(ctx, "sample")
	for _, stage := range []func(context.Context) error{l.people, l.references, l.norms, l.entries, l.collect, l.share, l.lists, l.grantInterface, l.quality, l.derive, l.push, l.erasure, l.audit} {
		if err := stage(ctx); err != nil {
			return nil, fmt.Errorf("loading the sample city: %w", err)
		}
	}
	return l.accounts, nil
}

// read goes by way of JSON, so that the files use the API's names for fields.
func read(name string, into any) error {
	text, err := files.ReadFile("city/" + name)
	if err != nil {
		return err
	}
	var tree any
	if err := yaml.Unmarshal(text, &tree); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if text, err = json.Marshal(tree); err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

func (l *loader) references(ctx context.Context) error {
	if _, err := l.Catalog.SaveCategories(ledger.Part(ctx, "categories"), l.reviewer, l.Categories); err != nil {
		return err
	}
	for _, list := range l.CodeLists {
		if _, err := l.Catalog.SaveCodeList(ledger.Part(ctx, list.Name), l.reviewer, list); err != nil {
			return err
		}
	}
	return nil
}
