package sink

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// ErrTableName refuses a name that would need care in SQL, or that is the product's own.
var ErrTableName = fault.Define(fault.Invalid, "delivery.table_name",
	"a table's name has up to 63 bytes of small letters, Chinese characters, digits and underscores, and does not start with a digit or catalogchain_",
	"表名由小写字母、汉字、数字和下划线组成，不超过 63 字节，且不能以数字或 catalogchain_ 开头")

var tableName = regexp.MustCompile(`^[a-z_\x{4e00}-\x{9fff}][a-z0-9_\x{4e00}-\x{9fff}]*$`)

// CheckTableName refuses a name that a delivered table cannot have.
func CheckTableName(name string) *fault.Error {
	if len(name) > 63 || !tableName.MatchString(name) || strings.HasPrefix(name, "catalogchain_") {
		return ErrTableName.New()
	}
	return nil
}

// Column is one column of a delivered table.
type Column struct {
	lake.Column
	// Field is its name in the database, if that differs from the item's.
	Field string `json:"field,omitempty"`
	// Length is the most characters that a text has, if that is known.
	Length int `json:"length,omitempty"`
	// Sealed values are stored encrypted, as text.
	Sealed bool `json:"sealed,omitempty"`
	// Constant, in the last column, is the text that every row has there.
	Constant string `json:"-"`
}

// Structure is a delivered table's columns.
type Structure []Column

// Columns gives the structure as the rows have it.
func (s Structure) Columns() lake.Columns {
	columns := make(lake.Columns, len(s))
	for i := range s {
		columns[i] = s[i].Column
	}
	return columns
}

// unfit are the characters that MySQL refuses in a name or a comment, or that depend on its settings.
var unfit = regexp.MustCompile(`[\x00-\x1f\\\x{10000}-\x{10ffff}]`)

// named settles each column's name for a kind of server. Names that the server would confuse get a
// hash of the item's name, so they stay the same from one delivery to the next.
func (s Structure) named(kind string) Structure {
	s = slices.Clone(s)
	taken := map[string]bool{"tableoid": true, "xmin": true, "cmin": true, "xmax": true, "cmax": true, "ctid": true}
	for i := range s {
		name := source.FitName(kind, strings.TrimSpace(unfit.ReplaceAllString(cmp.Or(s[i].Field, s[i].Name), "_")))
		if sum := sha256.Sum256([]byte(s[i].Name)); taken[strings.ToLower(name)] {
			name = source.FitName(kind, fmt.Sprintf("%s_%x", name, sum[:4]))
		}
		s[i].Field, taken[strings.ToLower(name)] = name, true
	}
	return s
}

func (s Structure) encoded() string {
	encoded, _ := json.Marshal(s) // strings and numbers always encode
	return string(encoded)
}

// comment is what a delivered table has as its comment: whose it is, and in which structure.
func comment(grant, structure string) string {
	sum := sha256.Sum256([]byte(structure))
	return fmt.Sprintf("%s%x", commentStart(grant), sum[:8])
}

func commentStart(grant string) string { return "catalogchain grant " + grant + " structure " }

// join writes a piece of SQL for each column that gives one.
func (s Structure) join(separator string, piece func(i int, c *Column) string) string {
	var pieces []string
	for i := range s {
		if text := piece(i, &s[i]); text != "" {
			pieces = append(pieces, text)
		}
	}
	return strings.Join(pieces, separator)
}

func (s Structure) fields(kind string, onlyKey bool) string {
	return s.join(", ", func(_ int, c *Column) string {
		if onlyKey && !c.Key {
			return ""
		}
		return source.Quote(kind, c.Field)
	})
}

// types has each type's name in PostgreSQL and in MySQL.
var types = map[lake.Type][2]string{
	lake.Text: {"text", "longtext"}, lake.Binary: {"bytea", "longblob"}, lake.Integer: {"bigint", "bigint"},
	lake.Float: {"double precision", "double"}, lake.Boolean: {"boolean", "boolean"},
	lake.Date: {"date", "date"}, lake.DateTime: {"timestamp", "datetime(6)"},
}

// The characters that InnoDB has room for: in a key, and in the other columns that it keeps within the row.
const (
	keyRoom = 700
	rowRoom = 1200
)

// sqlTypes gives each column's type.
func (s Structure) sqlTypes(mysql bool) []string {
	dialect, keys, room := 0, 0, rowRoom
	if mysql {
		dialect = 1
	}
	for _, c := range s {
		if c.Key {
			keys++
		}
	}
	all := make([]string, len(s))
	for i, c := range s {
		switch textual := c.Type == lake.Text || c.Type == lake.Binary; {
		case c.Sealed:
			all[i] = types[lake.Text][dialect]
		case c.Type == lake.Decimal:
			all[i] = fmt.Sprintf("decimal(%d,%d)", c.Precision, c.Scale)
		case mysql && c.Key && textual:
			all[i] = fmt.Sprintf("%s(%d)", map[lake.Type]string{lake.Text: "varchar", lake.Binary: "varbinary"}[c.Type], min(cmp.Or(c.Length, keyRoom), keyRoom/keys))
		case c.Type == lake.Text && c.Length > 0 && c.Length <= room:
			if all[i] = fmt.Sprintf("varchar(%d)", c.Length); mysql {
				room -= c.Length
			}
		default:
			all[i] = types[c.Type][dialect]
		}
	}
	return all
}
