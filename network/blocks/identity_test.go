package blocks

import (
	"crypto/rand"
	"crypto/x509"
	"math/big"
	"testing"
	"time"

	"github.com/hyperledger/fabric-protos-go-apiv2/msp"

	"github.com/catalogchain/catalogchain/network/pki"
)

func TestOnlyItsOwnAuthorityRevokesACertificate(t *testing.T) {
	own, other := sure(pki.NewAuthority("A")), sure(pki.NewAuthority("A"))
	stolen, sound := sure(own.Issue("gateway.a", pki.Gateway)), sure(own.Issue("gateway.a", pki.Gateway))
	revoking := func(by *pki.Authority, holder *pki.Identity) []byte {
		entries := []x509.RevocationListEntry{{SerialNumber: holder.Cert.SerialNumber, RevocationTime: time.Now()}}
		list := &x509.RevocationList{Number: big.NewInt(1), RevokedCertificateEntries: entries}
		return sure(x509.CreateRevocationList(rand.Reader, list, by.Signing.Cert, by.Signing.Key))
	}
	members := Members{"A": sure(NewOrganization(&msp.FabricMSPConfig{
		Name: "A", RootCerts: [][]byte{own.Signing.CertPEM()}, RevocationList: [][]byte{revoking(own, stolen), revoking(other, sound)},
	}))}
	if _, ok := members.Issuer(stolen.CertPEM()); ok {
		t.Error("a revoked certificate is accepted")
	}
	if id, ok := members.Issuer(sound.CertPEM()); !ok || id != "A" {
		t.Error("a stranger's list revokes a certificate")
	}
}
