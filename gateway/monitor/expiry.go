package monitor

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/calendar"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// watchGrants has the term as its subject, so a renewed grant is warned of again.
func (s *Service) watchGrants(ctx context.Context, now time.Time, t Thresholds) error {
	f, x := found{}, s.platform.Index.Reader()
	err := s.platform.Index.Each(ledgerpb.GrantKey(""), func(item index.Item) error {
		grant := item.GetGrant()
		end := time.UnixMilli(grant.ExpiresAt)
		if rules.GrantState(grant, now.UnixMilli()) != rules.GrantActive || !t.expiring(end, now) {
			return nil
		}
		if c := s.aboutGrant(x, grant, grant.Consumer); len(c.Agencies) > 0 {
			c.Subject = calendar.Date(end)
			f.add(alerts.GrantExpiring, c, say("The grant of %s on “%s” ends on %s. It must be renewed before then, or applied for afresh.",
				"%s对“%s”的共享授权将于 %s 到期，请提前续期，到期后须重新申请。", x.AgencyName(grant.Consumer), entryName(x, grant.Entry), c.Subject))
		}
		return nil
	})
	if err := cmp.Or(err, x.Err); err != nil {
		return err
	}
	return s.alerts.Set(ctx, alerts.GrantExpiring, f[alerts.GrantExpiring])
}

// watchCredentials warns of those in use that would run out before their grant does.
func (s *Service) watchCredentials(ctx context.Context, now time.Time, t Thresholds) error {
	f, x := found{}, s.platform.Index.Reader()
	_, err := store.All(ctx, s.platform.DB, func(row store.Row) (id string, err error) {
		var app, name, agency, grantID string
		var end int64
		if err := row.Scan(&id, &app, &name, &agency, &grantID, &end); err != nil || !t.expiring(time.UnixMilli(end), now) {
			return id, err
		}
		if grant := x.Record(ledgerpb.GrantKey(grantID)).GetGrant(); grant == nil || rules.GrantOpen(grant, end) {
			f.add(alerts.CredentialExpiring, alerts.Cause{About: "application/" + app, Subject: id, Agencies: []string{agency}, Link: "/applications/" + app},
				say("The credential %s of the application “%s” expires on %s. Rotate it before then.", "应用“%[2]s”的凭据 %[1]s 将于 %[3]s 到期，请提前轮换。",
					id, name, calendar.Date(time.UnixMilli(end))))
		}
		return id, nil
	}, `SELECT c.id, a.id, name, agency, grant_id, expires_at FROM application_credentials c JOIN applications a ON a.id = application
		WHERE expires_at > $1 AND used_at > 0 AND replaced_by = '' AND NOT revoked AND NOT disabled`, now.UnixMilli())
	if err := cmp.Or(err, x.Err); err != nil {
		return err
	}
	return s.alerts.Set(ctx, alerts.CredentialExpiring, f[alerts.CredentialExpiring])
}

// The certificates that a gateway depends on.
const (
	httpsCertificate  = "https"
	ledgerCertificate = "ledger"
	ledgerAuthority   = "ledger_authority"
)

// CertificateUses names them.
var CertificateUses = rules.Vocabulary{
	{Value: httpsCertificate, Label: fault.Text{EN: "HTTPS certificate", ZH: "HTTPS 证书"}},
	{Value: ledgerCertificate, Label: fault.Text{EN: "Gateway's ledger certificate", ZH: "网关账本证书"}},
	{Value: ledgerAuthority, Label: fault.Text{EN: "Node's ledger authority", ZH: "节点账本根证书"}},
}

// Certificate says when one of them ends.
type Certificate struct {
	Use       string    `json:"use"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Certificates lists this gateway's own. It checks no caller.
func (s *Service) Certificates() []Certificate {
	all := []Certificate{{ledgerCertificate, s.platform.Ledger.Conn().Expires()}}
	if end := s.authorityEnds.Load(); end != nil {
		all = append(all, Certificate{ledgerAuthority, *end})
	}
	if s.Front.TLS != nil {
		// One that the node issues to itself is renewed by itself, and has no Leaf.
		if served, err := s.Front.TLS.GetCertificate(new(tls.ClientHelloInfo)); err == nil && served.Leaf != nil {
			all = append(all, Certificate{httpsCertificate, served.Leaf.NotAfter})
		}
	}
	return all
}

func (s *Service) watchCertificates(ctx context.Context, now time.Time, t Thresholds) error {
	members, err := s.platform.Ledger.Conn().Members(ctx)
	if own := members[s.platform.NodeID]; own != nil {
		s.authorityEnds.Store(&own.Expires)
	}
	for _, c := range s.Certificates() {
		err = errors.Join(err, s.own(ctx, t.expiring(c.ExpiresAt, now), alerts.Cause{
			Kind: alerts.CertificateExpiring, About: "certificate/" + c.Use, For: 3 * time.Hour,
			Text: say("%s, on %s: it is valid until %s. Renew it.", "%s（%s）有效期至 %s，请及时更新。", CertificateUses.Label(c.Use), s.platform.Cluster.Name(), calendar.Date(c.ExpiresAt)),
		}))
	}
	return err
}
