package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/time/rate"

	"github.com/catalogchain/catalogchain/gateway/audit"
	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/network/blocks"
	"github.com/catalogchain/catalogchain/network/embedded"
	"github.com/catalogchain/catalogchain/network/fabric"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

type verifyFlags struct {
	dir, profile, earlier, checkpoint string
	json                              bool
}

func init() {
	var f verifyFlags
	cmd := &cobra.Command{
		Use:   "verify --data DIR",
		Short: "Check a node's chain, index and lake; no server is needed",
		Long: "Replay the chain from its first block, and hold the records, the index and every file of the lake against it.\n" +
			"Nothing is changed, and the server may be running. The exit status is 1 if anything is damaged.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	cmd.Flags().StringVar(&f.dir, "data", "", "the node's data folder")
	cmd.Flags().StringVar(&f.profile, "fabric", "", "the `FILE` given to serve --fabric; not needed for a node made by the network commands")
	cmd.Flags().StringVar(&f.earlier, "earlier", "", "the `DIR` of the chain that this one was founded on (default: ledger in the data folder)")
	cmd.Flags().StringVar(&f.checkpoint, "checkpoint", "", "from an earlier report: the chain must still lead through it")
	cmd.Flags().BoolVar(&f.json, "json", false, "print the report as JSON")
	_ = cmd.MarkFlagRequired("data") // the flag exists
	root.AddCommand(cmd)
}

func (f verifyFlags) run(cmd *cobra.Command) error {
	if _, err := os.ReadDir(f.dir); err != nil {
		return fmt.Errorf("--data: %w", err)
	}
	slowly := rate.Sometimes{Interval: 10 * time.Second}
	slowly.Do(func() {}) // a short run says nothing
	subject := audit.Subject{Dir: f.dir, Checkpoint: f.checkpoint, Earlier: f.earlierChain, Progress: func(r *audit.Report) {
		slowly.Do(func() { cmd.PrintErrf("%d blocks and %d batches so far\n", r.Blocks, r.Batches) })
	}}
	closeChain, err := f.findChain(cmd, &subject)
	if err != nil {
		return err
	}
	defer func() { _ = closeChain() }() // it was only read
	ring, err := keys.Load(filepath.Join(f.dir, "keys"))
	if err != nil {
		return fmt.Errorf("the lake cannot be read without the node's keys: %w", err)
	}
	if subject.Lake, err = lake.Open(filepath.Join(f.dir, "lake"), ring); err != nil {
		return err
	}
	report, err := audit.Verify(cmd.Context(), subject)
	if err != nil {
		return err
	}
	if f.json {
		err = printJSON(cmd.OutOrStdout(), report)
	} else {
		printReport(cmd.OutOrStdout(), report)
	}
	return cmp.Or(err, verdict(report))
}

func (f verifyFlags) ledgerDir() string { return filepath.Join(f.dir, "ledger") }

// findChain prefers blocks on this machine's disk, which need nothing to be running.
func (f verifyFlags) findChain(cmd *cobra.Command, subject *audit.Subject) (closeChain func() error, err error) {
	nothing := func() error { return nil }
	successor, err := embedded.Successor(f.ledgerDir())
	if err != nil {
		return nil, err
	}
	path := cmp.Or(f.profile, fabric.ProfileOf(f.dir), successor)
	if path == "" {
		if !embedded.Exists(f.ledgerDir()) {
			return nil, fmt.Errorf("there is no ledger in %s; if this node runs on Fabric, name its profile with --fabric", f.ledgerDir())
		}
		subject.Node, subject.Chaincode = embeddedMSP, ledgerpb.Chaincode
		subject.Chain, subject.StateDir = embedded.ReadBlocks(f.ledgerDir()), filepath.Join(f.ledgerDir(), embedded.StateDir)
		return nothing, nil
	}
	profile, err := ledger.ReadProfile(path)
	if err != nil {
		return nil, err
	}
	subject.Node, subject.Chaincode = profile.MSPID, cmp.Or(profile.Chaincode, ledgerpb.Chaincode)
	if dir := fabric.PeerDataOf(path); dir != "" {
		subject.Chain = blocks.ReadPeerFiles(dir, cmp.Or(profile.Channel, ledgerpb.Channel))
		return nothing, nil
	}
	conn, err := ledger.Dial(profile)
	if err != nil {
		return nil, err
	}
	subject.Chain = audit.PeerChain(cmd.Context(), conn)
	return conn.Close, nil
}

func (f verifyFlags) earlierChain(founder bool) audit.Chain {
	if f.earlier == "" && !founder {
		return nil
	}
	return embedded.ReadBlocks(cmp.Or(f.earlier, f.ledgerDir()))
}

func printReport(w io.Writer, report *audit.Report) {
	line := func(label, text string) { _, _ = fmt.Fprintf(w, "%-13s%s\n", label, safe(text)) }
	for _, text := range report.Checked {
		line("Checked", text.EN)
	}
	for _, text := range report.Unchecked {
		line("Not checked", text.EN)
	}
	for _, finding := range report.Findings {
		line("DAMAGED", finding.Text.EN)
	}
	if report.Passed {
		line("Passed", "checkpoint "+report.Checkpoint)
	}
}

// verdict repeats the first finding, so that standard error alone says what is wrong.
func verdict(report *audit.Report) error {
	switch {
	case report.Passed:
		return nil
	case report.Damaged == 0:
		return errors.New("the check could not be made")
	case report.Damaged == 1:
		return fmt.Errorf("damaged: %s", report.Findings[0].Text.EN)
	}
	return fmt.Errorf("damaged in %d places, the first: %s", report.Damaged, report.Findings[0].Text.EN)
}
