package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/catalogchain/catalogchain/gateway/audit"
	"github.com/catalogchain/catalogchain/gateway/durable"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/migration"
	"github.com/catalogchain/catalogchain/gateway/nodes"
	"github.com/catalogchain/catalogchain/network/channel"
	"github.com/catalogchain/catalogchain/network/embedded"
	"github.com/catalogchain/catalogchain/network/fabric"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func init() {
	cmd := &cobra.Command{
		Use:   "migrate --from DIR",
		Short: "Move a stopped server's embedded ledger onto a new Fabric network",
		Long: "Freeze the embedded ledger in DIR, import every revision of every record into a new network, and start the\n" +
			"founder's gateway on DIR. In an empty --data folder, first found a local network of three; otherwise the nodes\n" +
			"must have joined with --for-migration. If it is interrupted, run it again.",
		Args: cobra.NoArgs,
	}
	from := cmd.Flags().String("from", "", "the data folder that serve was given")
	_ = cmd.MarkFlagRequired("from") // the flag exists
	consensusOf, up := consensusFlag(cmd), upFlags(cmd)
	networkGroup().AddCommand(onNetwork(cmd, func(ctx context.Context, network *fabric.Network, _ []string) error {
		m := move{cmd: cmd, network: network}
		var err error
		if m.consensus, err = consensusOf(); err != nil {
			return err
		}
		if m.dir, err = filepath.Abs(*from); err != nil {
			return err
		}
		if err := m.run(ctx); err != nil {
			return err
		}
		return up(ctx, network)
	}))
}

// move is one run of network migrate.
type move struct {
	cmd       *cobra.Command
	network   *fabric.Network
	consensus channel.Consensus
	dir       string
	export    *migration.Export
}

func (m *move) ledgerDir() string { return filepath.Join(m.dir, "ledger") }

// run does all that can be refused before it freezes the old chain, so a refusal leaves the server as it was.
func (m *move) run(ctx context.Context) error {
	held, err := embedded.Hold(m.ledgerDir())
	if errors.Is(err, embedded.ErrInUse) {
		return fmt.Errorf("%w; stop its server first", err)
	} else if err != nil {
		return err
	}
	defer held.Close()
	if successor, err := embedded.Successor(m.ledgerDir()); err != nil {
		return err
	} else if successor != "" && (len(m.network.Nodes) == 0 || m.network.Nodes[0].Profile() != successor) {
		return fmt.Errorf("this ledger has moved already, to the network of %s", successor)
	}
	if m.export, err = migration.NewExport(ctx, embedded.ReadBlocks(m.ledgerDir())); err != nil {
		return fmt.Errorf("the embedded ledger does not verify, so nothing was moved: %w", err)
	}
	defer m.export.Close()
	founder, err := m.startLedger(ctx)
	if err != nil {
		return err
	}
	profile, err := ledger.ReadProfile(founder.Profile())
	if err != nil {
		return err
	}
	conn, err := ledger.Dial(profile)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := m.export.Accepts(ctx, conn); err != nil {
		return err
	}
	return m.transfer(ctx, held, founder, conn)
}

// transfer freezes the old chain and imports it. Until that is done, no `network up` may write to the new one.
func (m *move) transfer(ctx context.Context, held *embedded.Held, founder *fabric.Node, conn *ledger.Conn) error {
	if err := m.network.Reserve(true); err != nil {
		return err
	}
	if err := m.handOver(founder); err != nil {
		return err
	}
	if err := held.Freeze(founder.Profile()); err != nil {
		return err
	}
	err := m.export.Import(ctx, conn, func(done, all int) { m.cmd.PrintErrf("Imported chunk %d of %d\n", done, all) })
	if err == nil {
		err = m.network.Reserve(false)
	}
	if err != nil {
		return fmt.Errorf("%w\nThe embedded ledger is frozen and whole; run `network migrate` again to go on", err)
	}
	tell(m.cmd, "Moved %d records from %d blocks ending in %x.\nThe gateway of %s keeps its data in %s.",
		m.export.Records, m.export.Head.Height, m.export.Head.Hash, founder.ID, m.dir)
	return nil
}

// startLedger brings the network up with nothing registered, and returns its founder.
func (m *move) startLedger(ctx context.Context) (*fabric.Node, error) {
	i := slices.IndexFunc(m.export.Nodes, func(node *ledgerpb.Node) bool { return node.Id == embeddedMSP })
	if i < 0 {
		return nil, errors.New("the embedded ledger has no records to move")
	}
	old := m.export.Nodes[i]
	specs := localNodes(m.consensus)
	specs[0].Description = fabric.Description{ID: old.Id, Name: old.Name, Kind: old.Kind, Prefix: old.Prefix}
	for i := range specs[1:] {
		// Each starts from its usual prefix and takes the first that the old nodes leave free.
		spec := &specs[i+1]
		for prefix, _ := strconv.Atoi(spec.Prefix); prefix < 999 && m.fits(descriptions(specs[:i+2])) != nil; prefix++ {
			spec.Prefix = strconv.Itoa(prefix + 1)
		}
	}
	fresh := len(m.network.Nodes) == 0
	err := m.network.FoundLocal(specs, fabric.Founding{Consensus: m.consensus})
	if err == nil && fresh {
		err = m.network.Reserve(true)
	}
	if err != nil {
		return nil, err
	}
	founder := m.network.Nodes[0]
	founding := founder.Founding()
	if len(founding) == 0 || founding[0].ID != old.Id || founder.ID != old.Id {
		return nil, fmt.Errorf("the records belong to the node %s, so it must found the network, and this must be its machine", old.Id)
	}
	if err := m.fits(founding); err != nil {
		return nil, fmt.Errorf("the network's nodes do not fit the ledger's: %w", err)
	}
	app := m.network.Application
	defer func() { m.network.Application = app }()
	m.network.Registry, m.network.Gateway = nil, nil
	return founder, m.network.Up(ctx)
}

func descriptions(specs []fabric.Spec) (all []fabric.Description) {
	for _, spec := range specs {
		all = append(all, spec.Description)
	}
	return all
}

// fits refuses nodes that could not be registered beside those that are imported.
func (m *move) fits(founding []fabric.Description) error {
	all := slices.Clone(m.export.Nodes)
	for _, node := range founding {
		i := slices.IndexFunc(all, func(old *ledgerpb.Node) bool { return old.Id == node.ID })
		if i < 0 {
			all = append(all, ledgerNode(node))
		} else if all[i].Kind != node.Kind || all[i].Prefix != node.Prefix {
			return fmt.Errorf("node %s must keep its kind %s and its prefix %s", node.ID, all[i].Kind, all[i].Prefix)
		}
	}
	return nodes.CheckFounding(all...)
}

// handOver gives the data folder to the founder's gateway where it lies, since a lake may be too large to copy.
func (m *move) handOver(founder *fabric.Node) error {
	ours, err := os.Stat(m.dir)
	if err != nil {
		return err
	}
	link := founder.GatewayData()
	if theirs, err := os.Stat(link); err != nil || !os.SameFile(ours, theirs) {
		if err := os.Remove(link); err != nil && !errors.Is(err, os.ErrNotExist) {
			return fmt.Errorf("the founder's gateway has data of its own; move it away: %w", err)
		}
		if err := errors.Join(os.Symlink(m.dir, link), durable.SyncDir(filepath.Dir(link))); err != nil {
			return err
		}
	}
	if successor, err := embedded.Successor(m.ledgerDir()); successor != "" || err != nil {
		return err // by now the index may be the new chain's, and in use
	}
	// Receipts from the old chain carry its signatures, which the new network's trust file does not know.
	trust, err := audit.NewTrust(m.export.Head.Config, ledgerpb.Chaincode)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	return errors.Join(trust.Write(&text), durable.WriteFile(filepath.Join(m.ledgerDir(), audit.TrustFilename), text.Bytes()),
		durable.RemoveAll(filepath.Join(m.dir, "index")))
}
