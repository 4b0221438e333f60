package inbox

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/proto/fault"
)

const (
	maxURL       = 2000
	hookPurpose  = "webhooks"
	secretPrefix = "whsec_"
)

// Faults of a webhook.
var (
	ErrHookURL = fault.Define(fault.Invalid, "webhook.url",
		"give an address such as https://oa.example.cn/hooks/data, without a user name or password", "请填写形如 https://oa.example.cn/hooks/data 的地址，不含用户名和口令")
	ErrNoHook = fault.Define(fault.NotFound, "webhook.none",
		"you have no webhook", "尚未设置 Webhook")
)

// WebhookRequest says where a person's notices go besides the inbox.
type WebhookRequest struct {
	URL string `json:"url" doc:"Its host must be on the allow-list"`
}

// Webhook is a person's webhook.
type Webhook struct {
	URL     string    `json:"url"`
	Secret  string    `json:"secret,omitempty" doc:"Signs each call. Shown only when the webhook is set"`
	TriedAt time.Time `json:"tried_at,omitzero"`
	// Problem is why the last call failed.
	Problem *fault.Error `json:"-"`

	owner access.Principal // as it was when the webhook was set
}

// SetWebhook replaces a principal's webhook, and gives it a new secret.
func (s *Service) SetWebhook(ctx context.Context, p access.Principal, in WebhookRequest) (Webhook, error) {
	address, err := url.Parse(strings.TrimSpace(in.URL))
	if err != nil || len(in.URL) > maxURL || address.Scheme != "https" && address.Scheme != "http" || address.Hostname() == "" || address.User != nil {
		return Webhook{}, ErrHookURL.New().At("url")
	}
	secret := make([]byte, 32)
	_, _ = rand.Read(secret) // never fails
	hook := Webhook{URL: address.String(), Secret: secretPrefix + base64.StdEncoding.EncodeToString(secret)}
	encoded, _ := json.Marshal(hook) //nolint:gosec // sealed just below; strings always encode
	_, err = s.platform.DB.ExecContext(ctx, `INSERT INTO webhooks (account, agency, role, sealed, created_at) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (account) DO UPDATE SET agency = $2, role = $3, sealed = $4, created_at = $5, tried_at = 0, problem = 'null'`,
		p.Account, Box(p), string(p.Role), s.platform.Keys.Seal(hookPurpose, encoded), time.Now().UnixMilli())
	return hook, err
}

// Webhook returns a principal's webhook, without its secret.
func (s *Service) Webhook(ctx context.Context, p access.Principal) (Webhook, error) {
	hook, err := s.webhook(ctx, p.Account)
	if err == nil && (hook.owner.Role != p.Role || hook.owner.Agency != p.Agency) {
		return Webhook{}, ErrNoHook.New()
	}
	hook.Secret = ""
	return hook, err
}

func (s *Service) webhook(ctx context.Context, account string) (hook Webhook, err error) {
	var sealed, problem []byte
	var tried int64
	hook.owner.Account = account
	err = s.platform.DB.QueryRowContext(ctx, "SELECT agency, role, sealed, tried_at, problem FROM webhooks WHERE account = $1", account).
		Scan(&hook.owner.Agency, &hook.owner.Role, &sealed, &tried, &problem)
	if errors.Is(err, sql.ErrNoRows) {
		return hook, ErrNoHook.New()
	} else if err != nil {
		return hook, err
	}
	if !hook.owner.Role.InAgency() {
		hook.owner.Agency = ""
	}
	encoded, err := s.platform.Keys.Unseal(hookPurpose, sealed)
	if err != nil {
		return hook, err
	}
	err = errors.Join(json.Unmarshal(encoded, &hook), json.Unmarshal(problem, &hook.Problem))
	if tried != 0 {
		hook.TriedAt = time.UnixMilli(tried).UTC()
	}
	return hook, err
}

// DeleteWebhook removes a principal's webhook, if there is one. Calls still waiting are dropped.
func (s *Service) DeleteWebhook(ctx context.Context, p access.Principal) error {
	_, err := s.platform.DB.ExecContext(ctx, "DELETE FROM webhooks WHERE account = $1", p.Account)
	return err
}

// TestWebhook calls a principal's webhook once, and returns why that failed.
func (s *Service) TestWebhook(ctx context.Context, p access.Principal) error {
	hook, err := s.webhook(ctx, p.Account)
	if err != nil {
		return err
	}
	return s.call(ctx, hook, Notice{
		ID: shortHash(rand.Text()), Time: time.Now().UTC(), Kind: "webhook.test", Text: fault.Text{EN: "The webhook works.", ZH: "Webhook 测试消息。"},
	})
}
