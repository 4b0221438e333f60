package source

import (
	"regexp"
	"strconv"
	"strings"
)

// Class is what a column holds, whatever its server calls it.
type Class string

// The classes. A type of no other class, such as an array or a time of day, is read as Text.
const (
	Text     Class = "text"
	LongText Class = "long text"
	Integer  Class = "integer"
	Decimal  Class = "decimal"
	Money    Class = "money"
	Float    Class = "float"
	Double   Class = "double"
	Boolean  Class = "boolean"
	Date     Class = "date"
	DateTime Class = "date and time"
	Binary   Class = "binary"
)

// Type is a class with its size: characters for text, digits and decimals for a decimal, 0 if unbounded.
type Type struct {
	Class         Class
	Length, Scale uint32
}

// classes go by the first word of a declared type. MySQL's tinyint(1) is an integer: it can hold 9.
var classes = func() map[string]Class {
	classes := map[string]Class{}
	for class, names := range map[Class]string{
		LongText: "text tinytext mediumtext longtext json jsonb xml",
		Integer:  "tinyint smallint mediumint int integer bigint year",
		Decimal:  "decimal numeric",
		Money:    "money",
		Float:    "float real",
		Double:   "double",
		Boolean:  "boolean",
		Date:     "date",
		DateTime: "datetime timestamp",
		Binary:   "bytea binary varbinary tinyblob blob mediumblob longblob bit geometry point linestring polygon",
	} {
		for name := range strings.FieldsSeq(names) {
			classes[name] = class
		}
	}
	return classes
}()

var declaredType = regexp.MustCompile(`^(\w*)[\w ]*(?:\((\d{1,9})(?:,(\d{1,9}))?\))?`)

func parseType(declared string) Type {
	if strings.HasSuffix(declared, "[]") {
		return Type{Class: Text}
	}
	parts := declaredType.FindStringSubmatch(declared)
	length, _ := strconv.ParseUint(parts[2], 10, 32) // absent is 0
	scale, _ := strconv.ParseUint(parts[3], 10, 32)
	switch class, known := classes[parts[1]]; {
	case class == Decimal:
		return Type{Decimal, uint32(length), uint32(scale)}
	case known:
		return Type{Class: class}
	case strings.Contains(parts[1], "char"):
		return Type{Class: Text, Length: uint32(length)}
	}
	return Type{Class: Text}
}
