// Package client calls the HTTP API. The command line and the scenario tests are built on it.
package client

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/server"
	"github.com/catalogchain/catalogchain/gateway/wait"
)

const (
	prefix = "/api/v1"
	// A request that the server turns away for now is sent this many times in all, with pauses
	// that double from firstPause.
	attempts   = 7
	firstPause = 200 * time.Millisecond
)

// Config says which server to call, and as whom.
type Config struct {
	URL      string
	Token    string
	CAFile   string // the authority to trust in place of the system's
	Language string // of error messages: "en" or "zh"
}

// FromEnvironment reads CATALOGCHAIN_URL, CATALOGCHAIN_TOKEN and CATALOGCHAIN_CA, and the locale.
func FromEnvironment() Config {
	language := "en"
	if strings.HasPrefix(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG")), "zh") {
		language = "zh"
	}
	return Config{os.Getenv("CATALOGCHAIN_URL"), strings.TrimSpace(os.Getenv("CATALOGCHAIN_TOKEN")), os.Getenv("CATALOGCHAIN_CA"), language}
}

// Client is safe for concurrent use. Paths are given from after /api/v1, as in "/accounts?role=auditor".
type Client struct {
	config Config
	http   *http.Client
	pause  time.Duration
}

// New checks the settings; it does not call the server.
func New(config Config) (*Client, error) {
	config.URL = strings.TrimSuffix(strings.TrimRight(config.URL, "/"), prefix)
	address, err := url.Parse(config.URL)
	if err != nil || address.Host == "" || (address.Scheme != "https" && address.Scheme != "http") {
		return nil, fmt.Errorf("CATALOGCHAIN_URL must be the server's address, such as https://localhost:8443, and is %q", config.URL)
	}
	if address.Scheme == "http" && !server.IsLoopback(address.Hostname()) {
		return nil, fmt.Errorf("%s would carry the token across the network in the clear; use https://", config.URL)
	}
	transport := &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		TLSClientConfig:       &tls.Config{MinVersion: tls.VersionTLS12},
		TLSHandshakeTimeout:   30 * time.Second,
		ExpectContinueTimeout: 10 * time.Second,
		IdleConnTimeout:       time.Minute,
		MaxIdleConnsPerHost:   4096,
	}
	if config.CAFile != "" {
		certificates, err := os.ReadFile(config.CAFile)
		if err != nil {
			return nil, fmt.Errorf("CATALOGCHAIN_CA: %w", err)
		}
		transport.TLSClientConfig.RootCAs = x509.NewCertPool()
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(certificates) {
			return nil, fmt.Errorf("CATALOGCHAIN_CA: %s holds no PEM certificate", config.CAFile)
		}
	}
	// The API never redirects, and a password must not follow anything else that does.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{config, &http.Client{Transport: transport, CheckRedirect: stay}, firstPause}, nil
}

// As returns a client for another token, which shares this one's connections.
func (c *Client) As(token string) *Client {
	other := *c
	other.config.Token = token
	return &other
}

// Close drops idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

type keyContext struct{}

// WithKey sets the idempotency key for a call, in place of a random one.
func WithKey(ctx context.Context, key string) context.Context {
	return context.WithValue(ctx, keyContext{}, key)
}

// Call sends in, as JSON or as the File that it is, and decodes the answer into out. Either may be
// nil. The server's refusal is an *Error.
func (c *Client) Call(ctx context.Context, method, path string, in, out any) error {
	response, err := c.Open(ctx, method, path, in)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if err != nil || out == nil || response.StatusCode == http.StatusNoContent {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(answer))
	decoder.UseNumber() // keeps every digit when out has no type for them
	if err := decoder.Decode(out); err != nil {
		return fmt.Errorf("reading the answer to %s %s: %w", method, path, err)
	}
	return nil
}

// Open makes a call and returns its successful response, whose body the caller closes. After a 429
// or a 503 it repeats the call with the same idempotency key, so a write takes effect once.
func (c *Client) Open(ctx context.Context, method, path string, in any) (*http.Response, error) {
	key, _ := ctx.Value(keyContext{}).(string)
	key = cmp.Or(key, rand.Text())
	for attempt, pause := 1, c.pause; ; attempt, pause = attempt+1, 2*pause {
		response, err := c.send(ctx, method, path, key, in)
		if refusal, ok := errors.AsType[*Error](err); !ok || !refusal.temporary() || attempt == attempts {
			return response, err
		}
		if !wait.For(ctx, pause) {
			return nil, errors.Join(err, ctx.Err())
		}
	}
}

func (c *Client) send(ctx context.Context, method, path, key string, in any) (*http.Response, error) {
	request, err := newRequest(ctx, method, c.config.URL+prefix+path, in)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept-Language", c.config.Language)
	if c.config.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.config.Token)
	}
	if method != http.MethodGet {
		request.Header.Set("Idempotency-Key", key)
	}
	response, err := c.http.Do(request)
	if _, untrusted := errors.AsType[x509.UnknownAuthorityError](err); untrusted {
		return nil, fmt.Errorf("%w; set CATALOGCHAIN_CA to a copy of the server's tls/%s", err, server.AuthorityFile)
	} else if err != nil {
		return nil, err
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, readError(response)
	}
	return response, nil
}

func newRequest(ctx context.Context, method, address string, in any) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil || in == nil {
		return request, err
	}
	if file, ok := in.(File); ok {
		return request, file.attach(request)
	}
	body, asItIs := in.(Bytes)
	if !asItIs {
		body, err = json.Marshal(in)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return request, err
}
