package embedded

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/catalogchain/catalogchain/network/blocks"
	"github.com/catalogchain/catalogchain/network/channel"
	"github.com/catalogchain/catalogchain/network/pki"
)

// keys are all of the node's organization's identities.
type keys struct {
	authority               *pki.Authority
	peer, orderer           blocks.Signer
	gatewayCert, gatewayKey []byte
}

// Exists reports whether a chain was founded in dir, even if its blocks have since been lost.
func Exists(dir string) bool {
	for _, name := range []string{ChainFile, heightFile} {
		if _, err := os.Stat(filepath.Join(dir, name)); !errors.Is(err, os.ErrNotExist) {
			return true
		}
	}
	return false
}

// found makes the keys and then block 0, so a crash in between only means founding again.
func found(config Config) error {
	authority, err := pki.NewAuthority(config.MSPID)
	if err != nil {
		return err
	}
	genesis, err := channel.Config{
		Name: config.Channel, Members: []channel.Member{{Organization: authority.Public()}},
		Endorsers: []string{config.MSPID}, Consensus: channel.Solo, Orderers: []channel.Orderer{{MSPID: config.MSPID}},
	}.Genesis()
	if err != nil {
		return err
	}
	// These keys lie beside the authority's own, so a shorter term would protect nothing.
	authority.Lifetime = pki.AuthorityLifetime
	for _, role := range []pki.Role{pki.Peer, pki.Orderer, pki.Gateway} {
		identity, err := authority.Issue(string(role)+"."+config.MSPID, role)
		if err != nil {
			return err
		}
		if err := identity.Save(filepath.Join(config.Dir, keysDir, string(role))); err != nil {
			return err
		}
	}
	if err := authority.Save(filepath.Join(config.Dir, keysDir, "authority")); err != nil {
		return err
	}
	frame, err := encodeFrame(genesis)
	if err != nil {
		return err
	}
	return pki.WriteFile(filepath.Join(config.Dir, ChainFile), append([]byte(chainMagic), frame...))
}

func loadKeys(dir string) (*keys, error) {
	dir = filepath.Join(dir, keysDir)
	authority, authorityErr := pki.LoadAuthority(filepath.Join(dir, "authority"))
	peer, peerErr := loadSigner(filepath.Join(dir, string(pki.Peer)))
	orderer, ordererErr := loadSigner(filepath.Join(dir, string(pki.Orderer)))
	gateway, gatewayErr := pki.LoadIdentity(filepath.Join(dir, string(pki.Gateway)))
	if err := errors.Join(authorityErr, peerErr, ordererErr, gatewayErr); err != nil {
		return nil, err
	}
	gatewayKey, err := gateway.KeyPEM()
	return &keys{authority, peer, orderer, gateway.CertPEM(), gatewayKey}, err
}

func loadSigner(dir string) (blocks.Signer, error) {
	identity, err := pki.LoadIdentity(dir)
	if err != nil {
		return blocks.Signer{}, err
	}
	creator, err := identity.Serialize()
	return blocks.Signer{Creator: creator, Sign: identity.Sign}, err
}

// check refuses keys from another chain, which would sign blocks that nobody could verify.
func (k *keys) check(config *blocks.Config) error {
	for _, signer := range []blocks.Signer{k.peer, k.orderer} {
		signature, err := signer.Sign(nil)
		if err == nil {
			err = config.Authorize(blocks.Readers, blocks.Signed{Creator: signer.Creator, Signature: signature}, time.Now())
		}
		if err != nil {
			return fmt.Errorf("its keys do not fit its blocks: %w", err)
		}
	}
	return nil
}

// Gateway returns the certificate and key, in PEM form, of the gateway of the node's own organization.
func (n *Node) Gateway() (certPEM, keyPEM []byte) { return n.keys.gatewayCert, n.keys.gatewayKey }

// Authority issues further identities of the node's organization, and holds the root that [Node.Listen] serves under.
func (n *Node) Authority() *pki.Authority { return n.keys.authority }
