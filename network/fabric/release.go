package fabric

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/network/pki"
)

// Files in a release's folder.
const (
	programFile = "program"
	packageFile = "package.tar.gz"
	envFile     = "service.env"
)

// Chaincode is a chaincode to run.
type Chaincode struct {
	Name string
	// Command calls [ServeFromEnv]. Without one, the caller serves each node's [Node.Service].
	Command []string
}

// Definition is a version of a chaincode, as the channel knows it.
type Definition struct {
	Name     string `json:"name"`
	Version  string `json:"version"`
	Sequence int64  `json:"sequence"`
}

var (
	chaincodeName    = regexp.MustCompile(`^[A-Za-z0-9]+([-_][A-Za-z0-9]+)*$`)
	chaincodeVersion = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.+-]{0,63}$`)
)

func (d Definition) check() error {
	if !chaincodeName.MatchString(d.Name) {
		return fmt.Errorf("%q cannot name a chaincode", d.Name)
	}
	if !chaincodeVersion.MatchString(d.Version) {
		return fmt.Errorf("%q cannot name a version: use up to 64 letters, digits, dots and hyphens", d.Version)
	}
	return nil
}

func (d Definition) folder() string { return "chaincode-" + d.Name + "-" + d.Version }

// Release is one version of a chaincode on one node. It has its own port and its own copy of the
// program, so that the old version runs unchanged until the block that defines the new one.
type Release struct {
	Definition
	PackageID string `json:"package_id"`
	Port      int    `json:"port"`
	// Command starts with the program's name in the release's folder.
	Command []string `json:"command,omitempty"`
}

func (r *Release) service(dir, founder string) Service {
	return Service{
		ID: r.PackageID, Address: local(r.Port), Founder: founder,
		Cert: filepath.Join(dir, pki.CertFile), Key: filepath.Join(dir, pki.KeyFile), ClientCA: filepath.Join(dir, pki.TLSRootFile),
	}
}

// Service says how to serve the node's newest release of a chaincode.
func (n *Node) Service(name string) (Service, bool) {
	for _, r := range slices.Backward(n.Releases) {
		if r.Name == name {
			return r.service(n.path(r.folder(), tlsDir), n.invitation.Founder), true
		}
	}
	return Service{}, false
}

func (n *Node) releasePart(r *Release) Part {
	part := n.part(ChaincodePart, r.folder(), r.Port, r.Command...)
	part.env = r.service(tlsDir, n.invitation.Founder).env()
	part.supervised = len(r.Command) == 0
	return part
}

// addRelease prepares a version on a node, unless the node has it.
func (n *Network) addRelease(node *Node, definition Definition, command []string, founder string) (*Release, error) {
	for _, r := range node.Releases {
		if r.Definition == definition {
			return r, node.checkProgram(r, command)
		}
	}
	ports := portPicker{taken: n.ports}
	r := &Release{Definition: definition, Port: ports.free()}
	if err := errors.Join(ports.err, node.pack(r)); err != nil {
		return nil, err
	}
	env := strings.Join(r.service(tlsDir, founder).env(), "\n") + "\n"
	if err := pki.WriteFile(node.path(r.folder(), envFile), []byte(env)); err != nil {
		return nil, err
	}
	if len(command) > 0 && !node.Supervised {
		if err := copyProgram(command[0], node.path(r.folder(), programFile)); err != nil {
			return nil, err
		}
		r.Command = append([]string{"./" + programFile}, command[1:]...)
	}
	node.Releases = append(node.Releases, r)
	return r, node.save()
}

// checkProgram refuses to pass off a release that runs some other program as the command's.
func (n *Node) checkProgram(r *Release, command []string) error {
	if len(r.Command) == 0 || len(command) == 0 {
		return nil
	}
	has, err := os.ReadFile(n.path(r.folder(), programFile))
	if err != nil {
		return err
	}
	offered, err := os.ReadFile(command[0])
	if err == nil && !bytes.Equal(has, offered) {
		err = fmt.Errorf("version %s was installed from a different program: give this one a new version name", r.Version)
	}
	return err
}

func copyProgram(from, to string) error {
	program, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := pki.WriteFile(to, program); err != nil {
		return err
	}
	return os.Chmod(to, 0o700) //nolint:gosec // a program
}

// pack writes the package that tells the peer where the service is. Their link has an authority of
// its own, whose key is thrown away: nobody else can be let in, and since the package cannot
// change without a new approval, its certificates last as long as an authority does.
func (n *Node) pack(r *Release) error {
	link, err := pki.NewAuthority(n.ID)
	if err != nil {
		return err
	}
	link.Lifetime = pki.AuthorityLifetime
	server, err := link.IssueTLS("chaincode", loopback)
	if err != nil {
		return err
	}
	client, err := link.IssueTLS("peer")
	if err != nil {
		return err
	}
	key, err := client.KeyPEM()
	if err != nil {
		return err
	}
	label := r.Name + "_" + r.Version
	connection, _ := json.Marshal(map[string]any{ // strings and booleans always encode
		"address": local(r.Port), "dial_timeout": "10s", "tls_required": true, "client_auth_required": true,
		"root_cert": link.Public().TLSRootCert, "client_cert": string(client.CertPEM()), "client_key": string(key),
	})
	code, err := archive(map[string][]byte{"connection.json": connection})
	if err != nil {
		return err
	}
	whole, err := archive(map[string][]byte{"code.tar.gz": code, "metadata.json": fmt.Appendf(nil, `{"type":"ccaas","label":%q}`, label)})
	if err != nil {
		return err
	}
	r.PackageID = fmt.Sprintf("%s:%x", label, sha256.Sum256(whole))
	return errors.Join(server.SaveMSP(n.path(r.folder(), tlsDir), link.Public()), pki.WriteFile(n.path(r.folder(), packageFile), whole))
}

func archive(files map[string][]byte) ([]byte, error) {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	writer := tar.NewWriter(zipped)
	for name, content := range files {
		if err := writer.WriteHeader(&tar.Header{Name: name, Mode: 0o600, Size: int64(len(content))}); err != nil {
			return nil, err
		}
		if _, err := writer.Write(content); err != nil {
			return nil, err
		}
	}
	err := errors.Join(writer.Close(), zipped.Close())
	return out.Bytes(), err
}

// dropReleases stops and deletes the releases that are of no more use.
func (n *Node) dropReleases(ctx context.Context, useless func(*Release) bool) error {
	for _, r := range slices.Clone(n.Releases) {
		if !useless(r) {
			continue
		}
		if err := n.releasePart(r).Stop(ctx); err != nil {
			return err
		}
		n.Releases = slices.DeleteFunc(n.Releases, func(other *Release) bool { return other == r })
		if err := n.save(); err != nil {
			return err
		}
		if err := os.RemoveAll(n.path(r.folder())); err != nil {
			return err
		}
	}
	return nil
}
