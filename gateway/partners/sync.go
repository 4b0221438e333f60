package partners

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

const callTimeout = 10 * time.Minute

// Faults in reaching a partner.
var (
	ErrUnreachable = fault.Define(fault.Conflict, "partner.unreachable", "the partner cannot be reached: %.300s", "无法连接对接平台：%.300s")
	ErrRefused     = fault.Define(fault.Conflict, "partner.refused", "the partner answered %s with %d: %.300s", "对接平台对 %s 的答复为 %d：%.300s")
)

// Synced is what one exchange did.
type Synced struct {
	Taken
	Relayed int `json:"relayed" doc:"Applications that were sent or asked after"`
}

// Sync exchanges catalogs and applications with a partner now. For one without an address it only
// tries the pending entries again.
func (s *Service) Sync(ctx context.Context, who access.Principal, id string) (Synced, error) {
	if err := who.Require(access.Reviewer); err != nil {
		return Synced{}, err
	}
	p, err := s.admit(ctx, who, id)
	if err != nil {
		return Synced{}, err
	}
	return s.sync(ledger.WithKey(ctx, ""), p)
}

// sync goes on after a part has failed: a revocation must not wait for a sound catalog.
func (s *Service) sync(ctx context.Context, p Partner) (done Synced, err error) {
	if p.URL == "" {
		err = s.take(ctx, p, nil, &done.Taken)
		return done, err
	}
	var errs [3]error
	done.Relayed, errs[0] = s.relayAll(ctx, p)
	done.Taken, errs[1] = s.fetch(ctx, p)
	if p.Send {
		errs[2] = s.send(ctx, p)
	}
	failure := cmp.Or(errs[:]...)
	_, err = s.platform.DB.ExecContext(ctx, "UPDATE partners SET synced_at = $2, problem = $3 WHERE agency = $1", p.ID, time.Now().UnixMilli(), why(failure))
	return done, cmp.Or(failure, err)
}

// fetch moves the cursor only once a part's records are stored.
func (s *Service) fetch(ctx context.Context, p Partner) (taken Taken, err error) {
	for more := true; more && err == nil; {
		path := "/catalog"
		if p.taken != "" {
			path += "?since=" + url.QueryEscape(p.taken)
		}
		var text []byte
		if text, err = s.call(ctx, p, path, "", nil); err != nil {
			return taken, err
		}
		records, end, readErr := p.read(bytes.NewReader(text))
		if readErr != nil {
			return taken, readErr
		}
		if err = s.take(ctx, p, records, &taken); err == nil {
			_, err = s.platform.DB.ExecContext(ctx, "UPDATE partners SET taken = $2 WHERE agency = $1 AND taken = $3", p.ID, end.cursor, p.taken)
		}
		more, p.taken = end.more && end.cursor != p.taken, end.cursor
	}
	return taken, err
}

func (s *Service) send(ctx context.Context, p Partner) error {
	for {
		document, end, err := s.document(ctx, p, p.sent)
		if err != nil || end.cursor == p.sent {
			return err
		}
		var body bytes.Buffer
		if err := document.Write(&body); err != nil {
			return err
		}
		if _, err := s.call(ctx, p, "/catalog", document.Type, &body); err != nil {
			return err
		}
		_, err = s.platform.DB.ExecContext(ctx, "UPDATE partners SET sent = $2 WHERE agency = $1 AND sent = $3", p.ID, end.cursor, p.sent)
		if p.sent = end.cursor; err != nil || !end.more {
			return err
		}
	}
}

// call gets a path, or posts a body to it. It follows no redirect, which could carry the token elsewhere.
func (s *Service) call(ctx context.Context, p Partner, path, mediaType string, body io.Reader) ([]byte, error) {
	transport := &http.Transport{
		DialContext:     func(ctx context.Context, _, address string) (net.Conn, error) { return s.dial(ctx, address) },
		TLSClientConfig: &tls.Config{MinVersion: tls.VersionTLS12}, DisableKeepAlives: true,
	}
	if p.CA != "" {
		transport.TLSClientConfig.RootCAs = x509.NewCertPool()
		transport.TLSClientConfig.RootCAs.AppendCertsFromPEM([]byte(p.CA))
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.URL+path, body)
	if err != nil {
		return nil, err
	}
	if body != nil {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", mediaType)
	}
	if p.token != "" {
		request.Header.Set("Authorization", "Bearer "+p.token)
	}
	response, err := transport.RoundTrip(request)
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		return nil, ErrUnreachable.New(refusal.Text)
	} else if err != nil {
		return nil, ErrUnreachable.New(err.Error())
	}
	defer func() { _ = response.Body.Close() }() // only read
	text, err := readAll(response.Body)
	switch {
	case err != nil && !ErrTooLarge.Is(err):
		return nil, ErrUnreachable.New(err.Error())
	case response.StatusCode/100 != 2:
		return nil, ErrRefused.New(path, response.StatusCode, strings.ToValidUTF8(string(text), ""))
	}
	return text, err
}

type syncArgs struct{}

func (syncArgs) Kind() string { return "partners.sync" }

// syncDue claims each partner whose time has come by moving that time on. A failure waits for the next.
func (s *Service) syncDue(ctx context.Context, _ *river.Job[syncArgs]) error {
	now := time.Now()
	due, err := store.All(ctx, s.platform.DB, s.scan, "SELECT "+partnerColumns+" FROM partners WHERE due_at BETWEEN 1 AND $1", now.UnixMilli())
	if err != nil {
		return err
	}
	for _, p := range due {
		claimed, err := store.All(ctx, s.platform.DB, store.Value[string],
			"UPDATE partners SET due_at = $2 WHERE agency = $1 AND due_at BETWEEN 1 AND $3 RETURNING agency", p.ID, p.next(), now.UnixMilli())
		if err != nil {
			return err
		} else if _, stopped := s.agencies.Active(ctx, p.ID); stopped != nil || len(claimed) == 0 {
			continue
		}
		_, _ = s.sync(ctx, p) // it keeps its failure, which monitoring raises an alert for
	}
	return nil
}
