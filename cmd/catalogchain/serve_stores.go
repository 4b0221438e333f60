package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/network/embedded"
)

func (s *serving) addOutsideStoreFlags(flags *pflag.FlagSet) {
	secretVar(flags, &s.stores.Database, "database", "the postgres:// address of the node's database (default: SQLite in its folder)")
	flags.StringVar(&s.stores.Lake.URL, "lake", "", "the `address` of an S3-compatible lake, as in https://HOST/BUCKET/PREFIX (default: in the node's folder)")
	flags.StringVar(&s.stores.Lake.AccessKey, "lake-access-key", "", "the access key's `id` there")
	secretVar(flags, &s.stores.Lake.SecretKey, "lake-secret-key", "that key's secret")
	pathVar(flags, &s.stores.Lake.CA, "lake-ca", "", "a PEM `file` with the authority of that store (default: the system's)")
}

func (s *serving) addGatewayFlags(flags *pflag.FlagSet) {
	flags.StringVar(&s.member.Name, "gateway-name", "", "this gateway's `name` among the node's (default: the host's)")
	flags.BoolVar(&s.member.NoWork, "no-work", false, "only answer requests, and leave jobs and schedules to the node's other gateways")
}

// checkFounding keeps a further gateway that was given no profile from founding a ledger of its own.
func (s *serving) checkFounding(ctx context.Context) error {
	if s.stores.Database == "" && s.member.NoWork {
		return errors.New("--no-work leaves the work to other gateways, which needs the setting database")
	}
	if s.stores.Database == "" || s.profile != "" || joinedProfile(s.dir) != "" || embedded.Exists(filepath.Join(s.dir, "ledger")) {
		return nil
	}
	db, err := s.stores.OpenDatabase(ctx, s.dir)
	if err != nil {
		return err
	}
	used, err := store.Used(ctx, db)
	if used {
		err = fmt.Errorf("the database belongs to a node, and %s holds no ledger: give --fabric with the node's profile", s.dir)
	}
	return errors.Join(err, db.Close())
}
