package tables

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/source"
)

var (
	// label matches one choice in the declaration of an enum or a set.
	label = regexp.MustCompile(`'((?:[^']|'')*)'`)
	width = regexp.MustCompile(`^(?:binary|bit)\((\d+)\)`)
	// integerBits says where to cut an unsigned value, which the log gives as signed.
	integerBits = map[string]int{"tin": 8, "sma": 16, "med": 24, "int": 32, "big": 64}
)

// spell writes a value from the binary log as a query would give it.
func spell(column source.Column, value any) ([]byte, error) {
	switch v := value.(type) {
	case nil:
		return nil, nil
	case string:
		return padded(column, append([]byte{}, v...)), nil
	case []byte:
		return padded(column, append([]byte{}, v...)), nil
	case float32: // a query gives six digits of a FLOAT
		rounded, err := strconv.ParseFloat(strconv.FormatFloat(float64(v), 'g', 6, 32), 64)
		if !strings.Contains(column.Declared, ",") {
			return strconv.AppendFloat(nil, rounded, 'f', -1, 64), err
		}
		return strconv.AppendFloat(nil, float64(v), 'f', -1, 32), nil
	case float64:
		return strconv.AppendFloat(nil, v, 'f', -1, 64), nil
	case uint8, uint16, uint32, uint64:
		return fmt.Append(nil, v), nil
	case int, int8, int16, int32, int64:
		return spellInteger(column, reflect.ValueOf(v).Int()), nil
	}
	return nil, errReload // such as a partial update of a JSON value
}

// padded puts back the zeros that the log leaves off the end of a fixed size.
func padded(column source.Column, value []byte) []byte {
	if column.Class != source.Binary && column.Declared != "uuid" {
		return value
	}
	size := 16
	if column.Declared != "uuid" {
		size = declaredWidth(column)
	}
	value = append(value, make([]byte, max(size-len(value), 0))...)
	if column.Declared == "uuid" {
		return fmt.Appendf(nil, "%x-%x-%x-%x-%x", value[:4], value[4:6], value[6:8], value[8:10], value[10:])
	}
	return value
}

func declaredWidth(column source.Column) (size int) {
	if found := width.FindStringSubmatch(column.Declared); found != nil {
		size, _ = strconv.Atoi(found[1])
	}
	return size
}

func spellInteger(column source.Column, n int64) []byte {
	switch kind := column.Declared[:3]; {
	case kind == "bit":
		return binary.BigEndian.AppendUint64(nil, uint64(n))[8-(declaredWidth(column)+7)/8:]
	case kind == "enu" || kind == "set":
		var chosen []string
		for i, found := range label.FindAllStringSubmatch(column.Declared, -1) {
			if kind == "enu" && int64(i+1) == n || kind == "set" && n>>i&1 == 1 {
				chosen = append(chosen, strings.NewReplacer("''", "'", `\\`, `\`).Replace(found[1]))
			}
		}
		return append([]byte{}, strings.Join(chosen, ",")...)
	case strings.Contains(column.Declared, "unsigned") && integerBits[kind] > 0:
		unused := 64 - integerBits[kind]
		return strconv.AppendUint(nil, uint64(n)<<unused>>unused, 10)
	}
	return strconv.AppendInt(nil, n, 10)
}
