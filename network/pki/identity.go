package pki

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/asn1"
	"encoding/pem"
	"io"
	"math/big"

	"github.com/hyperledger/fabric-protos-go-apiv2/msp"
	"google.golang.org/protobuf/proto"
)

// Identity is a certificate with its private key. It is also a fabric-gateway
// identity.Identity, with SignDigest as its identity.Sign.
type Identity struct {
	MSPID string
	Cert  *x509.Certificate
	Key   *ecdsa.PrivateKey
}

// MspID names the identity's organization.
func (i *Identity) MspID() string { return i.MSPID }

// Credentials is CertPEM, under the name fabric-gateway asks for.
func (i *Identity) Credentials() []byte { return i.CertPEM() }

// CertPEM is the certificate in PEM form.
func (i *Identity) CertPEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: i.Cert.Raw})
}

// KeyPEM is the private key in PKCS #8 PEM form.
func (i *Identity) KeyPEM() ([]byte, error) {
	der, err := x509.MarshalPKCS8PrivateKey(i.Key)
	if err != nil {
		return nil, err
	}
	return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), nil
}

// Serialize is the identity as it appears in a signature header or an endorsement.
func (i *Identity) Serialize() ([]byte, error) {
	return proto.Marshal(&msp.SerializedIdentity{Mspid: i.MSPID, IdBytes: i.CertPEM()})
}

// TLSCertificate is the identity in the form crypto/tls takes.
func (i *Identity) TLSCertificate() tls.Certificate {
	return tls.Certificate{Certificate: [][]byte{i.Cert.Raw}, PrivateKey: i.Key, Leaf: i.Cert}
}

// Sign signs the SHA-256 digest of message.
func (i *Identity) Sign(message []byte) ([]byte, error) {
	digest := sha256.Sum256(message)
	return i.SignDigest(digest[:])
}

// SignDigest returns an ASN.1 signature with a low S, the only kind Fabric accepts.
func (i *Identity) SignDigest(digest []byte) ([]byte, error) {
	return lowS{i.Key}.Sign(rand.Reader, digest, crypto.SHA256)
}

// lowS is a crypto.Signer that gives the lower of the two S values that verify.
type lowS struct{ key *ecdsa.PrivateKey }

func (l lowS) Public() crypto.PublicKey { return l.key.Public() }

func (l lowS) Sign(random io.Reader, digest []byte, _ crypto.SignerOpts) ([]byte, error) {
	r, s, err := ecdsa.Sign(random, l.key, digest)
	if err != nil {
		return nil, err
	}
	if other := new(big.Int).Sub(l.key.Params().N, s); other.Cmp(s) < 0 {
		s = other
	}
	return asn1.Marshal(struct{ R, S *big.Int }{r, s})
}
