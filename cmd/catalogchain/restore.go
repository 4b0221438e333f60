package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/catalogchain/catalogchain/gateway/audit"
	"github.com/catalogchain/catalogchain/gateway/backup"
	"github.com/catalogchain/catalogchain/gateway/platform"
)

// restored is the report of a restore.
type restored struct {
	Backup backup.Header `json:"backup"`
	Files  int           `json:"files"`
	// Verify is of the node as it was at the backup's moment.
	Verify *audit.Report `json:"verify,omitempty"`
	// Later is absent unless a ledger that went on after the backup was at hand.
	Later *later   `json:"later,omitempty"`
	Notes []string `json:"notes"`
}

func (r *restored) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func init() {
	s := newServing()
	const usage = "restore FILE"
	cmd := &cobra.Command{
		Use: usage, Short: "Make a node's folder from a backup, and verify it; no server is needed", Args: argumentsOf(usage),
		Long: "Unpack a backup (- is standard input) into an empty folder, and verify the copy. If the ledger went on after the\n" +
			"backup, apply its later erasures and name the batches that the lake lacks. None of the node's work is started.\n" +
			"An archive that is refused leaves nothing behind. The exit status is also 1 if the copy does not pass verify.",
		Example: "  catalogchain restore node.backup --identity operator.key --data /var/lib/catalogchain",
		RunE:    func(cmd *cobra.Command, args []string) error { return s.restore(&call{Command: cmd, args: args}) },
	}
	s.storeFlags(cmd.Flags())
	cmd.Flags().StringP("identity", "i", "", "the `FILE` with a private key that the backup was encrypted to")
	cmd.Flags().String("later-ledger", "", "the `folder` of the same embedded ledger, if it has outlived the rest of the node")
	cmd.Flags().String("checkpoint", "", "from a report of verify before the backup: the copy's chain must lead through it")
	cmd.Flags().Bool("json", false, "print the report as JSON")
	_ = cmd.MarkFlagRequired("identity") // the flag exists
	configurable(cmd)
	root.AddCommand(cmd)
}

func (s *serving) restore(c *call) error {
	identities, err := readIdentities(c)
	if err != nil {
		return err
	} else if len(identities) == 0 || s.dir == "" {
		return errors.New("--identity or --data is empty")
	}
	from, size := c.InOrStdin(), int64(0)
	if c.args[0] != "-" {
		file, err := os.Open(c.args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		if info, err := file.Stat(); err == nil {
			size = info.Size()
		}
		from = file
	}
	archive, err := backup.Open(bufio.NewReaderSize(from, 1<<20), identities...)
	if err != nil {
		return fmt.Errorf("%s: %w", c.args[0], err)
	}
	report := &restored{Backup: archive.Header, Notes: []string{}}
	site, err := s.siteFor(c.Context(), archive.Header)
	if err != nil {
		return err
	}
	if err := s.fill(c, site, archive, size, report); err != nil {
		return errors.Join(fmt.Errorf("%s: %w\nNothing was restored", c.args[0], err), site.abandon(c.Context()))
	}
	if report.Verify != nil {
		err = verdict(report.Verify)
	} else {
		err = errors.New("the copy could not be verified, since its ledger is out of reach")
	}
	if caughtUp := s.catchUp(c, site, report); caughtUp != nil {
		err = errors.Join(err, fmt.Errorf("following the ledger: %w", caughtUp))
	}
	if err != nil {
		err = fmt.Errorf("restored to %s, but %w", s.dir, err)
	}
	return cmp.Or(c.print(report, func() { printRestored(c.OutOrStdout(), s.dir, report) }), err)
}

// fill does all that can still be undone, and then puts the node in its place.
func (s *serving) fill(c *call, site *site, archive *backup.Archive, size int64, report *restored) (err error) {
	tell := tellProgress(c)
	target := site.target()
	target.Progress = func(bytes int64) { tell(bytes, size) }
	if report.Files, err = archive.Unpack(c.Context(), target); err != nil {
		return err
	}
	if report.Verify, err = site.verify(c, archive.Header); err != nil {
		return err
	}
	if dir := c.flag("later-ledger"); dir != "" {
		if err := takeLaterLedger(dir, target.Data, archive.Header); err != nil {
			return fmt.Errorf("--later-ledger: %w", err)
		}
	}
	return site.publish(c.Context(), archive.Header)
}

func printRestored(w io.Writer, dir string, r *restored) {
	reportLine(w, "Restored", fmt.Sprintf("node %s as of %s, %d files, to %s", r.Backup.Node, platform.Clock(r.Backup.Moment), r.Files, dir))
	if r.Verify != nil {
		printReport(w, r.Verify)
	}
	if r.Later != nil {
		reportLine(w, "Caught up", fmt.Sprintf("with the ledger at %d blocks, and applied its erasures", r.Later.Height))
		for _, b := range r.Later.Batches {
			reportLine(w, "LACKING", fmt.Sprintf("batch %d of %s: %d rows from task %s at %s", b.Number, b.Entry, b.Rows, b.Task, platform.Clock(b.RecordedAt)))
		}
		if parts := r.Later.LogParts; len(parts) > 0 {
			reportLine(w, "LACKING", fmt.Sprintf("the log lines under %d anchors, such as %s", len(parts), parts[0]))
		}
	}
	for _, note := range r.Notes {
		reportLine(w, "Note", note)
	}
}
