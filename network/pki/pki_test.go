package pki_test

import (
	"crypto/ecdsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/asn1"
	"errors"
	"io/fs"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/network/pki"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func verify(identity, root *pki.Identity, host string) error {
	roots := x509.NewCertPool()
	roots.AddCert(root.Cert)
	_, err := identity.Cert.Verify(x509.VerifyOptions{Roots: roots, DNSName: host, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny}})
	return err
}

func TestSignaturesAndCertificatesHaveLowS(t *testing.T) {
	authority := must(pki.NewAuthority("city"))
	half := new(big.Int).Rsh(authority.Signing.Key.Params().N, 1)
	for i := range 64 {
		identity := must(authority.Issue("peer", pki.Peer))
		message := []byte{byte(i)}
		signature, digest := must(identity.Sign(message)), sha256.Sum256(message)
		if !ecdsa.VerifyASN1(&identity.Key.PublicKey, digest[:], signature) {
			t.Fatal("the signature does not verify")
		}
		for _, der := range [][]byte{signature, identity.Cert.Signature} {
			var parts struct{ R, S *big.Int }
			if must(asn1.Unmarshal(der, &parts)); parts.S.Cmp(half) > 0 {
				t.Fatal("a signature has a high S")
			}
		}
	}
}

func TestGatewayIsAClient(t *testing.T) {
	identity := must(must(pki.NewAuthority("city")).Issue("gateway", pki.Gateway))
	if units := slices.Sorted(slices.Values(identity.Cert.Subject.OrganizationalUnit)); !slices.Equal(units, []string{"client", "gateway"}) {
		t.Errorf("units are %v", units)
	}
}

func TestRenewalKeepsKeyAndHosts(t *testing.T) {
	authority := must(pki.NewAuthority("city"))
	authority.Lifetime = -time.Minute
	expired := must(authority.IssueTLS("peer", "peer.example", "10.0.0.1"))
	if verify(expired, authority.TLS, "peer.example") == nil {
		t.Fatal("an expired certificate verifies")
	}
	authority.Lifetime = 100 * 365 * 24 * time.Hour
	renewed := must(authority.Renew(expired))
	if err := errors.Join(verify(renewed, authority.TLS, "peer.example"), verify(renewed, authority.TLS, "10.0.0.1")); err != nil {
		t.Error(err)
	}
	if !renewed.Key.Equal(expired.Key) {
		t.Error("the key changed")
	}
	if renewed.Cert.NotAfter.After(authority.TLS.Cert.NotAfter) {
		t.Error("the certificate outlives its authority")
	}
	if _, err := must(pki.NewAuthority("city")).Renew(expired); err == nil {
		t.Error("another authority of the same name renewed it")
	}
}

func TestSavedAuthorityIsPrivateAndReadsBack(t *testing.T) {
	dir := t.TempDir()
	if _, err := pki.LoadAuthority(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("an empty folder gives %v", err)
	}
	authority := must(pki.NewAuthority("district-7"))
	if err := authority.Save(dir); err != nil {
		t.Fatal(err)
	}
	loaded := must(pki.LoadAuthority(dir))
	if loaded.Public() != authority.Public() || loaded.Public().Check() != nil {
		t.Errorf("read back %v", loaded.Public())
	}
	if mode := must(os.Stat(filepath.Join(dir, "signing", pki.KeyFile))).Mode(); mode.Perm() != 0o600 {
		t.Errorf("the key has mode %v", mode)
	}
}

func TestBadOrganizations(t *testing.T) {
	for _, id := range []string{"", "1st", "../city", "a b", "市", strings.Repeat("a", 49)} {
		if _, err := pki.NewAuthority(id); err == nil {
			t.Errorf("%q names an organization", id)
		}
	}
	authority := must(pki.NewAuthority("city"))
	for _, root := range []string{"", "text", string(must(authority.Issue("peer", pki.Peer)).CertPEM())} {
		org := authority.Public()
		if org.RootCert = root; org.Check() == nil {
			t.Errorf("%.30q passes for a root certificate", root)
		}
	}
}
