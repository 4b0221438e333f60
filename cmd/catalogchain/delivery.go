package main

import (
	"fmt"

	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/gateway/sharing"
)

func init() {
	delivery := group("delivery", "See what has been delivered, and fetch a prepared file")

	list := paged(remote(delivery, "list", "List the deliveries on the ledger", func(c *call) error {
		return c.list(c.path("/deliveries", "grant", "entry"),
			"id", "time", "grant", "name=entry_name", "consumer=consumer_name", "rows", "format", "state")
	}))
	list.Flags().String("grant", "", "only under this grant")
	list.Flags().String("entry", "", "only of the entry with this code")

	remote(delivery, "show ID", "Show a delivery with its digests", func(c *call) error {
		return c.show("GET", c.path("/deliveries/{}"), nil,
			"id", "state", "failure=failure.message", "grant", "entry", "name=entry_name", "provider=provider_name", "consumer=consumer_name",
			"by=actor_name", "time", "format", "rows", "size", "version", "first_batch", "last_batch", "row_root", "file",
			"place.block", "place.transaction", "kept until=expires_at")
	})
	saving(remote(delivery, "download ID", "Save a file that was requested earlier", downloadDelivery))
	remote(delivery, "salts ID", "Print the seed of the salts in a delivery's row root", func(c *call) error {
		return c.show("GET", c.path("/deliveries/{}/salts"), nil, "seed", "rows", "row_root")
	})
}

// downloadDelivery asks until the file is ready. The server holds each call for a while.
func downloadDelivery(c *call) error {
	for first := true; ; first = false {
		err := c.save("GET", c.path("/deliveries/{}/file"), nil)
		if !client.HasCode(err, sharing.ErrPreparing.Code) {
			return err
		}
		if first {
			_, _ = fmt.Fprintf(c.ErrOrStderr(), "Still preparing. You may stop, and later run: catalogchain delivery download %s\n", safe(c.args[0]))
		}
	}
}
