// Package pki is an organization's certificate authority in the form Fabric
// expects: ECDSA P-256, one authority for signing identities and one for TLS,
// and roles told apart by organizational unit (Fabric's NodeOUs).
package pki

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"net"
	"path/filepath"
	"time"
)

// Role is what an identity may do. Its text is the certificate's OU.
type Role string

// The first four are Fabric's roles. Gateway is a Client that also carries
// OU=gateway, by which chaincode knows a node's gateway across renewals.
const (
	Peer    Role = "peer"
	Orderer Role = "orderer"
	Admin   Role = "admin"
	Client  Role = "client"
	Gateway Role = "gateway"
)

const (
	// AuthorityLifetime is how long an authority's own certificates last.
	AuthorityLifetime = 30 * 365 * 24 * time.Hour
	// DefaultLifetime is how long issued certificates last unless
	// Authority.Lifetime says otherwise.
	DefaultLifetime = 2 * 365 * 24 * time.Hour
	// clockSkew backdates certificates, for hosts whose clocks run behind.
	clockSkew = time.Hour
)

// Authority issues one organization's certificates.
type Authority struct {
	MSPID   string
	Signing *Identity
	TLS     *Identity
	// Lifetime of what is issued or renewed; zero means DefaultLifetime.
	// Nothing outlives the authority.
	Lifetime time.Duration
}

// NewAuthority makes the keys and root certificates of a new organization.
func NewAuthority(mspID string) (*Authority, error) {
	if err := CheckMSPID(mspID); err != nil {
		return nil, err
	}
	signing, err := newRoot(mspID, "ca."+mspID)
	if err != nil {
		return nil, err
	}
	tls, err := newRoot(mspID, "tlsca."+mspID)
	if err != nil {
		return nil, err
	}
	return &Authority{MSPID: mspID, Signing: signing, TLS: tls}, nil
}

func newRoot(mspID, name string) (*Identity, error) {
	key, err := newKey()
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: name, Organization: []string{mspID}},
		NotBefore:             time.Now().Add(-clockSkew),
		NotAfter:              time.Now().Add(AuthorityLifetime),
		KeyUsage:              x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign | x509.KeyUsageCRLSign,
		IsCA:                  true,
		BasicConstraintsValid: true,
		MaxPathLenZero:        true,
	}
	return certify(&Identity{MSPID: mspID, Cert: template, Key: key}, template, key)
}

// Issue makes a key and a signing certificate for the role.
func (a *Authority) Issue(name string, role Role) (*Identity, error) {
	units := []string{string(role)}
	if role == Gateway {
		units = append(units, string(Client))
	}
	return a.issue(a.Signing, &x509.Certificate{
		Subject: pkix.Name{CommonName: name, Organization: []string{a.MSPID}, OrganizationalUnit: units},
	}, nil)
}

// IssueTLS makes a key and a certificate that serves both ends of a TLS
// connection. Hosts are the DNS names and IP addresses it answers to.
func (a *Authority) IssueTLS(name string, hosts ...string) (*Identity, error) {
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: name, Organization: []string{a.MSPID}},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	return a.issue(a.TLS, template, nil)
}

// Renew certifies the same key, subject and hosts for a new term, whether or
// not the old one has ended. Keeping the key matters: Raft knows an orderer by it.
func (a *Authority) Renew(old *Identity) (*Identity, error) {
	for _, issuer := range []*Identity{a.Signing, a.TLS} {
		if old.Cert.CheckSignatureFrom(issuer.Cert) == nil {
			return a.issue(issuer, &x509.Certificate{
				RawSubject:  old.Cert.RawSubject,
				ExtKeyUsage: old.Cert.ExtKeyUsage,
				DNSNames:    old.Cert.DNSNames,
				IPAddresses: old.Cert.IPAddresses,
			}, old.Key)
		}
	}
	return nil, fmt.Errorf("the certificate of %q was not issued by %s", old.Cert.Subject.CommonName, a.MSPID)
}

// issue certifies key, or a new one if key is nil.
func (a *Authority) issue(issuer *Identity, template *x509.Certificate, key *ecdsa.PrivateKey) (*Identity, error) {
	if key == nil {
		var err error
		if key, err = newKey(); err != nil {
			return nil, err
		}
	}
	lifetime := a.Lifetime
	if lifetime == 0 {
		lifetime = DefaultLifetime
	}
	template.NotBefore = time.Now().Add(-clockSkew)
	template.NotAfter = time.Now().Add(min(lifetime, time.Until(issuer.Cert.NotAfter)))
	template.KeyUsage = x509.KeyUsageDigitalSignature
	template.BasicConstraintsValid = true
	return certify(issuer, template, key)
}

func newKey() (*ecdsa.PrivateKey, error) {
	return ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
}

// certify signs with a low S. Fabric re-encodes any other certificate, after
// which its bytes no longer match the copy a channel configuration names.
func certify(issuer *Identity, template *x509.Certificate, key *ecdsa.PrivateKey) (*Identity, error) {
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.Cert, &key.PublicKey, lowS{issuer.Key})
	if err != nil {
		return nil, fmt.Errorf("issue a certificate for %s: %w", issuer.MSPID, err)
	}
	cert, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, err
	}
	return &Identity{MSPID: issuer.MSPID, Cert: cert, Key: key}, nil
}

// Public is what other organizations need to know of this one.
func (a *Authority) Public() Organization {
	return Organization{MSPID: a.MSPID, RootCert: string(a.Signing.CertPEM()), TLSRootCert: string(a.TLS.CertPEM())}
}

// Save writes the authority, private keys included, under dir.
func (a *Authority) Save(dir string) error {
	if err := a.TLS.Save(filepath.Join(dir, "tls")); err != nil {
		return err
	}
	return a.Signing.Save(filepath.Join(dir, "signing"))
}

// LoadAuthority reads what Authority.Save wrote. The error wraps
// fs.ErrNotExist if nothing was saved in dir.
func LoadAuthority(dir string) (*Authority, error) {
	signing, err := LoadIdentity(filepath.Join(dir, "signing"))
	if err != nil {
		return nil, err
	}
	tls, err := LoadIdentity(filepath.Join(dir, "tls"))
	if err != nil {
		return nil, err
	}
	return &Authority{MSPID: signing.MSPID, Signing: signing, TLS: tls}, nil
}
