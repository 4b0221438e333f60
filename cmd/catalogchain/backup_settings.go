package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/catalogchain/catalogchain/gateway/backup"
	"github.com/catalogchain/catalogchain/network/fabric"
)

// archiveFlags are the settings that the command backup shares with the server.
func (s *serving) archiveFlags(flags *pflag.FlagSet) {
	flags.StringSliceVar(&s.backups.Keys, "backup-key", nil, "the public `keys` that backups are encrypted to; any one's private key opens them")
	pathVar(flags, &s.backups.Dir, "backup-dir", "", "a `folder` for backups, to which the server writes one each day")
	flags.BoolVar(&s.backups.WithoutLake, "backup-without-lake", false, "leave out a lake in S3 that is copied by other means")
	checked(flags, "backup-key", func(text string) (err error) {
		for key := range strings.SplitSeq(text, ",") {
			if _, err = backup.ParseKey(key); err != nil {
				break
			}
		}
		return err
	})
}

func (s *serving) backupFlags(flags *pflag.FlagSet) {
	s.archiveFlags(flags)
	flags.IntVar(&s.backups.Hour, "backup-hour", 1, "the `hour` of the day's backup, by China Standard Time")
	flags.IntVar(&s.backups.KeepDays, "backup-keep-days", 14, "the `days` after which a backup in that folder is deleted; 0 is never")
	checked(flags, "backup-hour", between(0, 23))
	checked(flags, "backup-keep-days", between(0, 36500))
}

func between(least, most int64) func(string) error {
	return func(text string) error {
		if n, _ := strconv.ParseInt(text, 0, 64); n < least || n > most { // the flag has parsed it
			return fmt.Errorf("%s is not from %d to %d", text, least, most)
		}
		return nil
	}
}

func (s *serving) checkBackupPlan() error {
	if s.backups.WithoutLake && s.stores.Lake.URL == "" {
		return errors.New("backup-without-lake is for a lake in S3; this one is in the data folder, and would be lost with it")
	}
	if s.backups.Dir == "" {
		return nil
	} else if len(s.backups.Keys) == 0 {
		return errors.New("backup-dir needs backup-key, the public key to encrypt to; `catalogchain key new -o FILE` makes a pair")
	}
	own := []string{s.dir}
	if s.profile != "" && fabric.PeerDataOf(s.profile) != "" {
		own = append(own, filepath.Dir(s.profile))
	}
	for _, dir := range own {
		if below(dir, s.backups.Dir) != "" {
			return fmt.Errorf("backup-dir is inside %s, and would be lost with it", dir)
		}
	}
	return nil
}

// below gives the name of path within dir, or "" if it is elsewhere.
func below(dir, path string) string {
	dir, _ = filepath.Abs(dir) // without a working folder, Rel fails too
	path, _ = filepath.Abs(path)
	if name, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(name) {
		return filepath.ToSlash(name)
	}
	return ""
}

func (s *serving) backupConfig() backup.Config {
	return backup.Config{Plan: s.backups, Ledger: s.ledgerToKeep, Program: programVersion()}
}
