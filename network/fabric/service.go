package fabric

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/hyperledger/fabric-chaincode-go/v2/shim"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
)

// Service is chaincode as a service: a server that one peer dials, over mutual TLS.
type Service struct {
	// ID is the id of the package that the peer has installed.
	ID      string
	Address string
	// Cert, Key and ClientCA are paths of PEM files.
	Cert, Key, ClientCA string
	// Founder is the MSP id that founded the network, for the chaincode's own use.
	Founder string
}

type variable struct {
	name  string
	value *string
}

func (s *Service) variables() []variable {
	return []variable{
		{"CHAINCODE_ID", &s.ID},
		{"CHAINCODE_SERVER_ADDRESS", &s.Address},
		{"CHAINCODE_TLS_CERT", &s.Cert},
		{"CHAINCODE_TLS_KEY", &s.Key},
		{"CHAINCODE_CLIENT_CA_CERT", &s.ClientCA},
		{"CHAINCODE_FOUNDER", &s.Founder},
	}
}

func (s Service) env() []string {
	var env []string
	for _, v := range s.variables() {
		env = append(env, v.name+"="+*v.value)
	}
	return env
}

// ServeFromEnv serves chaincode, made for the network's founder, as the environment describes.
// It is all that a [Chaincode]'s command has to do.
func ServeFromEnv(ctx context.Context, chaincode func(founder string) shim.Chaincode) error {
	var s Service
	for _, v := range s.variables() {
		if *v.value = os.Getenv(v.name); *v.value == "" {
			return fmt.Errorf("the chaincode service needs %s in its environment", v.name)
		}
	}
	listener, err := net.Listen("tcp", s.Address)
	if err != nil {
		return err
	}
	return s.Serve(ctx, listener, chaincode(s.Founder))
}

// Serve answers the peer on a listener at the service's Address, until ctx ends.
func (s Service) Serve(ctx context.Context, listener net.Listener, chaincode shim.Chaincode) error {
	defer listener.Close()
	pair, err := tls.LoadX509KeyPair(s.Cert, s.Key)
	if err != nil {
		return fmt.Errorf("the chaincode service's certificate: %w", err)
	}
	root, err := os.ReadFile(s.ClientCA)
	if err != nil {
		return err
	}
	// The shim's own server cannot be stopped.
	server := grpc.NewServer(
		grpc.Creds(credentials.NewTLS(&tls.Config{
			Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12,
			ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: trusting(root).RootCAs,
		})),
		grpc.MaxRecvMsgSize(maxMessageSize),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 5 * time.Second, PermitWithoutStream: true}),
	)
	peer.RegisterChaincodeServer(server, &shim.ChaincodeServer{CCID: s.ID, CC: chaincode})
	defer context.AfterFunc(ctx, server.Stop)()
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}
