package api

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humagin"
	"github.com/gin-gonic/gin"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/apps"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/push"
	"github.com/catalogchain/catalogchain/gateway/server"
	"github.com/catalogchain/catalogchain/gateway/trail"
	"github.com/catalogchain/catalogchain/proto/fault"
)

const (
	keyHeader    = "Idempotency-Key"
	maxKeyLength = 128
	// maxInFlight is how many requests one account may have under way.
	maxInFlight = 4096
)

var errInFlight = fault.Define(fault.Overloaded, "request.too_many",
	"the account already has %d requests under way", "该账号已有 %d 个请求正在处理")

// request is what an operation can learn from its context about the call.
type request struct {
	http      *http.Request
	log       *slog.Logger
	principal access.Principal
	// seesData reports whether the caller's token has the scope for rows.
	seesData func() bool
}

type requestKey struct{}

func requestOf(ctx context.Context) *request {
	r, _ := ctx.Value(requestKey{}).(*request)
	return r
}

// identified says who is calling. An application's pushes have records of their own, so only its
// refusals are logged.
func identified(ctx context.Context, p access.Principal) {
	requestOf(ctx).principal = p
	if access.Identify(ctx, p); p.Role == push.Application {
		access.Unlogged(ctx)
	}
}

// language returns the caller's language, for results that hold messages.
func language(ctx context.Context) string { return server.Language(requestOf(ctx).http) }

// begin starts every request, names its route for the activity log, and turns a panic into an internal error.
func begin(log *slog.Logger) gin.HandlerFunc {
	return func(c *gin.Context) {
		c.Request.Pattern = strings.TrimPrefix(c.FullPath(), Prefix)
		for _, param := range c.Params {
			name := "{" + param.Key + "}"
			c.Request.Pattern = strings.Replace(strings.Replace(c.Request.Pattern, ":"+param.Key, name, 1), "*"+param.Key, name, 1)
			c.Request.SetPathValue(param.Key, param.Value)
		}
		c.Request = c.Request.WithContext(context.WithValue(c.Request.Context(), requestKey{}, &request{http: c.Request, log: log}))
		c.Header("Cache-Control", "no-store")
		defer func() {
			value := recover()
			// Huma panics when an answer is withheld for want of its log line. The refusal has been sent in its place.
			if err, _ := value.(error); value == nil || trail.ErrUnwritten.Is(err) && c.Writer.Written() {
				return
			}
			if value != http.ErrAbortHandler { //nolint:errorlint // the value of a panic
				failure := fail(c.Request.Context(), fmt.Errorf("panic: %v\n%s", value, debug.Stack()))
				if !c.Writer.Written() {
					c.JSON(failure.status, failure)
					return
				}
			}
			panic(http.ErrAbortHandler)
		}()
		c.Next()
	}
}

// bearer returns the request's token or credential, or "".
func bearer(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// An operation that applications may call has an identifier for them in its metadata, under otherCallers.
type identifier = func(ctx context.Context, secret string) (access.Principal, error)

const otherCallers = "applications"

type authenticator interface {
	Authenticate(ctx context.Context, token string, needs ...accounts.Scope) (access.Principal, error)
}

// gate lets a request through to its operation, before any of its body is read.
type gate struct {
	tokens   authenticator
	inFlight sync.Map // account id to *atomic.Int64
}

func (g *gate) admit(h huma.Context, next func(huma.Context)) {
	c, ctx := humagin.Unwrap(h), h.Context()
	if !isPublic(h.Operation()) {
		token := bearer(c.Request)
		identify, ok := h.Operation().Metadata[otherCallers].(identifier)
		if !ok || !strings.HasPrefix(token, apps.SecretPrefix) {
			identify = func(ctx context.Context, token string) (access.Principal, error) {
				return g.tokens.Authenticate(ctx, token, scopesOf(h.Operation())...)
			}
		}
		p, err := identify(ctx, token)
		if err != nil {
			refuse(c, err)
			return
		}
		identified(ctx, p)
		requestOf(ctx).seesData = func() bool {
			_, err := g.tokens.Authenticate(ctx, token, accounts.ScopeData)
			return err == nil
		}
		count := g.count(p.Account)
		defer count.Add(-1)
		if count.Add(1) > maxInFlight {
			refuse(c, errInFlight.New(maxInFlight))
			return
		}
	}
	// The standard library drops a query parameter that it cannot read, and with it a filter.
	query := c.Request.URL.RawQuery
	if text, err := url.QueryUnescape(query); err != nil || !utf8.ValidString(text) || strings.Contains(query, ";") {
		refuse(c, errQuery.New())
		return
	}
	if key := h.Header(keyHeader); len(key) > maxKeyLength {
		refuse(c, fault.ErrTooLong.New(maxKeyLength).At(keyHeader))
		return
	} else if key != "" {
		h = huma.WithContext(h, ledger.WithKey(ctx, key))
	}
	next(h)
}

func (g *gate) count(account string) *atomic.Int64 {
	stored, ok := g.inFlight.Load(account)
	if !ok {
		stored, _ = g.inFlight.LoadOrStore(account, new(atomic.Int64))
	}
	count, _ := stored.(*atomic.Int64)
	return count
}
