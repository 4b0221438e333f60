package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/catalogchain/catalogchain/gateway"
	"github.com/catalogchain/catalogchain/gateway/api"
	"github.com/catalogchain/catalogchain/gateway/monitor"
	"github.com/catalogchain/catalogchain/gateway/server"
	"github.com/catalogchain/catalogchain/web"
)

func init() {
	s := newServing()
	cmd := &cobra.Command{
		Use: "serve", Short: "Run a node: the console, the API and the workers", Args: cobra.NoArgs,
		Long: "Run a node: the console, the API and the workers, on an embedded ledger or on Hyperledger Fabric.\n" +
			"On an empty folder it sets itself up and prints a one-time link for the first administrator.\n" +
			"Each flag is also a key of the --config file, and a variable such as CATALOGCHAIN_PUBLIC_URL.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := s.agree(cmd.Flags()); err != nil {
				return err
			}
			return s.run(cmd, s.greet)
		},
	}
	s.flags(cmd.Flags())
	configurable(cmd)
	root.AddCommand(cmd)
}

// run serves until the command's context ends. Once the node is open, and before any request is
// answered, it calls prepare, whose text it prints.
func (s *serving) run(cmd *cobra.Command, prepare func(*cobra.Command, *gateway.Gateway) (string, error)) (err error) {
	ctx, log := cmd.Context(), slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	if s.dir == "" {
		return errors.New("--data names no folder")
	}
	signIn, err := s.signIn.config()
	if err != nil {
		return err
	}
	go paceCollector(ctx)
	defer limitStop(ctx, s.http.Drain+stopLimit, log)()
	s.http.AuthorityDir, s.http.Log = filepath.Join(s.dir, "tls"), log
	front, err := server.Listen(s.http)
	if err != nil {
		return err
	}
	defer front.Close()
	if s.claim != nil {
		if err := s.claim(s.dir); err != nil {
			return err
		}
	}

	if err := s.checkFounding(ctx); err != nil {
		return err
	}
	host, err := openLedger(s.dir, s.profile, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, host.Close()) }()
	config := gateway.Config{Dir: s.dir, Conn: host.Conn, Queue: s.queueConfig(front), Stores: s.stores, Member: s.member, SignIn: signIn, Log: log}
	config.Keys = s.keys
	config.Front = monitor.Front{URL: front.URL, TLS: front.TLS()}
	config.Backups = s.backupConfig()
	if host.embedded != nil {
		config.Node = s.founder
	}
	g, err := gateway.Open(ctx, config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, g.Close()) }()
	g.Accounts.PublicURL = front.URL

	if s.ledgerListen != "" && host.embedded == nil {
		return errors.New("--ledger-listen: this node has joined another's ledger, and has none of its own")
	} else if s.ledgerListen != "" {
		address, err := host.embedded.Listen(s.ledgerListen, s.ledgerHosts...)
		if err != nil {
			return fmt.Errorf("--ledger-listen: %w", err)
		}
		log.Info("the ledger is open to Fabric clients", "address", address)
		g.Cascade.Host = newAdmission(host.embedded, address, s.ledgerHosts)
	}
	stop, err := s.answerNodes(ctx, g)
	if err != nil {
		return fmt.Errorf("--node-listen: %w", err)
	}
	defer stop()
	console, err := web.New(g, web.Config{PublicURL: front.URL, Log: log})
	if err != nil {
		return err
	}
	routes := http.NewServeMux()
	routes.Handle("/api/", api.InStep(g, api.New(g)))
	routes.Handle("/", api.InStep(g, api.ServiceInterface(g, console)))

	text, err := prepare(cmd, g)
	if err != nil {
		return err
	}
	if s.beforeStop != nil {
		defer func() { err = errors.Join(err, s.beforeStop()) }()
	}
	// This line comes last, so whoever waits for it has the rest.
	if err := printLines(cmd.OutOrStdout(), text+"catalogchain is ready at "+front.URL); err != nil {
		return err
	}
	return front.Serve(ctx, routes, g.Health.Down)
}

// stopLimit is above all that requests, logs and jobs are given to finish.
const stopLimit = time.Minute

// limitStop ends a process that is still stopping long after ctx ended, as one is that waits for
// room on its disk. That loses no more than a crash does.
func limitStop(ctx context.Context, limit time.Duration, log *slog.Logger) (stopped func()) {
	done := make(chan struct{})
	context.AfterFunc(ctx, func() {
		select {
		case <-done:
		case <-time.After(limit):
			log.Error("the server has not stopped in time, and ends now", "after", limit)
			os.Exit(1)
		}
	})
	return func() { close(done) }
}

// greet tells the operator what is left to do on a new node.
func (s *serving) greet(cmd *cobra.Command, g *gateway.Gateway) (string, error) {
	if node, err := g.Node(); err == nil {
		for flag, value := range map[string]string{"prefix": node.Prefix, "node-name": node.Name} {
			if given := cmd.Flags().Lookup(flag); given.Changed && given.Value.String() != value {
				return "", fmt.Errorf("this ledger was founded with --%s %s, which cannot be changed", flag, value)
			}
		}
	}
	text, err := firstLinks(cmd.Context(), g)
	if err != nil || text == "" {
		return "", err
	}
	if !s.http.PlainHTTP && s.http.CertFile == "" {
		text += fmt.Sprintf("Have browsers trust %s, and set CATALOGCHAIN_CA to it for the command line.\n\n",
			filepath.Join(s.http.AuthorityDir, server.AuthorityFile))
	}
	return text, nil
}
