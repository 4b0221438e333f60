package server

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/net/idna"

	"github.com/catalogchain/catalogchain/gateway/durable"
)

const (
	// AuthorityFile, in Config.AuthorityDir, is the certificate that clients are told to trust.
	AuthorityFile = "ca.pem"
	// authorityKeyFile holds the key and the certificate together, so that a crash cannot part them.
	authorityKeyFile = "ca.key"

	authorityLife   = 20 * 365 * 24 * time.Hour
	certificateLife = 90 * 24 * time.Hour
	// clockSkew backdates certificates, for clients whose clocks run behind.
	clockSkew = 24 * time.Hour
)

// authority is the node's own certificate authority for HTTPS. It is apart from the ledger's, so
// trusting it in a browser gives it no say on chain.
type authority tls.Certificate

func openAuthority(dir string) (*authority, error) {
	path := filepath.Join(dir, authorityKeyFile)
	both, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if both, err = newAuthority(); err == nil {
			err = durable.WriteFile(path, both)
		}
	}
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(both, both)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return (*authority)(&pair), durable.WriteFile(filepath.Join(dir, AuthorityFile), certificatePEM(pair.Certificate[0]))
}

func newAuthority() ([]byte, error) {
	pair, err := certify(&x509.Certificate{
		// Browsers confuse two authorities that have one name.
		Subject:  pkix.Name{CommonName: "catalogchain authority " + rand.Text()[:8]},
		NotAfter: time.Now().Add(authorityLife),
		KeyUsage: x509.KeyUsageCertSign,
		IsCA:     true, MaxPathLenZero: true,
	}, nil)
	if err != nil {
		return nil, err
	}
	key, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	return append(certificatePEM(pair.Certificate[0]), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), err
}

func (a *authority) issue(hosts []string) (tls.Certificate, error) {
	template := &x509.Certificate{
		Subject:  pkix.Name{CommonName: "catalogchain"},
		NotAfter: time.Now().Add(certificateLife),
		KeyUsage: x509.KeyUsageDigitalSignature,
	}
	for _, host := range slices.Compact(slices.Sorted(slices.Values(hosts))) {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else if name, err := idna.ToASCII(host); err == nil {
			template.DNSNames = append(template.DNSNames, name)
		}
	}
	return certify(template, a)
}

// certify makes a key and its certificate, which signs itself if there is no issuer.
func certify(template *x509.Certificate, issuer *authority) (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	template.NotBefore, template.BasicConstraintsValid = time.Now().Add(-clockSkew), true
	template.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	if issuer == nil {
		issuer = &authority{Leaf: template, PrivateKey: key}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, &key.PublicKey, issuer.PrivateKey)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
}

func certificatePEM(der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
}
