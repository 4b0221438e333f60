package pki

import (
	"crypto/ecdsa"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Where an identity's two files are in its folder. The layout is that of a
// Fabric MSP folder for every identity, so that one loader reads them all.
const (
	CertFile = "signcerts/cert.pem"
	KeyFile  = "keystore/key.pem"
	// TLSRootFile is where SaveMSP puts the organization's TLS root.
	TLSRootFile = "tlscacerts/ca.pem"
)

const nodeOUs = `NodeOUs:
  Enable: true
  ClientOUIdentifier: {Certificate: cacerts/ca.pem, OrganizationalUnitIdentifier: client}
  PeerOUIdentifier: {Certificate: cacerts/ca.pem, OrganizationalUnitIdentifier: peer}
  AdminOUIdentifier: {Certificate: cacerts/ca.pem, OrganizationalUnitIdentifier: admin}
  OrdererOUIdentifier: {Certificate: cacerts/ca.pem, OrganizationalUnitIdentifier: orderer}
`

// Save writes the key and then the certificate under dir, so a folder that has
// the certificate is complete.
func (i *Identity) Save(dir string) error {
	key, err := i.KeyPEM()
	if err != nil {
		return err
	}
	if err := WriteFile(filepath.Join(dir, KeyFile), key); err != nil {
		return err
	}
	return WriteFile(filepath.Join(dir, CertFile), i.CertPEM())
}

// SaveMSP is Save plus the organization's roots and roles, which makes dir a
// local MSP folder for Fabric's programs.
func (i *Identity) SaveMSP(dir string, org Organization) error {
	for name, text := range map[string]string{
		"cacerts/ca.pem": org.RootCert,
		TLSRootFile:      org.TLSRootCert,
		"config.yaml":    nodeOUs,
	} {
		if err := WriteFile(filepath.Join(dir, name), []byte(text)); err != nil {
			return err
		}
	}
	return i.Save(dir)
}

// LoadIdentity reads what Save or SaveMSP wrote. The error wraps
// fs.ErrNotExist if nothing was saved in dir.
func LoadIdentity(dir string) (*Identity, error) {
	pair, err := tls.LoadX509KeyPair(filepath.Join(dir, CertFile), filepath.Join(dir, KeyFile))
	if err != nil {
		return nil, fmt.Errorf("identity in %s: %w", dir, err)
	}
	key, ok := pair.PrivateKey.(*ecdsa.PrivateKey)
	if !ok || len(pair.Leaf.Subject.Organization) != 1 {
		return nil, fmt.Errorf("identity in %s: not an ECDSA certificate that names one organization", dir)
	}
	return &Identity{MSPID: pair.Leaf.Subject.Organization[0], Cert: pair.Leaf, Key: key}, nil
}

// WriteFile replaces a private file, making its folder if needed. After a
// crash the file has its old content or its new content.
func WriteFile(path string, content []byte) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(dir, ".new-*")
	if err != nil {
		return err
	}
	_, err = temp.Write(content)
	if err = errors.Join(err, temp.Sync(), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temp.Name()))
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
