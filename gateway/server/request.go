package server

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/catalogchain/catalogchain/gateway/access"
)

// Language returns "zh" or "en", whichever the request's Accept-Language puts first, or else "en".
func Language(r *http.Request) string {
	header := r.Header.Get("Accept-Language")
	if header == "" {
		return "en"
	}
	tags, _, _ := language.ParseAcceptLanguage(header[:min(len(header), 256)]) // a bad header names no language
	for _, tag := range tags {
		if base, _ := tag.Base(); base.String() == "zh" || base.String() == "en" {
			return base.String()
		}
	}
	return "en"
}

// withAddress lets use cases see where a request came from.
func withAddress(r *http.Request) *http.Request {
	client, _ := netip.ParseAddrPort(r.RemoteAddr) // no address is on any allow-list
	return r.WithContext(access.WithAddress(r.Context(), client.Addr().Unmap()))
}

type proxies []netip.Prefix

func parseProxies(settings []string) (proxies, error) {
	var trusted proxies
	for _, setting := range settings {
		if address, err := netip.ParseAddr(setting); err == nil {
			setting = fmt.Sprintf("%s/%d", address, address.BitLen())
		}
		prefix, err := netip.ParsePrefix(setting)
		if err != nil {
			return nil, fmt.Errorf("the trusted proxy %q is neither an IP address nor a range such as 10.0.0.0/24", setting)
		}
		trusted = append(trusted, prefix)
	}
	return trusted, nil
}

func (p proxies) trust(address netip.Addr) bool {
	return slices.ContainsFunc(p, func(prefix netip.Prefix) bool { return prefix.Contains(address.Unmap()) })
}

// resolve puts the client's address in RemoteAddr. It reads X-Forwarded-For from the right, and only
// as far as trusted proxies wrote it; a client can write anything further left.
func (p proxies) resolve(r *http.Request) *http.Request {
	r = r.WithContext(r.Context()) // a copy, since the server still reads its own
	peer, err := netip.ParseAddrPort(r.RemoteAddr)
	if err != nil || !p.trust(peer.Addr()) {
		return r
	}
	hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		address, err := netip.ParseAddr(strings.TrimSpace(hop))
		if err != nil {
			break
		}
		r.RemoteAddr = netip.AddrPortFrom(address, 0).String()
		if !p.trust(address) {
			break
		}
	}
	return r
}
