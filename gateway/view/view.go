// Package view cuts an entry's rows down to what a grant lets through: the rows that pass its
// filter, and of those the granted items, masked as it says.
//
// Nothing that leaves a view depends on a hidden value, except whether a row passes the filter.
// A view has no errors once compiled, so none can quote a value.
package view

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/watermark"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// ErrItem refuses a term about an item that is not there.
var ErrItem = fault.Define(fault.Invalid, "view.item", "there is no item %.100q here", "此处没有信息项 %.100q")

// Spec is the part of a grant that decides what a consumer sees.
type Spec struct {
	Items []string `json:"items"`
	// Filter admits the rows that meet every condition. It sees all items, unmasked.
	Filter []Condition `json:"filter,omitempty"`
	// Masks has the mask of each masked item.
	Masks map[string]string `json:"masks,omitempty"`
	// Identify adds an opaque key column if the entry's key is not shown whole and in clear.
	Identify bool `json:"identify,omitempty"`
	// Sealed names the items that are encrypted on their way, and so cannot serve as a key.
	Sealed []string `json:"sealed,omitempty"`
	// Marked names the items in clear whose values carry the hidden watermark.
	Marked []string `json:"marked,omitempty"`
	// Watermark, if there is one, is every row's value in an added last column.
	Watermark watermark.Mark `json:"watermark,omitempty"`
}

// View is a Spec compiled over an entry's columns. It is safe for concurrent use.
type View struct {
	// Columns are what Show gives, in the entry's order. A masked one is text. They are marked as
	// a key only if they tell the rows apart.
	Columns lake.Columns
	// Digest is the same for two views just when they show the same. It gives away no filter value.
	Digest string

	source lake.Columns
	tests  []test
	picks  []int  // each shown item's place in the source
	masks  []mask // nil for an item that leaves as it is
	hidden bool
	opaque *keyedHash // makes the added key
	mark   string
}

// Compile prepares a view. The secret keys its hashes, so that nobody can test guesses at a hashed
// value, and two grants' hashes cannot be joined.
func Compile(columns lake.Columns, spec Spec, secret []byte) (*View, error) {
	v := &View{source: columns}
	var problems fault.List
	for i, name := range spec.Items {
		if columns.Index(name) < 0 {
			problems.Add(ErrItem.New(name).At(fmt.Sprintf("items[%d]", i)))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Masks)) {
		if columns.Index(name) < 0 {
			problems.Add(ErrItem.New(name).At("masks"))
		}
	}
	v.compileFilter(spec.Filter, &problems)
	for i, column := range columns {
		shown, method := slices.Contains(spec.Items, column.Name), spec.Masks[column.Name]
		v.hidden = v.hidden || column.Key && (!shown || method != "" || slices.Contains(spec.Sealed, column.Name))
		if !shown {
			continue
		}
		var hide mask
		if method != "" {
			var problem *fault.Error
			if hide, problem = compileMask(method, column, secret); problem != nil {
				problems.Add(problem.At("masks." + column.Name))
			}
			column = lake.Column{Name: column.Name, Type: lake.Text}
		} else if slices.Contains(spec.Marked, column.Name) && watermark.Carries(column) {
			hide = watermark.NewHidden(secret, column).Apply
		}
		v.Columns, v.picks, v.masks = append(v.Columns, column), append(v.picks, i), append(v.masks, hide)
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	if v.hidden {
		v.replaceKey(spec.Identify, secret)
	}
	if v.mark = string(spec.Watermark); v.mark != "" {
		v.Columns = append(v.Columns, lake.Column{Name: OwnName(v.Columns, watermark.ColumnName), Type: lake.Text})
	}
	// Consumers' checkpoints hold the digest, so a later term joins it only where it is used.
	terms := []any{v.Columns, spec.Filter, spec.Masks, spec.Sealed}
	if len(spec.Marked) > 0 {
		terms = append(terms, spec.Marked)
	}
	encoded, _ := json.Marshal(terms) // strings always encode
	digest := hmac.New(sha256.New, secret)
	digest.Write(append([]byte("view\x00"), encoded...))
	v.Digest = fmt.Sprintf("hmac-sha256:%x", digest.Sum(nil))
	return v, nil
}

func (v *View) replaceKey(identify bool, secret []byte) {
	for i := range v.Columns {
		v.Columns[i].Key = false
	}
	if identify {
		v.opaque = newKeyedHash(sha256.New, secret, "key")
		v.Columns = append(v.Columns, lake.Column{Name: OwnName(v.Columns, "key"), Type: lake.Text, Key: true})
	}
}

// OwnName names an added column: with as many underscores in front as it takes to differ from the others.
func OwnName(columns lake.Columns, name string) string {
	for name = "_" + name; columns.Index(name) >= 0; {
		name = "_" + name
	}
	return name
}

// Keep reports whether a row of the entry is within the view.
func (v *View) Keep(values []lake.Value) bool {
	for i := range v.tests {
		if !v.tests[i].passes(values) {
			return false
		}
	}
	return true
}

// Show appends what the view shows of a row, one value for each of Columns.
func (v *View) Show(into, values []lake.Value) []lake.Value {
	for i, pick := range v.picks {
		if hide := v.masks[i]; hide != nil {
			into = append(into, hide(values[pick]))
		} else {
			into = append(into, values[pick])
		}
	}
	return v.appendAdded(into, values)
}

// ShowKey is Show with null for all but the key and the watermark, as a deletion has it.
func (v *View) ShowKey(into, values []lake.Value) []lake.Value {
	for i, pick := range v.picks {
		if v.Columns[i].Key {
			into = append(into, values[pick])
		} else {
			into = append(into, lake.Value{Null: true})
		}
	}
	return v.appendAdded(into, values)
}

func (v *View) appendAdded(into, values []lake.Value) []lake.Value {
	if v.opaque != nil {
		into = append(into, lake.Value{Text: v.opaque.of(16, func(b []byte) []byte { return v.source.AppendKey(b, values) })})
	}
	if v.mark != "" {
		into = append(into, lake.Value{Text: v.mark})
	}
	return into
}

// Projection is the view as the lake wants it for an extract.
func (v *View) Projection() lake.Projection {
	p := lake.Projection{Keep: v.Keep, Show: v.Show, Same: slices.Repeat([]int{-1}, len(v.Columns))}
	for i, pick := range v.picks {
		if v.masks[i] == nil {
			p.Same[i] = pick
		} else {
			p.Reads = append(p.Reads, pick)
		}
	}
	for i := range v.tests {
		p.Reads = append(p.Reads, v.tests[i].place)
	}
	for i, column := range v.source {
		if column.Key && v.opaque != nil {
			p.Reads = append(p.Reads, i)
		}
	}
	return p
}

// Masked reports whether the column at a place in Columns is masked, or altered by the hidden watermark.
func (v *View) Masked(i int) bool { return i < len(v.masks) && v.masks[i] != nil }

// Hidden reports whether the entry has a key that the view does not show whole and in clear.
func (v *View) Hidden() bool { return v.hidden }

// Check refuses a Spec that does not fit an entry's items.
func Check(items []*ledgerpb.Item, spec Spec) error {
	_, err := Compile(Columns(items), spec, nil)
	return err
}

// Revealing names the items that the filter looks at but the view does not show in clear. Whoever
// knows such a condition learns something of the hidden value of each row that passes.
func Revealing(spec Spec) (items []string) {
	for _, c := range spec.Filter {
		if (!slices.Contains(spec.Items, c.Item) || spec.Masks[c.Item] != "") && !slices.Contains(items, c.Item) {
			items = append(items, c.Item)
		}
	}
	return items
}

const (
	int64Digits   = 18 // any number of this many digits fits
	currencyScale = 4
)

var plainTypes = map[string]lake.Type{"date": lake.Date, "datetime": lake.DateTime, "boolean": lake.Boolean, "binary": lake.Binary}

// Shape is the type and exact size that an item gives its values.
func Shape(item *ledgerpb.Item) lake.Column {
	column := lake.Column{Name: item.Name, Key: item.Key, Type: lake.Text}
	length, scale := min(cmp.Or(int(item.Length), lake.MaxPrecision), lake.MaxPrecision), int(item.Scale)
	switch {
	case item.Type == "integer":
		column.Type, column.Precision = lake.Decimal, length
	case item.Type == "currency" && scale == 0:
		column.Type, column.Precision, column.Scale = lake.Decimal, min(length+currencyScale, lake.MaxPrecision), currencyScale
	case item.Type == "number" && item.Length == 0 && scale == 0, item.Type == "float", item.Type == "double":
		column.Type = lake.Float
	case item.Type == "number", item.Type == "currency":
		column.Type, column.Precision, column.Scale = lake.Decimal, length, scale
	default:
		column.Type = cmp.Or(plainTypes[item.Type], lake.Text)
	}
	return column
}

// Columns says how the lake stores an entry's items.
func Columns(items []*ledgerpb.Item) lake.Columns {
	columns := make(lake.Columns, len(items))
	for i, item := range items {
		if columns[i] = Shape(item); item.Type == "integer" && columns[i].Precision <= int64Digits {
			columns[i].Type, columns[i].Precision = lake.Integer, 0
		}
	}
	return columns
}
