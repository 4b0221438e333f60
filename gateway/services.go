package gateway

import (
	"context"

	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/agencies"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/source"
)

// Services is a node's use cases, by concept.
type Services struct {
	Accounts   *accounts.Service
	Agencies   *agencies.Service
	Catalog    *catalog.Service
	Collection *collection.Service
	Inbox      *inbox.Service
	Sources    *source.Service
}

// join makes the services, before the ledger client and the jobs start.
func (s *Services) join(p *platform.Platform) (err error) {
	s.Agencies = agencies.New(p)
	s.Accounts = accounts.New(p.DB, s.Agencies)
	s.Inbox = inbox.New(p)
	s.Sources = source.New(p.DB, p.Keys, func(id string) error {
		_, err := s.Agencies.Active(context.Background(), id)
		return err
	})
	if s.Catalog, err = catalog.New(p, s.Agencies); err != nil {
		return err
	}
	if s.Collection, err = collection.New(p, s.Catalog); err != nil {
		return err
	}
	return nil
}
