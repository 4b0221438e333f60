package rotation

import (
	"encoding/json"
	"fmt"
	"net"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// earlierColumns are all that the first release sealed in its database. Such a value has no key of its
// own to wrap, so it is sealed afresh, which takes its purpose: these are as that release had them.
func earlierColumns(p *platform.Platform) []column {
	ring := p.Keys
	of := func(table, name string, purpose func(cells []string) string, reads ...string) column {
		return column{table: table, name: name, prefix: keys.EarlierPrefix, reads: reads, renew: func(old []byte, cells []string) ([]byte, error) {
			plain, err := ring.Unseal(purpose(cells), old)
			if err != nil {
				return nil, err
			}
			return ring.Seal(purpose(cells), plain), nil
		}}
	}
	words := func(first string) func([]string) string {
		return func(cells []string) string { return strings.Join(append([]string{first}, cells...), " ") }
	}
	source := func(c []string) string {
		return fmt.Sprintf("source credentials %q", []string{c[0], c[1], net.JoinHostPort(c[2], c[3]), c[4], c[5]})
	}
	secret := func(c []string) string {
		var settings struct{ URL, CA string }
		// Without its settings the secret does not open either, and is reported so.
		plain, _ := ring.Unseal("interface "+c[0], []byte(c[1]))
		_ = json.Unmarshal(plain, &settings)
		agency := p.Index.Reader().Record(ledgerpb.EntryKey(c[0])).GetEntry().GetAgency()
		return fmt.Sprintf("interface secret %q", []string{c[0], agency, settings.URL, settings.CA})
	}
	return []column{
		of("agency_keys", "recipient", words("public key"), "agency", "id"),
		of("import_findings", "body", words("import findings")),
		of("interfaces", "secret", secret, "entry", "settings"),
		of("interfaces", "settings", words("interface"), "entry"),
		of("notes", "body", words("notes")),
		of("partners", "settings", words("partner settings")),
		of("pulls", "memory", words("task memory"), "task"),
		of("pushes", "refusal", words("push refusal"), "task", "id"),
		of("runs", "report", words("run report"), "id"),
		of("sources", "credentials", source, "id", "kind", "host", "port", "tls", "ca"),
		of("trials", "outcome", words("trial"), "id"),
		of("webhooks", "sealed", words("webhooks")),
	}
}
