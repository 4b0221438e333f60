package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/gateway/sharing"
)

var (
	deliveryFields = []string{
		"id", "state", "failure=failure.message", "grant", "entry", "name=entry_name", "provider=provider_name", "consumer=consumer_name",
		"by=actor_name", "time", "format", "destination", "table", "replays", "changes since=since", "rows", "deleted", "rows held=held", "set_aside",
		"attachments", "size", "version", "first_batch", "last_batch", "row_root", "file", "decrypted=plain", "holding", "encrypted to=key",
		"place.block", "place.transaction", "kept until=expires_at", "received=received_at",
	}
	subscriptionFields = []string{"id", "state", "to=destination_name", "table", "format", "last delivery=delivered", "failure=failure.message"}
)

func init() {
	delivery := group("delivery", "Have data delivered, see what has been, and check what you hold")

	saving(orderFlags(remote(group("grant", ""), "download ID", "Have a grant's current data prepared, wait for it and save it", downloadGrant)))
	send := orderFlags(remote(delivery, "send GRANT", "Deliver a grant's data to a destination, once or continuing", sendGrant))
	send.Flags().String("destination", "", "its name or id")
	send.Flags().String("table", "", "the table to make and fill (default: grant_ and the grant's id)")
	send.Flags().Bool("continuing", false, "go on with the changes of each new batch")
	_ = send.MarkFlagRequired("destination") // the flag exists
	send.Example = "  catalogchain delivery send 310-1 --destination 业务库 --table enterprises --continuing"
	remote(delivery, "replay ID", "Deliver an earlier delivery's data again, to the same place", func(c *call) error {
		return awaitDelivery(c, c.path("/deliveries/{}/replays"), nil)
	})

	paged(remote(delivery, "continuing GRANT", "List a grant's continuing deliveries", func(c *call) error {
		return c.list(c.path("/grants/{}/subscriptions"), subscriptionFields...)
	}))
	for action, summary := range map[string]string{"pause": "Pause", "resume": "Resume, or try again now,", "end": "End"} {
		remote(delivery, action+" SUBSCRIPTION", summary+" a continuing delivery", func(c *call) error {
			return c.show("POST", c.path("/subscriptions/{}/steps"), sharing.Control{Action: action}, subscriptionFields...)
		})
	}

	list := paged(remote(delivery, "list", "List the deliveries on the ledger", func(c *call) error {
		return c.list(c.path("/deliveries", "grant", "entry"),
			"id", "time", "grant", "name=entry_name", "consumer=consumer_name", "rows", "format", "state", "received=received_at")
	}))
	list.Flags().String("grant", "", "only under this grant")
	list.Flags().String("entry", "", "only of the entry with this code")
	remote(delivery, "show ID", "Show a delivery with its digests", func(c *call) error {
		return c.show("GET", c.path("/deliveries/{}"), nil, deliveryFields...)
	})
	saving(remote(delivery, "download ID", "Save a file that was requested earlier", downloadDelivery))
	paged(remote(delivery, "downloads ID", "List who has downloaded a delivery's file", func(c *call) error {
		return c.list(c.path("/deliveries/{}/downloads"), "time", "by=actor_name", "address")
	}))
	remote(delivery, "salts ID", "Print the seed of the salts in a delivery's row root", func(c *call) error {
		return c.show("GET", c.path("/deliveries/{}/salts"), nil, "seed", "holding_key", "rows", "row_root")
	})
	usage := paged(remote(delivery, "usage", "List who has used your agency's data", func(c *call) error {
		return c.list(c.path("/consumption", "entry", "days"),
			"grant", "name=entry_name", "consumer=consumer_name", "mode", "state", "deliveries", "confirmed", "downloads", "calls", "rows", "last=last_at")
	}))
	usage.Flags().String("entry", "", "only of the entry with this code")
	usage.Flags().Int("days", 0, "only in the last so many days")
}

func orderFlags(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().String("format", "", "a file's: "+strings.Join(sharing.Formats, ", ")+" (default: as --output ends, or csv)")
	cmd.Flags().Bool("attachments", false, "a ZIP that also holds the rows' attachments")
	cmd.Flags().String("since", "", "a file of only what has changed since this `DELIVERY`")
	return cmd
}

func downloadGrant(c *call) error {
	order := c.fields("format", "attachments", "since")
	name := strings.TrimSuffix(strings.ToLower(c.flag("output")), ".age")
	if ending := strings.TrimPrefix(filepath.Ext(name), "."); order["format"] == nil && slices.Contains(sharing.Formats, ending) {
		order["format"] = ending
	}
	var delivery sharing.Delivery
	if err := c.do("POST", c.path("/grants/{}/deliveries"), order, &delivery); err != nil {
		return err
	}
	c.args = []string{delivery.ID}
	return downloadDelivery(c)
}

// downloadDelivery asks until the file is ready. The server holds each call for a while.
func downloadDelivery(c *call) error {
	warn := func(format string, args ...any) {
		_, _ = fmt.Fprintln(c.ErrOrStderr(), safe(fmt.Sprintf(format, args...)))
	}
	err := c.save("GET", c.path("/deliveries/{}/file"), nil)
	if client.HasCode(err, sharing.ErrPreparing.Code) {
		warn("Still preparing. You may stop, and later run: catalogchain delivery download %s", c.args[0])
	}
	for client.HasCode(err, sharing.ErrPreparing.Code) {
		err = c.save("GET", c.path("/deliveries/{}/file"), nil)
	}
	if err != nil {
		return err
	}
	var delivery sharing.Delivery
	if err := c.do("GET", c.path("/deliveries/{}"), nil, &delivery); err != nil {
		return err
	}
	if delivery.SetAside > 0 {
		warn("Rows that failed their checks and are not in the file: %d", delivery.SetAside)
	}
	if delivery.Key != "" {
		warn("The file is encrypted to the key %s. Read it with: catalogchain decrypt FILE --identity KEY_FILE", delivery.Key)
	}
	return nil
}

func sendGrant(c *call) error {
	order := c.fields("destination", "table", "format", "attachments", "since")
	if c.flag("continuing") == "true" {
		return c.show("POST", c.path("/grants/{}/subscriptions"), order, subscriptionFields...)
	}
	return awaitDelivery(c, c.path("/grants/{}/deliveries"), order)
}

// awaitDelivery asks for a delivery, and shows it once it has come to its end.
func awaitDelivery(c *call, path string, body any) error {
	var delivery struct {
		sharing.Delivery
		Failure *struct{ Message string }
	}
	err := c.do("POST", path, body, &delivery)
	c.args = []string{delivery.ID}
	for waits := 0; err == nil && delivery.State == sharing.Preparing; waits++ {
		if waits == 1 { // it may be waiting out a node or a broker that is down
			c.PrintErrln(safe("Still preparing. You may stop, and later run: catalogchain delivery show " + delivery.ID))
		}
		err = c.do("GET", c.path("/deliveries/{}?wait=20"), nil, &delivery)
	}
	if err != nil {
		return err
	} else if delivery.Failure != nil {
		return errors.New("delivery " + delivery.ID + " failed: " + delivery.Failure.Message)
	}
	for _, note := range delivery.Notes {
		_, _ = fmt.Fprintln(c.ErrOrStderr(), safe(fmt.Sprintf("row %d, %s: U+0000 is stored as U+2400", note.Row, note.Item)))
	}
	return c.show("GET", c.path("/deliveries/{}"), nil, deliveryFields...)
}
