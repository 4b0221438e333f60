package server

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"os"
	"sync"
	"time"
)

// reloadEvery is how often the certificate is read or issued again, so renewing needs no restart.
const reloadEvery = 10 * time.Minute

func tlsConfig(cfg Config, publicHost string, bound net.IP, log *slog.Logger) (*tls.Config, error) {
	load := func() (tls.Certificate, error) { return loadCertificate(cfg.CertFile, cfg.KeyFile) }
	if cfg.CertFile == "" {
		ca, err := openAuthority(cfg.AuthorityDir)
		if err != nil {
			return nil, err
		}
		load = func() (tls.Certificate, error) { return ca.issue(ownHosts(publicHost, bound)) }
	}
	first, err := load()
	if err != nil {
		return nil, err
	}
	current := &renewed{load: load, log: log, certificate: &first, loaded: time.Now()}
	return &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: current.get}, nil
}

func loadCertificate(certFile, keyFile string) (tls.Certificate, error) {
	certificate, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return certificate, fmt.Errorf("certificate %s with key %s: %w", certFile, keyFile, err)
	}
	if end := certificate.Leaf.NotAfter; time.Now().After(end) {
		return certificate, fmt.Errorf("certificate %s expired on %s", certFile, end.Format(time.DateOnly))
	}
	return certificate, nil
}

// ownHosts lists the names and addresses by which clients may reach the server.
func ownHosts(publicHost string, bound net.IP) []string {
	hosts := []string{publicHost, "localhost", "127.0.0.1", "::1"}
	if bound != nil && !bound.IsUnspecified() {
		return append(hosts, bound.String())
	}
	// These two are conveniences; the public address is enough without them.
	if name, err := os.Hostname(); err == nil {
		hosts = append(hosts, name)
	}
	addresses, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok && network.IP.IsGlobalUnicast() {
			hosts = append(hosts, network.IP.String())
		}
	}
	return hosts
}

// renewed holds the certificate in use. If a new one cannot be had, the last stays.
type renewed struct {
	load func() (tls.Certificate, error)
	log  *slog.Logger

	mu          sync.Mutex
	certificate *tls.Certificate
	loaded      time.Time
}

func (r *renewed) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.loaded) > reloadEvery {
		r.loaded = time.Now()
		if next, err := r.load(); err != nil {
			r.log.Warn("keeping the certificate in use", "error", err)
		} else {
			r.certificate = &next
		}
	}
	return r.certificate, nil
}
