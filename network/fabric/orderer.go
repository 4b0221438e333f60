package fabric

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"regexp"
	"slices"

	"github.com/catalogchain/catalogchain/network/channel"
	"github.com/catalogchain/catalogchain/network/pki"
)

// Orderer is the settings of one of a node's orderers.
type Orderer struct {
	Name        string `json:"name"`
	Port        int    `json:"port"`
	AdminPort   int    `json:"admin_port"`
	MetricsPort int    `json:"metrics_port"`
	// Admitted is set once the channel has named the orderer. Until then it only copies blocks.
	Admitted bool `json:"admitted,omitempty"`
}

func (o *Orderer) credentials() []credential {
	return []credential{{o.Name, pki.Orderer}, {o.Name, ""}}
}

// planOrderer names a new orderer. A removed one's folder stays, and so its name is never reused.
func (n *Node) planOrderer(ports *portPicker, port int) *Orderer {
	o := &Orderer{Port: ports.public(n, port, DefaultOrdererPort), AdminPort: ports.free(), MetricsPort: ports.free()}
	for i := len(n.Orderers) + 1; ; i++ {
		o.Name = fmt.Sprint("orderer", i)
		if _, err := os.Stat(n.path(o.Name)); err != nil {
			return o
		}
	}
}

func (n *Node) publicOrderer(o *Orderer) (channel.Orderer, error) {
	signing, err := n.identity(o.Name, mspDir)
	if err != nil {
		return channel.Orderer{}, err
	}
	transport, err := n.identity(o.Name, tlsDir)
	if err != nil {
		return channel.Orderer{}, err
	}
	return channel.Orderer{MSPID: n.ID, Address: n.address(o.Port), TLSCert: string(transport.CertPEM()), Cert: string(signing.CertPEM())}, nil
}

// serves says whether the configuration names this orderer. It goes by the key, as Fabric does: a
// renewal keeps the key, and a successor may take over the address.
func (n *Node) serves(o *Orderer, config channel.Config) (bool, error) {
	transport, err := n.identity(o.Name, tlsDir)
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(config.Orderers, func(named channel.Orderer) bool {
		cert, err := pki.ParseCert([]byte(named.TLSCert))
		return err == nil && transport.Key.PublicKey.Equal(cert.PublicKey)
	}), nil
}

// participation is an orderer's account of its part in the channel.
type participation struct {
	Relation string `json:"consensusRelation"`
	Status   string `json:"status"`
	Height   uint64 `json:"height"`
}

const participationPath = "/participation/v1/channels"

var errNotJoined = errors.New("it has not joined the channel")

func (n *Node) participation(ctx context.Context, o *Orderer) (participation, error) {
	var p participation
	body, err := n.ask(ctx, http.MethodGet, local(o.AdminPort)+participationPath+"/"+n.invitation.latest.Name, "", nil)
	if err != nil {
		return p, err
	}
	return p, json.Unmarshal(body, &p)
}

// joinOrderer gives an orderer the configuration block to start from, unless it has started.
func (n *Node) joinOrderer(ctx context.Context, o *Orderer, block []byte) error {
	if _, err := n.participation(ctx, o); !errors.Is(err, errNotJoined) {
		return err
	}
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, err := form.CreateFormFile("config-block", "config.block")
	if err != nil {
		return err
	}
	_, err = file.Write(block)
	if err := errors.Join(err, form.Close()); err != nil {
		return err
	}
	_, err = n.ask(ctx, http.MethodPost, local(o.AdminPort)+participationPath, form.FormDataContentType(), &body)
	return err
}

// checkOrderersActive fails while a running orderer that the channel names has yet to learn so.
func (n *Node) checkOrderersActive(ctx context.Context, config channel.Config) error {
	for _, o := range n.Orderers {
		serves, err := n.serves(o, config)
		if err != nil {
			return err
		}
		if !serves || !n.ordererPart(o).Running() {
			continue
		}
		p, err := n.participation(ctx, o)
		if err != nil {
			return err
		}
		if p.Relation != "consenter" || p.Status != "active" {
			return fmt.Errorf("%s is a %s, %s", o.Name, p.Relation, p.Status)
		}
	}
	return nil
}

var leaderMetric = regexp.MustCompile(`(?m)^consensus_\w+_is_leader\{.*\} 1$`)

func (n *Node) leads(ctx context.Context, o *Orderer) bool {
	metrics, err := n.ask(ctx, http.MethodGet, local(o.MetricsPort)+"/metrics", "", nil)
	return err == nil && leaderMetric.Match(metrics)
}

// ask calls one of an orderer's loopback endpoints as the node's administrator.
func (n *Node) ask(ctx context.Context, method, target, contentType string, body io.Reader) ([]byte, error) {
	config, err := n.trust()
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, method, "https://"+target, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", contentType)
	response, err := (&http.Transport{TLSClientConfig: config, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	switch {
	case response.StatusCode == http.StatusNotFound:
		return nil, errNotJoined
	case response.StatusCode >= http.StatusMultipleChoices:
		return nil, fmt.Errorf("the orderer answers %s: %s", response.Status, bytes.TrimSpace(answer))
	}
	return answer, err
}

// Leader finds the orderer that leads now, if it is one of this folder's.
func (n *Network) Leader(ctx context.Context) (Part, bool) {
	for _, node := range n.Nodes {
		for _, o := range node.Orderers {
			if node.leads(ctx, o) {
				return node.ordererPart(o), true
			}
		}
	}
	return Part{}, false
}
