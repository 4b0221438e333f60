package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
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
	*serving
	bundle, earlier, trust, checkpoint, keep string
	json                                     bool
	// past is for a copy, which is held against the chain as far as upTo and not against a peer's state.
	past bool
	upTo uint64
}

func init() {
	f := verifyFlags{serving: newServing()}
	cmd := &cobra.Command{
		Use:   "verify --data DIR | --fabric FILE | --bundle FILE",
		Short: "Check a chain and, from a node's folder, its index, lake and logs; no server is needed",
		Long: "Replay the chain from its first block, and hold the records, the index and every file of the lake against it.\n" +
			"With no data folder, check the chain of your own peer, an evidence bundle, or the one against the other.\n" +
			"Nothing is changed, and the server may be running. The exit status is 1 if anything is damaged.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	f.storeFlags(cmd.Flags())
	f.dir, cmd.Flags().Lookup("data").DefValue = "", "" // an outside auditor has no folder
	configurable(cmd)
	cmd.Flags().StringVar(&f.bundle, "bundle", "", "an evidence `FILE`, from audit collect")
	cmd.Flags().StringVar(&f.earlier, "earlier", "", "the `DIR` of the chain that this one was founded on (default: ledger in the data folder)")
	cmd.Flags().StringVar(&f.trust, "trust", "", "a trust `FILE`: the chain must start with the block that it pins")
	cmd.Flags().StringVar(&f.checkpoint, "checkpoint", "", "from an earlier report: the chain must still lead through it")
	cmd.Flags().StringVar(&f.keep, "keep", "", "a `DIR` of your own that keeps the checkpoint and the replay, for the next run to go on from")
	cmd.Flags().BoolVar(&f.json, "json", false, "print the report as JSON")
	cmd.MarkFlagsOneRequired("data", "fabric", "bundle")
	cmd.MarkFlagsMutuallyExclusive("data", "bundle")
	root.AddCommand(cmd)
}

func (f verifyFlags) run(cmd *cobra.Command) error {
	report, err := f.check(cmd)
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

func (f verifyFlags) check(cmd *cobra.Command) (*audit.Report, error) {
	// Replaying makes much garbage and keeps little.
	debug.SetGCPercent(400)
	slowly := rate.Sometimes{Interval: 5 * time.Second}
	slowly.Do(func() {}) // a short run says nothing
	subject := audit.Subject{Dir: f.dir, Checkpoint: f.checkpoint, Keep: f.keep, Earlier: f.earlierChain, Progress: func(r *audit.Report) {
		slowly.Do(func() {
			cmd.PrintErrf("So far %d blocks, %d records, %d batches and %d anchors; %d damaged\n", r.Blocks, r.Records, r.Batches, r.Anchors, r.Damaged)
		})
	}}
	if f.trust != "" {
		trust, err := fromFile(f.trust, audit.ReadTrust)
		if err != nil {
			return nil, err
		}
		subject.Trust = &trust
	}
	for _, open := range []func(*cobra.Command, *audit.Subject) (func() error, error){f.openBundle, f.findChain, f.openLake} {
		release, err := open(cmd, &subject)
		if err != nil {
			return nil, err
		}
		defer func() { _ = release() }() // it was only read
	}
	if f.past {
		subject.Chain, subject.Peer = firstBlocks(subject.Chain, f.upTo), nil
	}
	return audit.Verify(cmd.Context(), subject)
}

// firstBlocks ends a chain at a height, unless that is 0.
func firstBlocks(chain audit.Chain, height uint64) audit.Chain {
	return func(yield func(*common.Block, error) bool) {
		for block, err := range chain {
			if !yield(block, err) || block.GetHeader().GetNumber()+1 == height {
				return
			}
		}
	}
}

func nothingOpen() error { return nil }

func (f verifyFlags) openBundle(_ *cobra.Command, subject *audit.Subject) (release func() error, err error) {
	if f.bundle == "" {
		return nothingOpen, nil
	}
	file, err := os.Open(f.bundle)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil {
		subject.Evidence, err = audit.OpenEvidence(file, info.Size())
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", f.bundle, err), file.Close())
	}
	return file.Close, nil
}

func (f verifyFlags) openLake(cmd *cobra.Command, subject *audit.Subject) (release func() error, err error) {
	if f.dir == "" {
		return nothingOpen, nil
	}
	ring, err := keys.Load(filepath.Join(f.dir, "keys"))
	if err != nil {
		return nil, fmt.Errorf("the lake cannot be read without the node's keys: %w", err)
	}
	files, err := f.stores.OpenLake(cmd.Context(), f.dir)
	subject.Lake = lake.New(files, ring, os.TempDir())
	return nothingOpen, err
}

func (f verifyFlags) ledgerDir() string { return filepath.Join(f.dir, "ledger") }

// findChain prefers blocks on this machine's disk, which need nothing to be running.
func (f verifyFlags) findChain(cmd *cobra.Command, subject *audit.Subject) (closeChain func() error, err error) {
	path := f.profile
	if f.dir != "" {
		if _, err := os.ReadDir(f.dir); err != nil {
			return nil, fmt.Errorf("--data: %w", err)
		}
		if path, err = f.findProfile(); err != nil {
			return nil, err
		}
	} else if path == "" {
		if f.bundle == "" || subject.Evidence.Chain() == nil {
			return nil, errors.New("there are no blocks to check; name a peer of your own with --fabric, or ask for a bundle with audit ask --chain")
		}
		subject.Chain, subject.Chaincode = subject.Evidence.Chain(), subject.Evidence.Chaincode()
		return nothingOpen, nil
	}
	if path == "" {
		if !embedded.Exists(f.ledgerDir()) {
			return nil, fmt.Errorf("there is no ledger in %s; if this node runs on Fabric, name its profile with --fabric", f.ledgerDir())
		}
		subject.Node, subject.Chaincode = embeddedMSP, ledgerpb.Chaincode
		subject.Chain, subject.StateDir = embedded.ReadBlocks(f.ledgerDir()), filepath.Join(f.ledgerDir(), embedded.StateDir)
		return nothingOpen, nil
	}
	profile, err := ledger.ReadProfile(path)
	if err != nil {
		return nil, err
	}
	subject.Node, subject.Chaincode = profile.MSPID, cmp.Or(profile.Chaincode, ledgerpb.Chaincode)
	conn, err := ledger.Dial(profile)
	if err != nil {
		return nil, err
	}
	subject.Chain, subject.Peer = audit.PeerChain(cmd.Context(), conn), conn
	if dir := fabric.PeerDataOf(path); dir != "" {
		subject.Chain = blocks.ReadPeerFiles(dir, cmp.Or(profile.Channel, ledgerpb.Channel))
	}
	return conn.Close, nil
}

func (f verifyFlags) earlierChain(founder bool) audit.Chain {
	if f.earlier == "" && (!founder || f.dir == "") {
		return nil
	}
	return embedded.ReadBlocks(cmp.Or(f.earlier, f.ledgerDir()))
}

func reportLine(w io.Writer, label, text string) {
	_, _ = fmt.Fprintf(w, "%-13s%s\n", label, safe(text))
}

func printReport(w io.Writer, report *audit.Report) {
	for _, c := range report.Configurations {
		reportLine(w, "Channel", fmt.Sprintf("from block %d: %s; endorsed by %d of %s", c.Block, strings.Join(c.Members, ", "), c.Needed, strings.Join(c.Endorsers, ", ")))
	}
	for _, text := range report.Checked {
		reportLine(w, "Checked", text.EN)
	}
	for _, text := range report.Unchecked {
		reportLine(w, "Not checked", text.EN)
	}
	for _, finding := range report.Findings {
		reportLine(w, "DAMAGED", finding.Text.EN)
	}
	if report.Passed {
		reportLine(w, "Passed", "checkpoint "+report.Checkpoint)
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
