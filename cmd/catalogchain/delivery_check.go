package main

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/sink"
)

func init() {
	check := heldFlags(remote(group("delivery", ""), "check [FILE]", "Check a delivered file or table against the ledger", checkDelivery))
	check.Flags().String("delivery", "", "the delivery that a file should be (default: the one in its name, or any)")
	check.Flags().Bool("confirm", false, "if it is right, confirm receipt on the ledger")
	check.Example = "  catalogchain delivery check 企业名录_310-7.csv --confirm\n" +
		"  catalogchain delivery check --table enterprises --kind postgresql --host 10.20.0.5 --database data --user reader"
}

func checkDelivery(c *call) (err error) {
	claim := sharing.Claim{Delivery: c.flag("delivery"), Confirm: c.flag("confirm") == "true"}
	switch {
	case len(c.args) == 1 == (c.flag("table") != ""):
		return errors.New("name either a FILE or a --table")
	case len(c.args) == 1:
		err = claimFile(c.args[0], lake.SHA256, &claim)
	default:
		err = withHeld(c, func(held *sink.Held, seal *sink.Seal) error { return claimTable(c, held, seal, &claim) })
	}
	if err != nil {
		return err
	}
	err = sendClaim(c, claim)
	// Only the ledger knows by which algorithm a file was recorded.
	if len(c.args) == 1 && c.flag("table") == "" && (client.HasCode(err, sharing.ErrUnknown.Code) || client.HasCode(err, rules.ErrNotAsDelivered.Code)) {
		if err = claimFile(c.args[0], lake.SM3, &claim); err == nil {
			err = sendClaim(c, claim)
		}
	}
	return err
}

func sendClaim(c *call, claim sharing.Claim) error {
	return answer(c, "POST", "/delivery-checks", claim, func(checked sharing.Checked) {
		c.say("This is delivery %s of %s, as block %d of the ledger has it.", checked.ID, checked.EntryName, checked.Place.Block)
		c.say("Rows: %d. Set aside at the source: %d.", map[bool]uint64{true: checked.Rows, false: checked.Held}[checked.Holding == ""], checked.SetAside)
		if len(checked.Withdrawn) > 0 {
			c.say("It is made from batches that have since been withdrawn: %v", checked.Withdrawn)
		}
		if !checked.ReceivedAt.IsZero() {
			c.say("Receipt is confirmed.")
		}
	})
}

var deliveryInName = regexp.MustCompile(`_(\d{3,}-\d+)(?:_changes)?(?: \(\d+\))?\.[^_]*$`)

func claimFile(path string, algorithm lake.Algorithm, claim *sharing.Claim) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // only read
	if named := deliveryInName.FindStringSubmatch(filepath.Base(path)); named != nil && claim.Delivery == "" {
		claim.Delivery = named[1]
	}
	sum := algorithm.New()
	_, err = io.Copy(sum, file)
	claim.Digest = algorithm.Name(sum.Sum(nil))
	return err
}

func claimTable(c *call, held *sink.Held, seal *sink.Seal, claim *sharing.Claim) error {
	var salts sharing.Salts
	c.args, claim.Delivery = []string{held.Delivery}, held.Delivery
	if err := c.do("GET", c.path("/deliveries/{}/salts"), nil, &salts); err != nil {
		return err
	}
	key, err := hex.DecodeString(salts.HoldingKey)
	if err != nil || len(key) != sha256.Size {
		return fmt.Errorf("the table names delivery %s, which did not go to a table", held.Delivery)
	}
	claim.Digest, err = held.Holding(c.Context(), [32]byte(key), seal)
	return err
}
