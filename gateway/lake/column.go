package lake

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Type is a column's type in Parquet. It never limits what the column can hold: a value that the
// type would not give back letter for letter is also kept as text.
type Type string

// The types of column.
const (
	Text     Type = "text"
	Binary   Type = "binary"
	Integer  Type = "integer" // 64 bits
	Decimal  Type = "decimal"
	Float    Type = "float" // 64 bits
	Boolean  Type = "boolean"
	Date     Type = "date"
	DateTime Type = "datetime" // to the microsecond, without a zone
)

var types = []Type{Text, Binary, Integer, Decimal, Float, Boolean, Date, DateTime}

// MaxPrecision is the most digits that a Decimal column can have.
const MaxPrecision = 38

// Column is one item of an entry, as the lake stores it.
type Column struct {
	Name      string `json:"name"`
	Type      Type   `json:"type"`
	Precision int    `json:"precision,omitempty"` // of a Decimal: all its digits
	Scale     int    `json:"scale,omitempty"`     // of a Decimal: those after the point
	Key       bool   `json:"key,omitempty"`
}

// Accepts reports whether text is a value of the column's type.
func (c *Column) Accepts(text string) bool {
	_, ok := c.parseStandard(text)
	if !ok {
		_, ok = c.parse(text)
	}
	return ok
}

// Standard gives the standard spelling of text, if that is a value of the column's type.
func (c *Column) Standard(text string) (string, bool) {
	if _, ok := c.parseStandard(text); ok {
		return text, true
	}
	parsed, ok := c.parse(text)
	if !ok || c.textual() {
		return text, ok
	}
	return string(c.format(nil, parsed)), true
}

func (c *Column) textual() bool { return c.Type == Text || c.Type == Binary }

var booleans = map[string]int64{
	"true": 1, "t": 1, "yes": 1, "y": 1, "1": 1, "是": 1,
	"false": 0, "f": 0, "no": 0, "n": 0, "0": 0, "否": 0,
}

// tidy drops the spaces around a value, and makes full-width digits and signs plain.
func tidy(text string) string {
	if strings.IndexByte(text, "０"[0]) >= 0 {
		text = width.Fold.String(text)
	}
	return strings.TrimSpace(text)
}

// parse gives the bits that Parquet stores for text. A textual column has none.
func (c *Column) parse(text string) (int128, bool) {
	if c.textual() {
		return int128{}, c.Type == Binary || utf8.ValidString(text)
	}
	text = tidy(text)
	switch c.Type {
	case Integer:
		n, ok := parseNumber(text)
		i, fits := n.scaled(19, 0)
		return i, ok && fits && widen(i.int64()) == i
	case Decimal:
		n, ok := parseNumber(text)
		i, fits := n.scaled(c.Precision, c.Scale)
		return i, ok && fits
	case Float:
		f, ok := parseFloat(text)
		return int128{low: math.Float64bits(f)}, ok
	case Boolean:
		truth, ok := booleans[strings.ToLower(text)]
		return widen(truth), ok
	case Date:
		micros, ok := parseMoment(text)
		return widen(micros / microsPerDay), ok && micros%microsPerDay == 0
	default:
		micros, ok := parseMoment(text)
		return widen(micros), ok
	}
}

// parseStandard is the quick way for most values. What it takes is in the column's standard spelling.
func (c *Column) parseStandard(text string) (int128, bool) {
	switch {
	case c.Type == Integer:
		return standardNumber(text, digitsIn64, 0)
	case c.Type == Decimal:
		return standardNumber(text, min(c.Precision, digitsIn64), c.Scale)
	case c.Type == Date && len(text) == len(time.DateOnly):
		micros, ok := standardMoment(text)
		return widen(micros / microsPerDay), ok
	case c.Type == DateTime && len(text) == len(time.DateTime):
		micros, ok := standardMoment(text)
		return widen(micros), ok
	}
	return int128{}, false
}

// format writes a typed value in its standard spelling.
func (c *Column) format(b []byte, i int128) []byte {
	switch c.Type {
	case Integer:
		return strconv.AppendInt(b, i.int64(), 10)
	case Decimal:
		return i.appendDecimal(b, c.Scale)
	case Float:
		return strconv.AppendFloat(b, math.Float64frombits(i.low), 'f', -1, 64)
	case Boolean:
		return strconv.AppendBool(b, i.low != 0)
	case Date:
		return appendDate(b, time.UnixMicro(i.int64()*microsPerDay).UTC())
	default:
		return appendDateTime(b, time.UnixMicro(i.int64()).UTC())
	}
}

// appendKeyPart writes one spelling for all that mean the same value, such as 7 and 007 as numbers.
func (c *Column) appendKeyPart(b []byte, text string) []byte {
	switch c.Type {
	case Text, Binary:
		return append(b, text...)
	case Integer, Decimal, Float:
		// By its digits, because a float would make one key of two long ids.
		if n, ok := parseNumber(tidy(text)); ok {
			return n.append(b)
		}
	default:
	}
	if i, ok := c.parse(text); ok {
		return c.format(b, i)
	}
	return append(b, text...)
}

// Columns is the structure of a batch.
type Columns []Column

// Keyed reports whether any column is part of a key.
func (cs Columns) Keyed() bool { return slices.ContainsFunc(cs, func(c Column) bool { return c.Key }) }

// AppendKey appends bytes that are the same for two rows just when their keys are.
func (cs Columns) AppendKey(b []byte, values []Value) []byte {
	for i := range cs {
		if cs[i].Key {
			b = cs[i].appendValue(b, values[i])
		}
	}
	return b
}

func (c *Column) appendValue(b []byte, value Value) []byte {
	start := len(b)
	b = append(b, 0, 0, 0, 0)
	if !value.Null {
		b = c.appendKeyPart(b, value.Text)
		binary.BigEndian.PutUint32(b[start:], uint32(len(b)-start))
	}
	return b
}

func (cs Columns) check() error {
	if len(cs) == 0 {
		return errors.New("a batch needs a column")
	}
	seen := map[string]bool{"": true}
	for _, c := range cs {
		sized := c.Precision >= max(c.Scale, 1) && c.Precision <= MaxPrecision && c.Scale >= 0
		if seen[c.Name] || !slices.Contains(types, c.Type) || c.Type == Decimal && !sized {
			return fmt.Errorf("the column %+v is unnamed, repeated or of no known type", c)
		}
		seen[c.Name] = true
	}
	return nil
}

// Numeric reports whether the column holds numbers.
func (c Column) Numeric() bool { return c.Type == Integer || c.Type == Decimal || c.Type == Float }

// Index gives the place of the column with a name, or -1.
func (c Columns) Index(name string) int {
	return slices.IndexFunc(c, func(column Column) bool { return column.Name == name })
}
