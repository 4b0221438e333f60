package matrix

import (
	"crypto/rand"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"

	"github.com/catalogchain/catalogchain/gateway/cascade"
	"github.com/catalogchain/catalogchain/network/pki"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// buildCascade makes what stands outside the city's node.
func (w *World) buildCascade(name string) (string, bool) {
	switch name {
	case "applicant": // a district that asks to join
		authority, err := pki.NewAuthority(w.build("name"))
		w.must(err)
		own, number := authority.Public(), fmt.Sprintf("%05s", w.build("number"))
		return asJSON(harness.Fields{"fingerprint": own.Fingerprint(), "request": cascade.JoinRequest{
			ID: own.MSPID, Name: own.MSPID, Prefix: "8" + number, Division: "8" + number, RootCert: own.RootCert, TLSRootCert: own.TLSRootCert,
		}}), true
	case "outside": // a partner's server, and a provider's own interface
		routes := http.NewServeMux()
		routes.HandleFunc("/catalog", func(out http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(out, outsideCatalog()) })
		routes.HandleFunc("/rows", func(out http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(out, `{"data":[{"机构名称":"`+Planted+`"}]}`)
		})
		server := httptest.NewTLSServer(routes)
		w.t.Cleanup(server.Close)
		return asJSON(harness.Fields{"url": server.URL, "ca": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))}), true
	case "outside-catalog":
		return outsideCatalog(), true
	}
	return "", false
}

// outsideCatalog is a partner's document with one new entry.
func outsideCatalog() string {
	return fmt.Sprintf(`<metadatas><metadata><resID>%[1]s</resID><resTitle>名录%[1]s</resTitle><abstract>机构名录</abstract>
		<IdPoC><rpOrgName>省民政厅</rpOrgName></IdPoC><TpCat><cateName>部门信息资源</cateName></TpCat>
		<ext><format>database</format><cycle>daily</cycle><sharing>unconditional</sharing><mode>file</mode><grade>general-1</grade>
		<item><name>机构名称</name><type>string</type></item></ext></metadata></metadatas>`, rand.Text()[:10])
}
