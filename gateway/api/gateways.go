package api

import (
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"github.com/catalogchain/catalogchain/gateway"
	"github.com/catalogchain/catalogchain/proto/fault"
)

var errAddressText = fault.Define(fault.Invalid, "request.address",
	"the address must be UTF-8 text without a null character", "地址必须是不含空字符的 UTF-8 文字")

// RegisterGateways adds the node's own gateways.
func (a *API) RegisterGateways(h huma.API) {
	op(area(h, "Nodes"), "GET /gateways", "List this node's gateways", query(a.Gateways))
}

// InStep holds each request until this gateway knows of every write that the node's others have
// acknowledged, so that a balancer may send any request anywhere.
func InStep(g *gateway.Gateway, next http.Handler) http.Handler {
	if !g.Cluster.Shared() {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		err := g.Cluster.CatchUp(r.Context())
		// PostgreSQL fails a statement that has such text, where SQLite finds nothing.
		if !utf8.ValidString(r.URL.Path) || strings.Contains(r.URL.Path, "\x00") || strings.Contains(r.URL.RawQuery, "%00") {
			err = errAddressText.New()
		}
		if err == nil {
			next.ServeHTTP(w, r)
			return
		}
		refusal := gin.New()
		refusal.NoRoute(begin(g.Log), func(c *gin.Context) { refuse(c, err) })
		refusal.ServeHTTP(w, r)
	})
}
