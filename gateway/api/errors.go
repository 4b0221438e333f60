package api

import (
	"context"
	"errors"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/health"
	"github.com/catalogchain/catalogchain/proto/fault"
)

var (
	errNoPath = fault.Define(fault.NotFound, "request.path",
		"the API has no %s; openapi.json lists what it has", "接口 %s 不存在，全部接口见 openapi.json")
	errNoMethod = fault.Define(http.StatusMethodNotAllowed, "request.method",
		"this path does not take %s, only %s", "此路径不支持 %s，仅支持 %s")
	errQuery = fault.Define(fault.Malformed, "request.query",
		"the query string must be percent-encoded UTF-8", "查询参数必须是经百分号编码的 UTF-8 文字")
	errInterrupted = fault.Define(fault.Unavailable, "request.interrupted",
		"the request was cut off and may or may not have taken effect; repeat it with the same idempotency key",
		"请求被中断，是否生效未知；请使用相同的幂等键重试")
)

// Problem is a fault in the caller's language.
type Problem struct {
	Code    string     `json:"code" required:"true" doc:"Stable; programs branch on it"`
	Message string     `json:"message" required:"true"`
	Field   string     `json:"field,omitempty" doc:"The place in the input: a field, a parameter or a cell"`
	Details []*Problem `json:"details,omitempty" doc:"Each problem, when there are several"`
}

// problem puts a fault into the caller's language, for results that list some. Nil stays nil.
func problem(ctx context.Context, e *fault.Error) *Problem {
	if e == nil {
		return nil
	}
	p := &Problem{Code: e.Code, Message: e.Text.In(language(ctx)), Field: e.Field}
	for _, detail := range e.Details {
		p.Details = append(p.Details, problem(ctx, detail))
	}
	return p
}

// failure is the body of every answer that is not a success.
type failure struct {
	Problem *Problem `json:"error" required:"true"`
	status  int
}

func (f *failure) Error() string  { return f.Problem.Message }
func (f *failure) GetStatus() int { return f.status }

func (f *failure) GetHeaders() http.Header {
	switch fault.Kind(f.status) {
	case fault.Unauthenticated:
		return http.Header{"Www-Authenticate": {"Bearer"}}
	case fault.Overloaded, fault.Unavailable:
		return http.Header{"Retry-After": {"1"}}
	default:
		return nil
	}
}

// fail makes the answer for an error. The cause of one that is the server's own goes to the log only.
func fail(ctx context.Context, err error) *failure {
	e, r := health.Explain(err), requestOf(ctx)
	switch {
	case e.Kind == fault.Internal && ctx.Err() != nil && errors.Is(err, ctx.Err()):
		e = errInterrupted.New()
	case e.Kind >= fault.Internal:
		r.log.ErrorContext(ctx, "request failed", "method", r.http.Method, "path", r.http.URL.Path, "account", r.principal.Account, "error", err)
	}
	access.Refuse(ctx, e.Code)
	return &failure{problem(ctx, e), int(e.Kind)}
}

// refuse answers with an error from outside an operation's handler.
func refuse(c *gin.Context, err error) {
	failure := fail(c.Request.Context(), err)
	for name, values := range failure.GetHeaders() {
		c.Header(name, values[0])
	}
	c.AbortWithStatusPureJSON(failure.status, failure)
}
