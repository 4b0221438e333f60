package blocks

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/asn1"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"sync"
	"time"

	"github.com/hyperledger/fabric-protos-go-apiv2/msp"
)

// Identity is a certificate that one of the channel's organizations issued and has not revoked.
type Identity struct {
	MSPID       string
	Certificate *x509.Certificate
	// Role is MEMBER in an organization that does not tell its clients, peers, admins and orderers apart.
	Role msp.MSPRole_MSPRoleType
}

// Signed is a message with its signature and the serialized identity of the signer.
type Signed struct {
	Creator, Message, Signature []byte
}

// Organization is one membership service provider: who issues its certificates, and which are revoked.
type Organization struct {
	ID string
	// Expires is when the last of its root certificates does.
	Expires time.Time

	definition *msp.FabricMSPConfig
	options    x509.VerifyOptions
	revoked    []*x509.RevocationList
	roles      map[string]msp.MSPRole_MSPRoleType // by organizational unit
	known      sync.Map                           // PEM text to *Identity; a chain costs far more to check than a signature
}

// NewOrganization reads an organization's definition.
func NewOrganization(config *msp.FabricMSPConfig) (*Organization, error) {
	org := &Organization{ID: config.Name, definition: config, options: x509.VerifyOptions{
		Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool(), KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny},
	}}
	for _, text := range config.RootCerts {
		root, err := parseCertificate(text)
		if err != nil {
			return nil, fmt.Errorf("root certificate of %s: %w", org.ID, err)
		}
		if org.options.Roots.AddCert(root); root.NotAfter.After(org.Expires) {
			org.Expires = root.NotAfter
		}
	}
	for _, text := range config.IntermediateCerts {
		org.options.Intermediates.AppendCertsFromPEM(text)
	}
	for _, text := range config.RevocationList {
		if block, _ := pem.Decode(text); block != nil {
			text = block.Bytes
		}
		list, err := x509.ParseRevocationList(text)
		if err != nil {
			return nil, fmt.Errorf("revocation list of %s: %w", org.ID, err)
		}
		org.revoked = append(org.revoked, list)
	}
	if units := config.FabricNodeOus; units.GetEnable() {
		org.roles = map[string]msp.MSPRole_MSPRoleType{
			units.ClientOuIdentifier.GetOrganizationalUnitIdentifier():  msp.MSPRole_CLIENT,
			units.PeerOuIdentifier.GetOrganizationalUnitIdentifier():    msp.MSPRole_PEER,
			units.AdminOuIdentifier.GetOrganizationalUnitIdentifier():   msp.MSPRole_ADMIN,
			units.OrdererOuIdentifier.GetOrganizationalUnitIdentifier(): msp.MSPRole_ORDERER,
		}
		delete(org.roles, "")
	}
	return org, nil
}

// identify checks a certificate as of its own start, as Fabric does: what it signed while valid stays valid.
func (o *Organization) identify(text []byte) (*Identity, error) {
	if known, ok := o.known.Load(string(text)); ok {
		return known.(*Identity), nil
	}
	certificate, err := parseCertificate(text)
	if err != nil {
		return nil, err
	}
	if certificate.IsCA {
		return nil, errors.New("an authority's own certificate cannot act as an identity")
	}
	options := o.options
	options.CurrentTime = certificate.NotBefore.Add(time.Second)
	chains, err := certificate.Verify(options)
	if err != nil {
		return nil, fmt.Errorf("the certificate was not issued by %s: %w", o.ID, err)
	}
	if o.revokes(chains[0]) {
		return nil, fmt.Errorf("%s has revoked the certificate", o.ID)
	}
	identity := &Identity{MSPID: o.ID, Certificate: certificate}
	roles := 0
	for _, unit := range certificate.Subject.OrganizationalUnit {
		if role, ok := o.roles[unit]; ok {
			identity.Role = role
			roles++
		}
	}
	if o.roles != nil && roles != 1 {
		return nil, errors.New("the certificate must name exactly one of the roles client, peer, admin and orderer")
	}
	o.known.Store(string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw})), identity)
	return identity, nil
}

func (o *Organization) revokes(chain []*x509.Certificate) bool {
	for i, certificate := range chain[:len(chain)-1] {
		listed := func(entry x509.RevocationListEntry) bool {
			return entry.SerialNumber.Cmp(certificate.SerialNumber) == 0
		}
		for _, list := range o.revoked {
			if slices.ContainsFunc(list.RevokedCertificateEntries, listed) && list.CheckSignatureFrom(chain[i+1]) == nil {
				return true
			}
		}
	}
	return false
}

// Units returns the organizational units in a serialized identity's certificate. It checks nothing.
func Units(creator []byte) []string {
	certificate, err := parseCertificate(decode[msp.SerializedIdentity](new(decoder), creator).IdBytes)
	if err != nil {
		return nil
	}
	return certificate.Subject.OrganizationalUnit
}

// Members are the organizations whose signatures count, by MSP id.
type Members map[string]*Organization

// Verify returns the member who made a signature.
func (m Members) Verify(signed Signed) (*Identity, error) {
	d := new(decoder)
	creator := decode[msp.SerializedIdentity](d, signed.Creator)
	if d.err != nil {
		return nil, d.err
	}
	org, ok := m[creator.Mspid]
	if !ok {
		return nil, fmt.Errorf("organization %q is not a member", creator.Mspid)
	}
	identity, err := org.identify(creator.IdBytes)
	if err != nil {
		return nil, err
	}
	if !signatureHolds(identity.Certificate.PublicKey, signed.Message, signed.Signature) {
		return nil, fmt.Errorf("the signature of %s (%s) does not match", identity.Certificate.Subject.CommonName, org.ID)
	}
	return identity, nil
}

// Issuer names the one member that issued a certificate in PEM form, and has not revoked it.
func (m Members) Issuer(certificate []byte) (id string, ok bool) {
	issuers := 0
	for _, org := range m {
		if _, err := org.identify(certificate); err == nil {
			id, issuers = org.ID, issuers+1
		}
	}
	return id, issuers == 1
}

// signers returns the distinct members whose signatures hold. Like Fabric, it passes over the rest.
func (m Members) signers(signatures []Signed) []*Identity {
	var identities []*Identity
	for _, signed := range signatures {
		identity, err := m.Verify(signed)
		if err == nil && !slices.ContainsFunc(identities, identity.equal) {
			identities = append(identities, identity)
		}
	}
	return identities
}

// equal ignores the issuer's signature, which Fabric rewrites to its low-S form.
func (i *Identity) equal(other *Identity) bool {
	return i.MSPID == other.MSPID && other.Certificate != nil && bytes.Equal(i.Certificate.RawTBSCertificate, other.Certificate.RawTBSCertificate)
}

// signatureHolds accepts only the lower of an ECDSA signature's two forms, so that nobody can derive a second
// valid signature from a first.
func signatureHolds(publicKey any, message, signature []byte) bool {
	switch key := publicKey.(type) {
	case ed25519.PublicKey:
		return ed25519.Verify(key, message, signature)
	case *ecdsa.PublicKey:
		var parts struct{ R, S *big.Int }
		if _, err := asn1.Unmarshal(signature, &parts); err != nil {
			return false
		}
		half := new(big.Int).Rsh(key.Params().N, 1)
		return parts.S.Cmp(half) <= 0 && ecdsa.VerifyASN1(key, digest(message), signature)
	}
	return false
}

func parseCertificate(text []byte) (*x509.Certificate, error) {
	block, _ := pem.Decode(text)
	if block == nil {
		return nil, errors.New("no certificate in PEM form")
	}
	return x509.ParseCertificate(block.Bytes)
}
