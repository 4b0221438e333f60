package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/catalogchain/catalogchain/chaincode"
	"github.com/catalogchain/catalogchain/gateway"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/network/embedded"
	"github.com/catalogchain/catalogchain/network/fabric"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// embeddedMSP is the one organization of an embedded ledger, and so its founder.
const embeddedMSP = "city"

// ledgerHost is a connection to a ledger, with the embedded node if that is what it reaches.
type ledgerHost struct {
	*ledger.Conn
	embedded *embedded.Node
}

// openLedger dials the network in a profile, or with none starts the data folder's embedded node.
func openLedger(dir, profile string, log *slog.Logger) (*ledgerHost, error) {
	if _, err := os.Stat(filepath.Join(dir, restoringDir)); err == nil {
		return nil, fmt.Errorf("%s holds a restore that was cut off, or is under way: empty it and restore again", dir)
	}
	ledgerDir := filepath.Join(dir, "ledger")
	if profile = cmp.Or(profile, joinedProfile(dir)); profile != "" {
		// On another chain, the folder's accounts and lake would belong to records that are not there.
		if successor, err := embedded.Successor(ledgerDir); err != nil {
			return nil, err
		} else if successor == "" && embedded.Exists(ledgerDir) {
			return nil, fmt.Errorf("%s holds an embedded ledger: move it to Fabric with `network migrate`, or give another --data", dir)
		}
		p, err := ledger.ReadProfile(profile)
		if err != nil {
			return nil, err
		}
		conn, err := ledger.Dial(p)
		return &ledgerHost{Conn: conn}, err
	}
	if _, err := os.Stat(filepath.Join(dir, memberDir)); err == nil {
		return nil, fmt.Errorf("%s is to join another node's ledger: run `node join` first", dir)
	}
	// The chain is founded before the database is made. A second chain would orphan all that is in it.
	if _, err := os.Stat(databaseIn(dir)); err == nil && !embedded.Exists(ledgerDir) {
		return nil, fmt.Errorf("%s is a node's folder but holds no ledger: give --fabric if it runs on Fabric, or else restore %s", dir, ledgerDir)
	}
	node, err := embedded.Open(embedded.Config{
		Dir: ledgerDir, Channel: ledgerpb.Channel, MSPID: embeddedMSP,
		ChaincodeName: ledgerpb.Chaincode, Chaincode: chaincode.New(embeddedMSP), Log: log,
	})
	if err != nil {
		return nil, err
	}
	link, err := node.Dial()
	if err != nil {
		return nil, errors.Join(err, node.Close())
	}
	certificate, key := node.Gateway()
	conn, err := ledger.Local(link, embeddedMSP, certificate, key)
	if err != nil {
		return nil, errors.Join(err, link.Close(), node.Close())
	}
	return &ledgerHost{conn, node}, nil
}

// findProfile gives the profile of the ledger that the node runs on, or "" if that is embedded.
func (s *serving) findProfile() (string, error) {
	successor, err := embedded.Successor(filepath.Join(s.dir, "ledger"))
	return cmp.Or(s.profile, fabric.ProfileOf(s.dir), joinedProfile(s.dir), successor), err
}

func (h *ledgerHost) Close() error {
	err := h.Conn.Close()
	if h.embedded != nil {
		err = errors.Join(err, h.embedded.Close())
	}
	return err
}

func databaseIn(dir string) string { return filepath.Join(dir, gateway.DatabaseFile) }
