package ledger

import (
	"bytes"
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"go.yaml.in/yaml/v3"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"

	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Profile says how a gateway reaches a ledger over the network.
type Profile struct {
	Channel   string `yaml:"channel"`
	Chaincode string `yaml:"chaincode"`
	MSPID     string `yaml:"msp_id"`
	// Certificate and Key are the files of the gateway's identity.
	Certificate string `yaml:"certificate"`
	Key         string `yaml:"key"`
	// Peers has the node's own first. The others stand in for it, and vouch for its height.
	Peers []Peer `yaml:"peers"`
}

// Peer is one way into the ledger.
type Peer struct {
	Address    string `yaml:"address"`
	TLSCA      string `yaml:"tls_ca"`
	ServerName string `yaml:"server_name,omitempty"`
	MSPID      string `yaml:"msp_id,omitempty"` // the profile's own if absent
}

// ReadProfile reads a YAML profile. Paths in it are relative to the file.
func ReadProfile(path string) (Profile, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return Profile{}, err
	}
	var p Profile
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&p); err != nil {
		return Profile{}, fmt.Errorf("%s: %w", path, err)
	}
	if p.MSPID == "" || p.Certificate == "" || p.Key == "" || len(p.Peers) == 0 {
		return Profile{}, fmt.Errorf("%s: msp_id, certificate, key and peers are required", path)
	}
	files := []*string{&p.Certificate, &p.Key}
	for i := range p.Peers {
		if p.Peers[i].Address == "" || p.Peers[i].TLSCA == "" {
			return Profile{}, fmt.Errorf("%s: peers[%d]: address and tls_ca are required", path, i)
		}
		files = append(files, &p.Peers[i].TLSCA)
	}
	for _, file := range files {
		if !filepath.IsAbs(*file) {
			*file = filepath.Join(filepath.Dir(path), *file)
		}
	}
	return p, nil
}

// Dial prepares connections to a profile's peers. None needs to be up yet.
func Dial(p Profile) (*Conn, error) {
	certificate, err := os.ReadFile(p.Certificate)
	if err != nil {
		return nil, err
	}
	key, err := os.ReadFile(p.Key)
	if err != nil {
		return nil, err
	}
	c, err := newConn(cmp.Or(p.Channel, ledgerpb.Channel), cmp.Or(p.Chaincode, ledgerpb.Chaincode), p.MSPID, certificate, key)
	if err != nil {
		return nil, err
	}
	for _, peer := range p.Peers {
		link, err := peer.dial()
		if err == nil {
			err = c.add(link, cmp.Or(peer.MSPID, p.MSPID))
		}
		if err != nil {
			return nil, errors.Join(fmt.Errorf("peer %s: %w", peer.Address, err), c.Close())
		}
	}
	return c, nil
}

func (p Peer) dial() (*grpc.ClientConn, error) {
	authority, err := os.ReadFile(p.TLSCA)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(authority) {
		return nil, fmt.Errorf("%s holds no certificate", p.TLSCA)
	}
	retry := backoff.DefaultConfig
	retry.BaseDelay, retry.MaxDelay = 100*time.Millisecond, 2*time.Second
	return grpc.NewClient(p.Address,
		grpc.WithTransportCredentials(credentials.NewClientTLSFromCert(roots, p.ServerName)),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: retry, MinConnectTimeout: 5 * time.Second}),
		// A stock peer hangs up on a client that pings more often than once a minute.
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 70 * time.Second, Timeout: 10 * time.Second}),
		grpc.WithInitialWindowSize(window), grpc.WithInitialConnWindowSize(window),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxMessage), grpc.MaxCallSendMsgSize(maxMessage)))
}
