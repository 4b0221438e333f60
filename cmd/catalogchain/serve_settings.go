package main

import (
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway"
	"github.com/catalogchain/catalogchain/gateway/backup"
	"github.com/catalogchain/catalogchain/gateway/broker"
	"github.com/catalogchain/catalogchain/gateway/cluster"
	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/gateway/server"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

const defaultData = "catalogchain-data"

// serving holds the settings of a server. Each has a flag, and a comment in catalogchain.yaml.
type serving struct {
	dir     string
	http    server.Config
	profile string
	queue   broker.Config
	signIn  signingIn
	stores  gateway.Stores
	member  cluster.Profile
	keys    keys.Options
	// nodeListen is where other nodes are answered, and nodeAddress how they reach that.
	nodeListen, nodeAddress string
	backups                 backup.Plan
	// claim, if set, may refuse the folder once the other settings have passed.
	claim func(dir string) error
	// beforeStop, if prepare sets it, ends what needs the node to be still open.
	beforeStop func() error

	// The rest apply to the embedded ledger only.
	founder      *ledgerpb.Node
	ledgerListen string
	ledgerHosts  []string
}

func newServing() *serving {
	return &serving{founder: &ledgerpb.Node{Id: embeddedMSP, Name: "市级节点", Kind: rules.NodeCity, Prefix: "310"}}
}

func allSettings() *pflag.FlagSet {
	flags := pflag.NewFlagSet("serve", pflag.ContinueOnError)
	newServing().flags(flags)
	return flags
}

// storeFlags say where the node's data is. Commands that work without a server take only these.
func (s *serving) storeFlags(flags *pflag.FlagSet) {
	pathVar(flags, &s.dir, "data", defaultData, "the `folder` that holds the node's data")
	pathVar(flags, &s.profile, "fabric", "", "a YAML `file` that names a Fabric network to use in place of the embedded ledger")
	s.addOutsideStoreFlags(flags)
}

func (s *serving) flags(flags *pflag.FlagSet) {
	s.storeFlags(flags)
	flags.StringVar(&s.http.Listen, "listen", "127.0.0.1:8443", "the `host:port` to listen on; :8443 is every interface")
	flags.StringVar(&s.http.PublicURL, "public-url", "", "the `address` that users type, as in https://catalog.example:8443")
	pathVar(flags, &s.http.CertFile, "tls-cert", "", "a PEM `file` with the certificate chain (default: issued by the node's own authority)")
	pathVar(flags, &s.http.KeyFile, "tls-key", "", "a PEM `file` with that certificate's key")
	flags.BoolVar(&s.http.PlainHTTP, "http", false, "serve plain HTTP, on a loopback address only")
	flags.StringSliceVar(&s.http.TrustedProxies, "trusted-proxy", nil, "`addresses` or ranges whose X-Forwarded-For is believed")
	flags.DurationVar(&s.http.Drain, "drain", 0, "how `long` to go on answering after a stop signal, while /readyz says 503")
	flags.StringVar(&s.founder.Name, "node-name", s.founder.Name, "the node's `name`, when a new embedded ledger is founded")
	flags.StringVar(&s.founder.Prefix, "prefix", s.founder.Prefix, "3 to 8 `digits` that start the node's codes, when a new embedded ledger is founded")
	flags.StringVar(&s.ledgerListen, "ledger-listen", "", "a `host:port` on which the embedded ledger also serves Fabric clients, over TLS")
	flags.StringSliceVar(&s.ledgerHosts, "ledger-host", nil, "the `names` by which those clients reach it (default: that host)")
	flags.StringVar(&s.nodeListen, "node-listen", "", "a `host:port` on which to answer the chain's other nodes, over mutual TLS")
	flags.StringVar(&s.nodeAddress, "node-address", "", "the `host:port` by which they reach it (default: that one)")
	s.backupFlags(flags)
	s.addQueueFlags(flags)
	s.signIn.flags(flags)
	s.addGatewayFlags(flags)
	s.addKeyFlags(flags)

	for _, name := range []string{"listen", "ledger-listen", "node-listen", "node-address"} {
		checked(flags, name, checkHostPort)
	}
	checked(flags, "public-url", func(text string) error {
		_, err := server.ParsePublicURL(text)
		return err
	})
	checked(flags, "trusted-proxy", func(text string) error { return server.CheckProxies(strings.Split(text, ",")) })
	checked(flags, "node-name", func(text string) error {
		return rules.CheckNode(&ledgerpb.Node{Id: embeddedMSP, Name: text, Kind: rules.NodeCity, Prefix: "310"})
	})
	checked(flags, "prefix", func(text string) error {
		return rules.CheckNode(&ledgerpb.Node{Id: embeddedMSP, Name: embeddedMSP, Kind: rules.NodeCity, Prefix: text})
	})
}

// agree refuses settings that are each right and cannot hold together.
func (s *serving) agree(flags *pflag.FlagSet) error {
	errs := []error{s.checkBackupPlan()}
	for _, pair := range [][2]string{
		{"tls-cert", "tls-key"}, {"tls-key", "tls-cert"}, {"node-address", "node-listen"}, {"ledger-host", "ledger-listen"},
		{"oidc-issuer", "oidc-client-id"}, {"oidc-client-id", "oidc-issuer"},
	} {
		if flags.Changed(pair[0]) && !flags.Changed(pair[1]) {
			errs = append(errs, fmt.Errorf("%s needs --%s too", origin(flags.Lookup(pair[0])), pair[1]))
		}
	}
	for _, name := range []string{"node-name", "prefix", "ledger-listen"} {
		if flags.Changed(name) && s.profile != "" {
			errs = append(errs, fmt.Errorf("%s is for an embedded ledger, but there is also %s", origin(flags.Lookup(name)), origin(flags.Lookup("fabric"))))
		}
	}
	return errors.Join(errs...)
}

func checkHostPort(text string) error {
	_, port, err := net.SplitHostPort(text)
	if _, notPort := strconv.ParseUint(port, 10, 16); err != nil || notPort != nil {
		return fmt.Errorf("%q is not host:port, as in 127.0.0.1:8443 or :8443", text)
	}
	return nil
}
