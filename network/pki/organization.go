package pki

import (
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"regexp"
)

// Organization is the public description of one: its id and its two root
// certificates in PEM form.
type Organization struct {
	MSPID       string `json:"msp_id"`
	RootCert    string `json:"root_cert"`
	TLSRootCert string `json:"tls_root_cert"`
}

// An MSP id is also a key in the channel configuration and a file name.
var mspIDForm = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]{0,47}$`)

// CheckMSPID says whether id can name an organization.
func CheckMSPID(id string) error {
	if !mspIDForm.MatchString(id) {
		return fmt.Errorf("%q cannot name an organization: use a letter, then up to 47 letters, digits or hyphens", id)
	}
	return nil
}

// Check says whether the description is well formed.
func (o Organization) Check() error {
	if err := CheckMSPID(o.MSPID); err != nil {
		return err
	}
	for _, root := range []string{o.RootCert, o.TLSRootCert} {
		cert, err := ParseCert([]byte(root))
		if err == nil {
			err = cert.CheckSignatureFrom(cert)
		}
		if err != nil {
			return fmt.Errorf("root certificate of %s: %w", o.MSPID, err)
		}
	}
	return nil
}

// Fingerprint is a digest of the description, short enough for two operators
// to compare by telephone.
func (o Organization) Fingerprint() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s\x00%s", o.MSPID, o.RootCert, o.TLSRootCert))
	return fmt.Sprintf("%x-%x-%x-%x", sum[:4], sum[4:8], sum[8:12], sum[12:16])
}

// ParseCert reads one certificate in PEM form.
func ParseCert(text []byte) (*x509.Certificate, error) {
	block, _ := pem.Decode(text)
	if block == nil {
		return nil, errors.New("not a certificate in PEM form")
	}
	return x509.ParseCertificate(block.Bytes)
}
