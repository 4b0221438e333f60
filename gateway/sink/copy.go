package sink

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// ErrValue refuses a value that is not of its item's type. It never quotes the value.
var ErrValue = fault.Define(fault.Invalid, "delivery.value",
	"row %d, %s: the value is not of the column's type", "第 %d 行，%s：取值与列的类型不符")

// COPY's binary form spares the server its parsing, which is much of its work.
const (
	copyStart = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	copyEnd   = "\xff\xff"
	copyNull  = "\xff\xff\xff\xff"

	microsPerDay = 86_400_000_000
	// epoch is where PostgreSQL counts time from: 2000-01-01, in Unix microseconds.
	epoch = 10_957 * microsPerDay
)

var network = binary.BigEndian

// copy streams the first columns of the rows, and gives the server's count of rows. withOp adds whether each is a deletion.
func (l *load) copy(ctx context.Context, into, options string, columns int, withOp bool, rows Rows) (string, error) {
	copied, err := l.Copy(ctx, "COPY "+into+" FROM STDIN (FORMAT binary"+options+")", func(w io.Writer) error {
		b := append(make([]byte, 0, 2*chunkSize), copyStart...)
		for row, err := range rows {
			if err == nil {
				b, err = l.appendRow(b, row, columns, withOp)
			}
			if err == nil && len(b) >= chunkSize {
				_, err = w.Write(b)
				b = b[:0]
			}
			if err != nil {
				return err
			}
		}
		_, err := w.Write(append(b, copyEnd...))
		return err
	})
	return strconv.FormatInt(copied, 10), err
}

func (l *load) appendRow(b []byte, row *lake.Row, columns int, withOp bool) ([]byte, error) {
	l.rows++
	b = network.AppendUint16(b, uint16(columns)+uint16(bit(withOp)))
	for i := range columns {
		b = append(b, copyNull...)
		start := len(b)
		switch c, text := &l.structure[i], row.Values[i].Text; {
		case row.Values[i].Null:
			continue
		case c.Sealed:
			b = l.seal.append(b, text)
		case c.Type == lake.Text && strings.IndexByte(text, 0) >= 0:
			l.noteNUL(row, c)
			b = append(b, strings.ReplaceAll(text, "\x00", lake.NULMark)...)
		case c.Type == lake.Text || c.Type == lake.Binary:
			b = append(b, text...)
		default:
			var ok bool
			if b, ok = appendTyped(b, c.Type, text); !ok {
				return nil, ErrValue.New(l.rows, c.Name)
			}
		}
		network.PutUint32(b[start-4:], uint32(len(b)-start))
	}
	if withOp {
		b = append(b, 0, 0, 0, 1, bit(row.Op == lake.Delete))
	}
	return b, nil
}

func bit(set bool) byte {
	if set {
		return 1
	}
	return 0
}

// appendTyped takes a value in its standard spelling.
func appendTyped(b []byte, of lake.Type, text string) ([]byte, bool) {
	switch of {
	case lake.Integer:
		n, err := strconv.ParseInt(text, 10, 64)
		return network.AppendUint64(b, uint64(n)), err == nil
	case lake.Float:
		f, err := strconv.ParseFloat(text, 64)
		return network.AppendUint64(b, math.Float64bits(f)), err == nil
	case lake.Boolean:
		return append(b, bit(text == "true")), text == "true" || text == "false"
	case lake.Decimal:
		return appendNumeric(b, text)
	}
	micros, ok := lake.Moment(text)
	if of == lake.Date {
		return network.AppendUint32(b, uint32((micros-epoch)/microsPerDay)), ok && micros%microsPerDay == 0
	}
	return network.AppendUint64(b, uint64(micros-epoch)), ok
}

// appendNumeric writes a decimal in base 10,000: the count of those digits, the power of the first,
// the sign and the scale, and then the digits, with the point between two of them.
func appendNumeric(b []byte, text string) ([]byte, bool) {
	text, negative := strings.CutPrefix(text, "-")
	whole, fraction, _ := strings.Cut(text, ".")
	before, after := (len(whole)+3)/4, (len(fraction)+3)/4
	for _, field := range [...]int{before + after, before - 1, 0x4000 * int(bit(negative)), len(fraction)} {
		b = network.AppendUint16(b, uint16(field))
	}
	// Zeros fill up the first digit and the last.
	for place, digit := len(whole)-4*before, uint16(0); place < len(whole)+4*after; place++ {
		c := byte('0')
		if place >= 0 && place < len(whole) {
			c = whole[place]
		} else if place >= len(whole) && place-len(whole) < len(fraction) {
			c = fraction[place-len(whole)]
		}
		if c-'0' > 9 {
			return b, false
		}
		if digit = digit*10 + uint16(c-'0'); (place-len(whole))&3 == 3 {
			b, digit = network.AppendUint16(b, digit), 0
		}
	}
	return b, whole != "" && len(text) <= 2+lake.MaxPrecision
}

func (l *load) noteNUL(row *lake.Row, c *Column) {
	if len(l.notes) == maxNotes {
		return
	}
	key := l.structure.join("", func(i int, c *Column) string {
		if !c.Key {
			return ""
		}
		return fmt.Sprintf(" %s=%.100q", c.Field, row.Values[i].Text)
	})
	l.notes = append(l.notes, Note{l.rows, c.Name})
	l.report = append(l.report, fmt.Sprintf("row %d%s, %s: U+0000 is stored as U+2400", l.rows, key, c.Field))
}
