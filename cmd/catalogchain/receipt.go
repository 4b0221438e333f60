package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/catalogchain/catalogchain/gateway/audit"
)

func init() {
	parent := group("receipt", "Get and check offline proofs of a record")

	get := saving(remote(parent, "get CODE", "Save a receipt for an entry's published version, or for another of its records", func(c *call) error {
		return c.save("GET", c.path("/entries/{}/receipt", "version", "record"), nil)
	}))
	get.Flags().Uint32("version", 0, "another version")
	get.Flags().String("record", "", "a record that audit provenance names, such as grant/310-4")
	get.MarkFlagsMutuallyExclusive("version", "record")

	trust := saving(remote(parent, "trust", "Save the trust file, which says whose signatures a receipt needs", func(c *call) error {
		return c.save("GET", c.path("/trust", "block"), nil)
	}))
	trust.Flags().Uint64("block", 0, "as of this block, for a receipt from before the endorsers changed")

	parent.AddCommand(receiptVerify())
}

func receiptVerify() *cobra.Command {
	cmd := &cobra.Command{
		Use: "verify FILE --trust FILE", Short: "Check a receipt; no server or network is needed", Args: cobra.ExactArgs(1),
	}
	trustPath := cmd.Flags().String("trust", "", "the trust `FILE`, from receipt trust on a node that you trust")
	asJSON := cmd.Flags().Bool("json", false, "print the proof, with the whole record, as JSON")
	_ = cmd.MarkFlagRequired("trust") // the flag exists
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		trust, err := fromFile(*trustPath, audit.ReadTrust)
		if err != nil {
			return err
		}
		receipt, err := fromFile(args[0], audit.ReadReceipt)
		if err != nil {
			return err
		}
		proof, err := receipt.Verify(trust)
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), proof)
		}
		printTable(cmd.OutOrStdout(), [][]string{
			{"record:", fmt.Sprintf("%s, revision %d", proof.Record, proof.Revision)},
			{"entry:", strings.TrimSpace(proof.Entry + " " + proof.Name)},
			{"written:", proof.WrittenAt.Local().Format(time.DateTime) + " by " + proof.WrittenBy},
			{"digest:", proof.Digest},
			{"endorsed by:", strings.Join(proof.Endorsers, ", ")},
			{"trust file:", proof.Trust},
		})
		return printLines(cmd.OutOrStdout(), "The receipt holds: this record was on the chain. It does not show that the record is still current.")
	}
	return cmd
}

func fromFile[T any](path string, read func(io.Reader) (T, error)) (value T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return value, err
	}
	defer file.Close()
	if value, err = read(file); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return value, err
}
