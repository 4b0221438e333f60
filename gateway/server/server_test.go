package server

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func listen(t *testing.T, cfg Config) *Server {
	t.Helper()
	cfg.Listen, cfg.Log = "127.0.0.1:0", slog.New(slog.DiscardHandler)
	s := must(Listen(cfg))
	t.Cleanup(s.Close)
	return s
}

// serve returns the function that stops the server and waits for it.
func serve(t *testing.T, s *Server, handler http.HandlerFunc) func() error {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- s.Serve(ctx, handler, func() []string { return nil }) }()
	stop := sync.OnceValue(func() error { cancel(); return <-done })
	t.Cleanup(func() { _ = stop() })
	return stop
}

func get(client *http.Client, url string) (string, error) {
	response, err := client.Get(url)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func trusting(caFile, name string) *http.Client {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(must(os.ReadFile(caFile)))
	return &http.Client{Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: name}}}
}

func TestOwnAuthorityOutlivesARestartAndANewName(t *testing.T) {
	dir := t.TempDir()
	listen(t, Config{AuthorityDir: dir}).Close()
	client := trusting(filepath.Join(dir, AuthorityFile), "xn--fsqu00a.test")

	s := listen(t, Config{AuthorityDir: dir, PublicURL: "https://例子.test/"})
	serve(t, s, nil)
	if body, err := get(client, fmt.Sprintf("https://%s/healthz", s.listener.Addr())); body != "ok\n" {
		t.Errorf("%q, %v", body, err)
	}
	if mode := must(os.Stat(filepath.Join(dir, authorityKeyFile))).Mode(); mode.Perm() != 0o600 {
		t.Errorf("the key's mode is %v", mode)
	}
}

func TestAGivenCertificateIsServedAndRenewed(t *testing.T) {
	dir := t.TempDir()
	ca, file := must(openAuthority(dir)), filepath.Join(dir, "given.pem")
	give := func(host string) {
		pair := must(ca.issue([]string{host}))
		key := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))})
		if err := os.WriteFile(file, append(certificatePEM(pair.Certificate[0]), key...), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	give("first.test")
	s := listen(t, Config{CertFile: file, KeyFile: file})
	serve(t, s, nil)
	if _, err := get(trusting(filepath.Join(dir, AuthorityFile), "first.test"), s.URL+"/healthz"); err != nil {
		t.Error(err)
	}

	current := &renewed{load: func() (tls.Certificate, error) { return loadCertificate(file, file) }, log: s.log}
	give("second.test")
	must(current.get(nil))
	current.loaded = time.Time{}
	if err := os.Remove(file); err != nil {
		t.Fatal(err)
	}
	if names := must(current.get(nil)).Leaf.DNSNames; names[0] != "second.test" {
		t.Error(names)
	}
}

func TestUnsafeSettingsAreRefused(t *testing.T) {
	const here = "127.0.0.1:0"
	for want, cfg := range map[string]Config{
		"loopback":        {Listen: ":0", PlainHTTP: true},
		"host:port":       {Listen: "8443"},
		"together":        {Listen: here, CertFile: "a.pem"},
		"absent.pem":      {Listen: here, CertFile: "absent.pem", KeyFile: "absent.key"},
		"no path":         {Listen: here, PublicURL: "https://catalog.test/chain"},
		"start with http": {Listen: here, PlainHTTP: true, PublicURL: "http://catalog.test"},
		"trusted proxy":   {Listen: here, TrustedProxies: []string{"nginx"}},
	} {
		if _, err := Listen(cfg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", want, err)
		}
	}
}

func TestStopLetsRequestsFinish(t *testing.T) {
	s := listen(t, Config{PlainHTTP: true})
	stopped := make(chan error, 1)
	var stop func() error
	stop = serve(t, s, func(w http.ResponseWriter, _ *http.Request) {
		go func() { stopped <- stop() }()
		for {
			probe, err := net.Dial("tcp", s.listener.Addr().String())
			if err != nil {
				break
			}
			_ = probe.Close()
			time.Sleep(time.Millisecond)
		}
		_, _ = io.WriteString(w, "finished")
	})
	if body, err := get(http.DefaultClient, s.URL); body != "finished" || <-stopped != nil {
		t.Errorf("%q, %v", body, err)
	}
}

func TestOnlyTheClientsDelayCounts(t *testing.T) {
	s := listen(t, Config{PlainHTTP: true})
	s.stall = 500 * time.Millisecond
	results := make(chan error, 1)
	serve(t, s, func(_ http.ResponseWriter, r *http.Request) {
		_, err := io.ReadAll(r.Body)
		if err == nil {
			_, _ = r.Body.Read(make([]byte, 1))
			time.Sleep(2 * s.stall)
			err = r.Context().Err()
		}
		results <- err
	})
	for body, want := range map[string]error{"whole": nil, "cut": os.ErrDeadlineExceeded} {
		conn := must(net.Dial("tcp", s.listener.Addr().String()))
		must(io.WriteString(conn, "POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 5\r\n\r\n"+body))
		if err := <-results; !errors.Is(err, want) {
			t.Errorf("%s: %v", body, err)
		}
		_ = conn.Close()
	}
}

func TestADownloadThatFailsNeverLooksWhole(t *testing.T) {
	s := listen(t, Config{PlainHTTP: true})
	serve(t, s, func(w http.ResponseWriter, r *http.Request) {
		file := File{Name: "名录\r\n.csv", Write: func(w io.Writer) error {
			if r.URL.Path == "/late" {
				_, _ = w.Write(make([]byte, 1<<16))
			}
			return errors.New("damaged")
		}}
		if err := file.Send(w, s.log); err != nil {
			http.Error(w, err.Error()+w.Header().Get("Content-Disposition"), http.StatusConflict)
		}
	})
	if body, err := get(http.DefaultClient, s.URL+"/early"); body != "damaged\n" {
		t.Errorf("%q, %v", body, err)
	}
	if _, err := get(http.DefaultClient, s.URL+"/late"); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Error(err)
	}
}

func TestForwardedAddressesAreBelievedOnlyFromProxies(t *testing.T) {
	trusted := must(parseProxies([]string{"192.0.2.0/24", "2001:db8::1"}))
	for _, c := range []struct{ peer, header, want string }{
		{"198.51.100.7:1", "203.0.113.9", "198.51.100.7"},
		{"192.0.2.1:1", "", "192.0.2.1"},
		{"192.0.2.1:1", "198.51.100.7, 203.0.113.9, 192.0.2.2", "203.0.113.9"},
		{"[2001:db8::1]:1", "203.0.113.9, unknown", "2001:db8::1"},
		{"[::ffff:192.0.2.1]:1", "2001:db8::2", "2001:db8::2"},
	} {
		r := httptest.NewRequest(http.MethodGet, "/", nil)
		r.RemoteAddr, r.Header["X-Forwarded-For"] = c.peer, []string{c.header}
		if got := access.Address(withAddress(trusted.resolve(r)).Context()).String(); got != c.want {
			t.Errorf("%v: %s", c, got)
		}
	}
}

func TestLanguage(t *testing.T) {
	for header, want := range map[string]string{"": "en", "zh-CN,zh;q=0.9": "zh", "fr, en;q=0.2, zh-TW;q=0.5": "zh", "en-GB,zh": "en", ";;": "en"} {
		if got := Language(&http.Request{Header: http.Header{"Accept-Language": {header}}}); got != want {
			t.Errorf("%q: %s", header, got)
		}
	}
}
