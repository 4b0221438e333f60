package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/netip"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/catalogchain/catalogchain/gateway"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/cascade"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/sample"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

const (
	demoDistrict = "district"
	freePort     = "127.0.0.1:0"
)

var demoAdmin = access.Principal{Account: "demo", Name: "demo", Role: access.SysAdmin}

// startDistrict runs a second node on the demo's ledger, with its own folder and console, until the
// city's node stops. It says how to sign in there.
func (s *serving) startDistrict(cmd *cobra.Command, city *gateway.Gateway) (string, error) {
	d := newServing()
	d.signIn.level = s.signIn.level
	// Under another host name, a browser can be signed in to both consoles at once.
	d.dir, d.http.Listen, d.http.PlainHTTP, d.nodeListen = filepath.Join(city.Dir, demoDistrict), "localhost:0", true, freePort
	if err := admitDistrict(cmd.Context(), city, d.dir); err != nil {
		return "", err
	}
	ctx, stop := context.WithCancel(cmd.Context())
	quiet := new(cobra.Command)
	quiet.SetContext(ctx)
	quiet.SetOut(io.Discard)
	quiet.SetErr(cmd.ErrOrStderr())
	ready, ended := make(chan string, 1), make(chan error, 1)
	go func() {
		ended <- d.run(quiet, func(_ *cobra.Command, g *gateway.Gateway) (string, error) {
			text, err := prepareDistrict(ctx, city, g)
			if err == nil {
				ready <- text
			}
			return "", err
		})
	}()
	select {
	case err := <-ended:
		stop()
		return "", err
	case text := <-ready:
		s.beforeStop = func() error { stop(); return <-ended }
		return text, nil
	}
}

// admitDistrict takes the invitation at each start, since the ledger then has another port.
func admitDistrict(ctx context.Context, city *gateway.Gateway, dir string) error {
	request, err := requestToJoin(dir, cascade.JoinRequest{ID: demoDistrict, Name: sample.DistrictName, Prefix: "311", Division: sample.DistrictDivision})
	if err == nil && !city.Index.Reader().Item(ledgerpb.NodeKey(demoDistrict)).Found() {
		_, err = city.Cascade.Admit(ctx, demoAdmin, request)
	}
	if err != nil {
		return err
	}
	return joinLedger(dir, city.Cascade.Host.Invitation())
}

func prepareDistrict(ctx context.Context, city, g *gateway.Gateway) (string, error) {
	if err := errors.Join(allowNode(ctx, city, g), allowNode(ctx, g, city)); err != nil {
		return "", err
	}
	var d demo
	path := filepath.Join(g.Dir, demoFile)
	err := readJSONFile(path, &d)
	if errors.Is(err, fs.ErrNotExist) {
		d.Accounts, err = sample.LoadDistrict(ctx, city, g)
	}
	if err != nil {
		return "", err
	}
	d.URL = g.Accounts.PublicURL
	return fmt.Sprintf("The district %s has its own node and console at %s\nSign in there as %s with %s; %s has its other accounts.\n\n",
		sample.DistrictName, d.URL, d.Accounts[0].Username, d.Accounts[0].Password, path), d.save(path)
}

// allowNode puts another node's present port on a node's allow-list, in place of its last.
func allowNode(ctx context.Context, g, other *gateway.Gateway) error {
	note := "node " + other.NodeID
	allowed, err := g.Sources.AllowedHosts(ctx, demoAdmin, page.Request{Limit: page.MaxLimit})
	for _, host := range allowed.Items {
		if host.Note == note {
			err = errors.Join(err, g.Sources.Disallow(ctx, demoAdmin, host.ID))
		}
	}
	address, parseErr := netip.ParseAddrPort(other.Index.Reader().Record(ledgerpb.EndpointKey(other.NodeID)).GetEndpoint().GetAddress())
	if err := errors.Join(err, parseErr); err != nil {
		return err
	}
	_, err = g.Sources.Allow(ctx, demoAdmin, source.Rule{Network: address.Addr().String(), Port: int(address.Port()), Note: note})
	return err
}
