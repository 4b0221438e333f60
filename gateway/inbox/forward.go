package inbox

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"database/sql"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

const (
	hookQueue    = "webhooks"
	hookWorkers  = 4
	hookAttempts = 12 // over about eleven hours
	hookTimeout  = 10 * time.Second
	// staleAfter keeps a rebuilt index from telling webhooks of the past again.
	staleAfter = 72 * time.Hour
)

// Why a call to a webhook failed.
var (
	ErrHookUnreachable = fault.Define(fault.Conflict, "webhook.unreachable",
		"the webhook could not be reached: %s", "无法连接 Webhook：%s")
	ErrHookStatus = fault.Define(fault.Conflict, "webhook.status",
		"the webhook answered with status %d, and only 2xx counts as received", "Webhook 返回状态码 %d，只有 2xx 视为接收成功")
)

// Dial connects to a host on the allow-list.
type Dial func(ctx context.Context, address string) (net.Conn, error)

// hookClient keeps no connection and follows no redirect, so that the allow-list decides each call.
func hookClient(dial Dial) *http.Client {
	return &http.Client{
		Timeout:       hookTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DisableKeepAlives: true, MaxResponseHeaderBytes: 64 << 10,
			DialContext: func(ctx context.Context, _, address string) (net.Conn, error) { return dial(ctx, address) },
		},
	}
}

type forwardArgs struct {
	Account string `json:"account"`
	// Box is whose notice it is, in case the account has moved by the time of the call.
	Box    string `json:"box"`
	Notice Notice `json:"notice"`
}

func (forwardArgs) Kind() string { return "inbox.forward" }

func (forwardArgs) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: hookQueue, MaxAttempts: hookAttempts}
}

// forward queues the notices for their readers' webhooks, in the transaction that brings them about.
func (s *Service) forward(ctx context.Context, tx *sql.Tx, notices []Notice) error {
	for _, n := range notices {
		if time.Since(n.Time) > staleAfter {
			continue
		}
		readers, err := store.All(ctx, tx, store.Value[string], "SELECT account FROM webhooks WHERE agency = $1 AND $2 IN ('', role) AND created_at <= $3",
			n.Agency, string(n.Role), n.Time.UnixMilli())
		if err != nil {
			return err
		}
		n.ID, n.Time = n.id(), n.Time.UTC()
		for _, account := range readers {
			if err := s.platform.Jobs.EnqueueTx(ctx, tx, forwardArgs{account, n.Agency, n}); err != nil {
				return err
			}
		}
	}
	return nil
}

// forwardJob tells nothing to an account that has since been disabled or given another job.
func (s *Service) forwardJob(ctx context.Context, job *river.Job[forwardArgs]) error {
	hook, err := s.webhook(ctx, job.Args.Account)
	if ErrNoHook.Is(err) {
		return nil
	} else if err != nil {
		return err
	}
	members, err := s.accounts.Members(ctx, hook.owner.Agency, hook.owner.Role)
	if err != nil || Box(hook.owner) != job.Args.Box || !slices.ContainsFunc(members, func(a accounts.Account) bool { return a.ID == job.Args.Account }) {
		return err
	}
	return s.call(ctx, hook, job.Args.Notice)
}

// call posts a notice, and keeps the outcome for the webhook's owner to see.
func (s *Service) call(ctx context.Context, hook Webhook, n Notice) error {
	failure := s.send(ctx, hook, n)
	var problem *fault.Error
	if failure != nil {
		problem = fault.From(failure)
	}
	encoded, _ := json.Marshal(problem) // numbers and strings always encode
	_, err := s.platform.DB.ExecContext(ctx, "UPDATE webhooks SET tried_at = $1, problem = $2 WHERE account = $3",
		time.Now().UnixMilli(), string(encoded), hook.owner.Account)
	return errors.Join(failure, err)
}

// send signs as Standard Webhooks does, so that its libraries can verify the call.
func (s *Service) send(ctx context.Context, hook Webhook, n Notice) error {
	body, _ := json.Marshal(n) // strings and times always encode
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(hook.Secret, secretPrefix))
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, hook.URL, bytes.NewReader(body))
	if err != nil {
		return ErrHookURL.New().At("url")
	}
	now, mac := strconv.FormatInt(time.Now().Unix(), 10), hmac.New(sha256.New, key)
	_, _ = fmt.Fprintf(mac, "%s.%s.%s", n.ID, now, body) // a hash never fails
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "Webhook-Id": {n.ID}, "Webhook-Timestamp": {now},
		"Webhook-Signature": {"v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))},
	}
	response, err := s.client.Do(request)
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		return refusal.At("url")
	} else if err != nil {
		return ErrHookUnreachable.New(errors.Unwrap(err)) // without the address, which may hold a token
	}
	if _ = response.Body.Close(); response.StatusCode/100 != 2 { // only the status counts
		return ErrHookStatus.New(response.StatusCode)
	}
	return nil
}
