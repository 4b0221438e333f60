package partners

import (
	"cmp"
	"crypto/x509"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/proto/fault"
)

const (
	maxMapping = 500
	maxMinutes = 31 * 24 * 60
)

// Faults in a partner's settings.
var (
	ErrURL = fault.Define(fault.Invalid, "partner.url",
		"give an https:// address without a user name or a query", "请填写 https:// 地址，且不含用户名和查询参数")
	ErrCA = fault.Define(fault.Invalid, "partner.ca", "this is not a certificate in PEM form", "这不是 PEM 格式的证书")
)

var pathForm = regexp.MustCompile(`^[@\pL_][\pL\d_:.-]*(/[@\pL_][\pL\d_:.-]*){0,5}$`)

const maxPath = 400 // bytes

// Settings say how to reach a partner and how to read it.
type Settings struct {
	Format       string `json:"format,omitempty" doc:"gbt21063, the default, or dcat"`
	URL          string `json:"url,omitempty" doc:"Under which it has /catalog and /applications. Without one, files are carried by hand"`
	Token        string `json:"token,omitempty" writeOnly:"true" doc:"Sent as a bearer token. If absent, the one for the same URL stays"`
	CA           string `json:"ca,omitempty" doc:"The authority to trust in place of the system's, in PEM"`
	EveryMinutes int    `json:"every_minutes,omitempty" doc:"0 exchanges only on request"`
	Send         bool   `json:"send,omitempty" doc:"Post our catalog to it, for a partner that does not fetch"`
	Tag          string `json:"tag,omitempty" doc:"Offer it only the entries with this tag"`
	Publish      bool   `json:"publish,omitempty" doc:"Publish its entries without a reviewer's look"`
	App          string `json:"app,omitempty" doc:"Its agency's application, for grants by interface or queue"`
	Mapping
}

// Mapping is how a partner's documents differ from the format's own.
type Mapping struct {
	Fields   map[string]string `json:"fields,omitempty" doc:"Where it keeps a field, as in name: base/title"`
	Values   map[string]string `json:"values,omitempty" doc:"How it spells a value, as in sharing.conditional: 2"`
	Defaults map[string]string `json:"defaults,omitempty" doc:"What to take for a field that it leaves out"`
}

// next is when a scheduled exchange is due, or 0 for never.
func (in *Settings) next() int64 {
	if in.URL == "" || in.EveryMinutes == 0 {
		return 0
	}
	return time.Now().Add(time.Duration(in.EveryMinutes) * time.Minute).UnixMilli()
}

// check also fills in the format.
func (in *Settings) check() error {
	var problems fault.List
	add := func(field string, problem *fault.Error) {
		if problem != nil {
			problems.Add(problem.At(field))
		}
	}
	in.Format, in.URL = cmp.Or(in.Format, GBT21063), strings.TrimRight(strings.TrimSpace(in.URL), "/")
	add("format", Formats.Check(in.Format))
	if to, err := url.Parse(in.URL); in.URL != "" && (err != nil || to.Scheme != "https" || to.Hostname() == "" || to.User != nil || strings.ContainsAny(in.URL, "?#")) {
		add("url", ErrURL.New())
	}
	if in.CA != "" && !x509.NewCertPool().AppendCertsFromPEM([]byte(in.CA)) {
		add("ca", ErrCA.New())
	}
	if in.EveryMinutes < 0 || in.EveryMinutes > maxMinutes {
		add("every_minutes", rules.ErrForm.New("0 … 44640"))
	}
	if len(in.Fields)+len(in.Values)+len(in.Defaults) > maxMapping {
		return fault.ErrTooMany.New(maxMapping).At("fields")
	}
	known := func(name string) *fault.Error {
		if names := FieldNames(); !slices.Contains(names, name) {
			return fault.ErrChoice.New(name, strings.Join(names, ", "))
		}
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(in.Fields)) {
		if add("fields", known(name)); len(in.Fields[name]) > maxPath || !pathForm.MatchString(in.Fields[name]) ||
			in.Format == GBT21063 && strings.ContainsAny(in.Fields[name], "@:") {
			add("fields", rules.ErrForm.New(name+" = IdPoC/rpOrgName"))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(in.Values)) {
		dot := strings.LastIndexByte(key, '.')
		if vocabulary := vocabularies[key[:max(dot, 0)]]; vocabulary == nil {
			add("values", fault.ErrChoice.New(key, strings.Join(slices.Sorted(maps.Keys(vocabularies)), ".VALUE, ")+".VALUE"))
		} else {
			add("values", vocabulary.Check(key[dot+1:]))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(in.Defaults)) {
		if add("defaults", known(name)); vocabularies[name] != nil {
			add("defaults", vocabularies[name].Check(in.Defaults[name]))
		}
	}
	return problems.Err()
}
