package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/catalogchain/catalogchain/gateway/activity"
	"github.com/catalogchain/catalogchain/gateway/backup"
	"github.com/catalogchain/catalogchain/gateway/store"
)

func init() {
	s := newServing()
	cmd := &cobra.Command{
		Use: "backup", Short: "Write an encrypted copy of a node, running or not, from its folder", Args: cobra.NoArgs,
		Long: "Write one moment of a node to an archive: keys, database, lake, queue and ledger, on Fabric its peer and orderers too.\n" +
			"Run it on the node's machine, as the node's user. Writes go on meanwhile. Only a private key opens the archive.",
		Example: "  catalogchain backup --data /var/lib/catalogchain --backup-key $(catalogchain key new -o operator.key) -o node.backup",
		RunE:    func(cmd *cobra.Command, _ []string) error { return s.backUp(&call{Command: cmd}) },
	}
	s.storeFlags(cmd.Flags())
	s.archiveFlags(cmd.Flags())
	cmd.Flags().StringP("output", "o", "", "the new `FILE` to write, or - for standard output (default: named by node and time, in --backup-dir or here)")
	cmd.Flags().Bool("json", false, "print the record as JSON")
	configurable(cmd)
	root.AddCommand(cmd)

	paged(remote(cmd, "list", "List the node's backups", func(c *call) error {
		return c.list(c.path("/backups"), "id", "started_at", "state", "origin", "bytes", "file", "failure")
	}))
	remote(cmd, "status", "Show the server's plan of backups, and the last that is done", func(c *call) error {
		return c.show("GET", "/backup-status", nil, "dir=plan.dir", "keys=plan.keys", "hour=plan.hour", "keep_days=plan.keep_days", "last=last.started_at", "file=last.file")
	})
	remote(cmd, "start", "Have the server write a backup where its settings say, and wait for it", startBackup)
}

func startBackup(c *call) error {
	var b backup.Backup
	err := c.do("POST", "/backups", nil, &b)
	for tell := tellProgress(c); err == nil && b.State == backup.Running; tell(b.Bytes, b.Total) {
		time.Sleep(200 * time.Millisecond)
		err = c.do("GET", "/backups/"+strconv.FormatInt(b.ID, 10), nil, &b)
	}
	if err != nil {
		return err
	} else if b.State == backup.Failed {
		return fmt.Errorf("backup %d failed: %s", b.ID, b.Failure)
	}
	return printBackup(c, b)
}

// tellProgress reports on standard error, and says nothing of a short run.
func tellProgress(c *call) func(bytes, total int64) {
	last := time.Now()
	return func(bytes, total int64) {
		if time.Since(last) < 5*time.Second {
			return
		}
		if last = time.Now(); total > 0 {
			c.PrintErrf("So far %s of %s\n", humanize.IBytes(uint64(bytes)), humanize.IBytes(uint64(total)))
		} else {
			c.PrintErrf("So far %s\n", humanize.IBytes(uint64(bytes)))
		}
	}
}

func printBackup(c *call, b backup.Backup) error {
	return c.print(b, func() {
		c.say("Saved %s: %d files, %s before compression, %s", b.File, b.Files, humanize.IBytes(uint64(b.Bytes)), b.Digest)
	})
}

func (s *serving) backUp(c *call) (err error) {
	ctx := c.Context()
	if len(s.backups.Keys) == 0 {
		return errors.New("give --backup-key, the public key to encrypt to; `catalogchain key new -o FILE` makes a pair")
	}
	if _, err := os.Stat(filepath.Join(s.dir, "keys")); err != nil {
		return fmt.Errorf("%s is not a node's data folder: %w", s.dir, err)
	}
	file, out, err := s.backupOutput(c)
	if err == nil {
		err = cmp.Or(s.checkBackupPlan(), store.CheckCurrent(ctx, s.stores.Database, databaseIn(s.dir)))
	}
	if err != nil {
		return err
	}
	source := backup.Source{Dir: s.dir, Ledger: s.ledgerToKeep, Program: programVersion()}
	if source.DB, err = s.stores.OpenDatabase(ctx, s.dir); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, source.DB.Close()) }()
	if !s.backups.WithoutLake {
		if source.Lake, err = s.stores.OpenLake(ctx, s.dir); err != nil {
			return err
		}
	}
	if err := activity.Leave(ctx, source.DB, "backup", fmt.Sprintf("%s, to %.200s", file, strings.Join(s.backups.Keys, ", "))); err != nil {
		return err
	}
	b, err := source.Take(ctx, file, out, s.backups.Keys, tellProgress(c))
	if err != nil {
		return err
	}
	return printBackup(c, b)
}

func (s *serving) backupOutput(c *call) (file string, out backup.Output, err error) {
	if file = c.flag("output"); file == "-" {
		if term.IsTerminal(int(os.Stdout.Fd())) {
			return "", nil, errors.New("standard output is a terminal; pipe it, or give -o FILE")
		}
		c.SetOut(c.ErrOrStderr())
		return file, func(write func(io.Writer) error) error {
			buffered := bufio.NewWriterSize(os.Stdout, 1<<20)
			return cmp.Or(write(buffered), buffered.Flush())
		}, nil
	}
	if file == "" {
		node, err := s.nodeID()
		if err != nil {
			return "", nil, err
		}
		file = filepath.Join(s.backups.Dir, backup.FileName(node, time.Now()))
	}
	if file, err = filepath.Abs(file); err != nil {
		return "", nil, err
	}
	if _, err := os.Lstat(file); err == nil {
		return "", nil, fmt.Errorf("%s exists, and may be the only good backup; name a new file", file)
	}
	return file, backup.ToFile(file), nil
}
