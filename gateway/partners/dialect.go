package partners

import (
	"cmp"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/opendata"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// The formats of a catalog.
const (
	GBT21063 = "gbt21063"
	DCAT     = "dcat"
)

// Formats names them for people.
var Formats = rules.Vocabulary{
	{Value: GBT21063, Label: fault.Text{EN: "GB/T 21063.3 XML", ZH: "GB/T 21063.3 XML"}},
	{Value: DCAT, Label: fault.Text{EN: "DCAT (JSON-LD)", ZH: "DCAT（JSON-LD）"}},
}

// places has each field's place in the two formats, in the order of writing. What is under "ext" or
// starts with "cc:" is our own, since neither format has a name for it.
var places = []struct{ field, xml, dcat string }{
	{"cursor", "cursor", "cc:cursor"},
	{"more", "more", "cc:more"},
	{"record", "metadata", "dcat:dataset"},
	{"name", "resTitle", "dct:title"},
	{"published", "pubDate", "dct:issued"},
	{"abstract", "abstract", "dct:description"},
	{"provider", "IdPoC/rpOrgName", "dct:publisher/foaf:name"},
	{"tags", "DescKeys/keyword", "dcat:keyword"},
	{"category", "TpCat/cateName", "dcat:theme/skos:prefLabel"},
	{"page", "onLineSrc", "dcat:landingPage"},
	{"id", "resID", "dct:identifier"},
	{"updated", "mdDateUpd", "dct:modified"},
	{"origin", "ext/origin", "cc:origin"},
	{"status", "ext/status", "cc:status"},
	{"format", "ext/format", "cc:format"},
	{"cycle", "ext/cycle", "dct:accrualPeriodicity"},
	{"sharing", "ext/sharing", "cc:sharing"},
	{"sharing_conditions", "ext/sharingConditions", "cc:sharingConditions"},
	{"modes", "ext/mode", "cc:mode"},
	{"opening", "ext/opening", "dct:accessRights"},
	{"opening_conditions", "ext/openingConditions", "cc:openingConditions"},
	{"grade", "ext/grade", "cc:grade"},
	{"item", "ext/item", "dct:conformsTo/csvw:column"},
	{"item.name", "name", "dct:title"},
	{"item.field", "field", "csvw:name"},
	{"item.type", "type", "csvw:datatype"},
	{"item.length", "length", "cc:length"},
	{"item.scale", "scale", "cc:scale"},
	{"item.key", "key", "cc:key"},
	{"item.required", "required", "csvw:required"},
	{"item.grade", "grade", "cc:grade"},
	{"item.personal", "personal", "cc:personal"},
	{"item.sharing", "sharing", "cc:sharing"},
	{"item.opening", "opening", "cc:opening"},
	{"item.description", "description", "dct:description"},
}

// applicationFields are those of a relayed application and its answer, which are JSON in either format.
var applicationFields = []string{
	"id", "entry", "applicant", "basis", "scenario", "items", "mode", "expires_at", "amends", "kind", "why", "withdrawn",
	"grant", "state", "reason", "masks", "filtered",
}

// FieldNames lists what a mapping can place.
func FieldNames() (names []string) {
	for _, place := range places {
		names = append(names, place.field)
	}
	for _, field := range applicationFields {
		names = append(names, "application."+field)
	}
	return names
}

const withdrawn = "withdrawn"

var vocabularies = map[string]rules.Vocabulary{
	"format": rules.Formats, "cycle": rules.Cycles, "sharing": rules.Sharing, "modes": rules.SharingModes, "opening": rules.Opening,
	"grade": rules.Grades, "item.type": rules.ItemTypes, "item.grade": rules.Grades, "item.personal": rules.Personal,
	"item.sharing": rules.Sharing, "item.opening": rules.Opening, "application.mode": rules.SharingModes, "application.state": rules.GrantStates,
	"application.kind": rules.Amendments,
	"status": {
		{Value: rules.StatePublished, Label: rules.States.Label(rules.StatePublished)},
		{Value: withdrawn, Label: rules.States.Label(rules.StateOffline)},
	},
}

// defaults err on the side of care: what is ungraded counts as sensitive, and nothing as open.
var defaults = map[string]string{
	"category": "部门信息资源", "format": "database", "cycle": "other", "sharing": rules.ShareOnCondition, "modes": rules.DeliverFile,
	"opening": rules.OpenNever, "grade": "general-3", "item.type": "string", "status": rules.StatePublished,
}

// path is where the partner keeps a field.
func (in *Settings) path(field string) []string {
	usual := strings.TrimPrefix(field, "application.")
	for _, place := range places {
		if place.field == field {
			if usual = place.xml; in.Format == DCAT {
				usual = place.dcat
			}
		}
	}
	return strings.Split(cmp.Or(in.Fields[field], usual), "/")
}

// theirs spells one of our values for the partner.
func (in *Settings) theirs(field, value string) string {
	if spelled := in.Values[field+"."+value]; spelled != "" || in.Format != DCAT || value == "" {
		return cmp.Or(spelled, value)
	}
	return cmp.Or(opendata.Term(field, value), value)
}

// ours reads a value by the mapping, as our own, or by its Chinese label. Any other stays as it is,
// for the rules to refuse by name.
func (in *Settings) ours(field, text string) string {
	vocabulary := vocabularies[field]
	for _, matches := range []func(rules.Term) bool{
		func(t rules.Term) bool { return in.theirs(field, t.Value) == text },
		func(t rules.Term) bool { return t.Value == text || t.Label.ZH == text },
	} {
		if i := slices.IndexFunc(vocabulary, matches); i >= 0 {
			return vocabulary[i].Value
		}
	}
	return text
}

// all reads a field's values, or else its default.
func (in *Settings) all(from *element, field string) (values []string) {
	for _, e := range from.find(in.path(field)) {
		if text := e.value(); text != "" {
			values = append(values, in.ours(field, text))
		}
	}
	if fallback := cmp.Or(in.Defaults[field], defaults[field]); values == nil && fallback != "" {
		return []string{fallback}
	}
	return values
}

func (in *Settings) one(from *element, field string) string { return cmp.Or(in.all(from, field)...) }

// put writes those of a field's values that are not empty.
func (in *Settings) put(into *element, field string, values ...string) {
	for _, value := range values {
		if value != "" {
			into.add(in.path(field)).Text = in.theirs(field, value)
		}
	}
}
