// Package server is the node's HTTP front: its listener, certificates and time limits, and what
// the API and the console share in reading a request and sending a file.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

const (
	headerTimeout = 10 * time.Second
	idleTimeout   = 2 * time.Minute
	// stopGrace is how long requests under way may go on once the server is asked to stop.
	stopGrace      = 15 * time.Second
	maxHeaderBytes = 64 << 10
)

// Config says where and how to listen.
type Config struct {
	Listen string // host:port; port 0 takes a free one
	// PublicURL is the address that users type, if it is not the one listened on.
	PublicURL string
	// PlainHTTP turns TLS off, which only a loopback address allows.
	PlainHTTP bool
	// CertFile and KeyFile name a certificate chain and its key. Without them the server issues
	// its own, from an authority that it keeps in AuthorityDir.
	CertFile, KeyFile string
	AuthorityDir      string
	// TrustedProxies are the addresses or CIDR ranges whose X-Forwarded-For is believed.
	TrustedProxies []string
	// Drain is how long a stopping server still answers, so that a balancer can see /readyz fail first.
	Drain time.Duration
	Log   *slog.Logger
}

// Server is a bound port that is not yet answering.
type Server struct {
	// URL is the public address, with no slash at its end.
	URL string

	listener net.Listener
	tls      *tls.Config
	proxies  proxies
	stall    time.Duration
	drain    time.Duration
	log      *slog.Logger
}

// Listen checks the settings and takes the port, so that a mistake shows before anything starts.
func Listen(cfg Config) (*Server, error) {
	trusted, err := parseProxies(cfg.TrustedProxies)
	if err != nil {
		return nil, err
	}
	address, err := net.ResolveTCPAddr("tcp", cfg.Listen)
	if err != nil {
		return nil, fmt.Errorf("the address to listen on must be host:port: %w", err)
	}
	switch {
	case cfg.PlainHTTP && !address.IP.IsLoopback():
		return nil, fmt.Errorf("plain HTTP is served on a loopback address only, such as 127.0.0.1, and %q is not one", cfg.Listen)
	case cfg.PlainHTTP && cfg.CertFile != "":
		return nil, errors.New("plain HTTP takes no certificate")
	case (cfg.CertFile == "") != (cfg.KeyFile == ""):
		return nil, errors.New("a certificate and its key must be given together")
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, err
	}
	s := &Server{listener: listener, proxies: trusted, stall: stallTimeout, drain: cfg.Drain, log: cmp.Or(cfg.Log, slog.Default())}
	public, err := publicURL(cfg, listener.Addr())
	if err == nil && !cfg.PlainHTTP {
		s.tls, err = tlsConfig(cfg, public.Hostname(), address.IP, s.log)
	}
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	s.URL = public.String()
	return s, nil
}

func publicURL(cfg Config, bound net.Addr) (*url.URL, error) {
	if cfg.PublicURL == "" {
		host, _, _ := net.SplitHostPort(cfg.Listen) // Listen has resolved it
		if host == "" || net.ParseIP(host).IsUnspecified() {
			host = "localhost"
		}
		tcp, _ := bound.(*net.TCPAddr)
		public := &url.URL{Scheme: "https", Host: net.JoinHostPort(host, strconv.Itoa(tcp.Port))}
		if cfg.PlainHTTP {
			public.Scheme = "http"
		}
		return public, nil
	}
	given, err := ParsePublicURL(cfg.PublicURL)
	if err != nil {
		return nil, err
	}
	if given.Scheme == "http" && (!cfg.PlainHTTP || !IsLoopback(given.Hostname())) {
		return nil, fmt.Errorf("the public address %q must start with https://", cfg.PublicURL)
	}
	return given, nil
}

// ParsePublicURL reads the address that users type.
func ParsePublicURL(text string) (*url.URL, error) {
	given, err := url.Parse(text)
	if err != nil || given.Hostname() == "" || (given.Scheme != "https" && given.Scheme != "http") ||
		(given.Path != "" && given.Path != "/") || given.RawQuery != "" || given.Fragment != "" || given.User != nil {
		return nil, fmt.Errorf("the public address %q must look like https://host or https://host:port, with no path", text)
	}
	return &url.URL{Scheme: given.Scheme, Host: given.Host}, nil
}

// CheckProxies refuses a list of trusted proxies as Listen would.
func CheckProxies(list []string) error {
	_, err := parseProxies(list)
	return err
}

// IsLoopback reports whether a host name or address can only be this machine.
func IsLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// TLS returns the settings with the server's certificate, for its other ports, or nil under plain HTTP.
func (s *Server) TLS() *tls.Config { return s.tls }

// Close gives the port up without serving. After Serve it does nothing.
func (s *Server) Close() { _ = s.listener.Close() }

// Serve answers requests until ctx ends and for the drain after that, then lets those under way
// finish. down names, for the probes, the parts of the node that do not work.
func (s *Server) Serve(ctx context.Context, handler http.Handler, down func() []string) error {
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("X-Content-Type-Options", "nosniff")
			if !answerProbe(w, r, down, ctx.Err() != nil) {
				s.watchStalls(handler, w, withAddress(s.proxies.resolve(r)))
			}
		}),
		TLSConfig:         s.tls,
		ReadHeaderTimeout: headerTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelInfo),
	}
	failed := make(chan error, 1)
	go func() {
		if s.tls == nil {
			failed <- server.Serve(s.listener)
		} else {
			failed <- server.ServeTLS(s.listener, "", "")
		}
	}()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-failed:
		return err
	case <-time.After(s.drain):
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		s.log.WarnContext(ctx, "cutting off requests that did not finish", "after", stopGrace)
		return server.Close()
	}
	return nil
}
