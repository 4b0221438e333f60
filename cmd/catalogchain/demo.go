package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/catalogchain/catalogchain/gateway"
	"github.com/catalogchain/catalogchain/gateway/apps"
	"github.com/catalogchain/catalogchain/gateway/durable"
	"github.com/catalogchain/catalogchain/gateway/sample"
)

const (
	// demoFile is written once the sample city is whole.
	demoFile = "demo.json"
	// demoMark is written first of all. Loading the sample resets an administrator's password, so it
	// is never done in a node's folder that lacks the mark.
	demoMark = ".demo"
)

type demo struct {
	URL      string           `json:"url"`
	Accounts []sample.Account `json:"accounts"`
	// Credential is the sample application's, for a grant's service interface.
	Credential apps.Credential `json:"credential,omitzero"`
}

func init() {
	s := newServing()
	s.http.PlainHTTP, s.founder.Name, s.claim = true, "示例市节点", markDemo
	s.signIn.level = basic // so that the passwords it prints are enough
	cmd := &cobra.Command{
		Use: "demo", Short: "Run a node with a sample city, on this machine only", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := s.checkBackupPlan(); err != nil {
				return err
			}
			if !cmd.Flags().Changed("listen") && !isFree(s.http.Listen) {
				s.http.Listen = freePort
			}
			s.queue.Listen = freePort // NATS's own may be another program's
			if s.profile != "" {
				return s.run(cmd, prepareDemo)
			}
			s.ledgerListen, s.nodeListen = freePort, freePort
			return s.run(cmd, func(cmd *cobra.Command, g *gateway.Gateway) (string, error) {
				city, err := prepareDemo(cmd, g)
				if err != nil {
					return "", err
				}
				district, err := s.startDistrict(cmd, g)
				return city + district, err
			})
		},
	}
	s.signIn.providerFlags(cmd.Flags())
	cmd.Flags().StringVar(&s.dir, "data", "catalogchain-demo", "the `folder` that holds the demo's data")
	cmd.Flags().StringVar(&s.http.Listen, "listen", "127.0.0.1:8080", "the loopback `host:port` to listen on; if the default is taken, a free port")
	cmd.Flags().StringVar(&s.profile, "fabric", "", "a YAML `file` that names a Fabric network, which then keeps the sample for ever")
	s.backupFlags(cmd.Flags())
	root.AddCommand(cmd)
}

func (d demo) save(path string) error {
	var text strings.Builder
	if err := printJSON(&text, d); err != nil {
		return err
	}
	return durable.WriteFile(path, []byte(text.String()))
}

func isFree(address string) bool {
	listener, err := net.Listen("tcp", address)
	return err == nil && listener.Close() == nil
}

func markDemo(dir string) error {
	mark := filepath.Join(dir, demoMark)
	if _, err := os.Stat(mark); err == nil {
		return nil
	}
	if _, err := os.Stat(databaseIn(dir)); err == nil {
		return fmt.Errorf("%s holds a node that is not a demo; use serve, or another folder", dir)
	}
	return durable.WriteFile(mark, nil)
}

// prepareDemo loads the sample city unless that was done, and says how to sign in.
func prepareDemo(cmd *cobra.Command, g *gateway.Gateway) (string, error) {
	var d demo
	path := filepath.Join(g.Dir, demoFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if d.Accounts, err = sample.Load(cmd.Context(), g); err == nil {
			d.Credential, err = sample.Call(cmd.Context(), g, d.Accounts)
		}
		if err == nil {
			err = sample.Watch(cmd.Context(), g, d.Accounts, d.Credential)
		}
	} else if err == nil && json.Unmarshal(text, &d) != nil {
		err = fmt.Errorf("%s is damaged; delete it to get new passwords", path)
	}
	if err != nil {
		return "", err
	}
	d.URL = g.Accounts.PublicURL
	if err := d.save(path); err != nil {
		return "", err
	}
	var out strings.Builder
	rows := [][]string{{"", "USERNAME", "PASSWORD", "ROLE", "NAME"}}
	for _, a := range d.Accounts {
		rows = append(rows, []string{"", a.Username, a.Password, string(a.Role), a.DisplayName})
	}
	printTable(&out, rows)
	return fmt.Sprintf("Open %s and sign in as one of these; start with the first.\n\n%s\n"+
		"%s has these passwords, and a token for each account to put in CATALOGCHAIN_TOKEN.\n\n", d.URL, &out, path), nil
}
