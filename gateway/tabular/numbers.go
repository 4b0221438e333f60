package tabular

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// numberFormats turns a workbook's stored numbers into text. A format decides only what a number
// is, such as a date; it never rounds the number or adds symbols to it.
type numberFormats struct {
	from1904 bool
	custom   map[int]numberStyle
	styles   []numberStyle
}

type numberStyle struct {
	date, clock bool
	elapsed     bool // hours do not wrap at 24
	digits      int  // a format of zeros alone pads a code to its length
}

// decoration is what a format holds besides placeholders: literals, colours, locales, conditions.
var (
	decoration = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general|g/通用格式|e[+-]|am/pm`)
	elapsed    = regexp.MustCompile(`\[(h+|m+|s+)\]`)
)

func (f *numberFormats) define(id int, code string) {
	code = strings.ToLower(code)
	bare := decoration.ReplaceAllString(code, "")
	style := numberStyle{elapsed: elapsed.MatchString(code)}
	style.clock = style.elapsed || strings.ContainsAny(bare, "hs")
	style.date = strings.ContainsAny(bare, "yd") || !style.clock && strings.Contains(bare, "m")
	if strings.Trim(code, "0") == "" {
		style.digits = min(len(code), 32)
	}
	if f.custom == nil {
		f.custom = map[int]numberStyle{}
	}
	f.custom[id] = style
}

// addStyle appends a cell style with that format. The built-in formats are those of ECMA-376
// part 1, 18.8.30, with the ones for Chinese locales.
func (f *numberFormats) addStyle(id int) {
	style, custom := f.custom[id]
	within := func(from, to int) bool { return id >= from && id <= to }
	switch {
	case custom:
	case id == 22:
		style = numberStyle{date: true, clock: true}
	case within(18, 21), within(32, 35), within(45, 47), within(55, 56):
		style = numberStyle{clock: true, elapsed: id == 46}
	case within(14, 17), within(27, 36), within(50, 58):
		style = numberStyle{date: true}
	}
	f.styles = append(f.styles, style)
}

const (
	exactBelow = 1e15    // a spreadsheet keeps 15 digits
	lastSerial = 2958466 // 10000-01-01
	dayMillis  = 86_400_000
)

func (f *numberFormats) put(row *Row, column int, number float64, styleIndex int) {
	var style numberStyle
	if styleIndex < len(f.styles) {
		style = f.styles[styleIndex]
	}
	if (style.date || style.clock) && number >= 0 && number < lastSerial {
		row.put(column, f.moment(number, style))
		return
	}
	text := numberText(number)
	if number >= 0 && len(text) < style.digits && number == math.Trunc(number) {
		text = strings.Repeat("0", style.digits-len(text)) + text
	}
	if math.Abs(number) >= exactBelow {
		row.Problems = append(row.Problems, Problem{column, ErrLostDigits.New(text)})
	}
	row.put(column, text)
}

// numberText writes a number as it was typed: without an exponent, and without the binary noise
// beyond its fifteenth digit.
func numberText(number float64) string {
	if number == math.Trunc(number) && math.Abs(number) < exactBelow {
		return strconv.FormatInt(int64(number), 10)
	}
	text := strconv.FormatFloat(number, 'f', -1, 64)
	if len(text) > 16 {
		number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'e', 14, 64), 64)
		text = strconv.FormatFloat(number, 'f', -1, 64)
	}
	return text
}

// moment writes a serial day in ISO form, and midnight as the date alone. No time zone is involved.
func (f *numberFormats) moment(serial float64, style numberStyle) string {
	millis := int(math.Round(serial * dayMillis))
	days := millis / dayMillis
	if !style.elapsed {
		millis %= dayMillis
	}
	clock := fmt.Sprintf("%02d:%02d:%02d", millis/3_600_000, millis/60_000%60, millis/1000%60)
	if millis%1000 != 0 {
		clock += fmt.Sprintf(".%03d", millis%1000)
	}
	switch {
	case style.elapsed, days == 0 && (!style.date || !f.from1904):
		return clock
	case millis == 0:
		return f.day(days)
	}
	return f.day(days) + " " + clock
}

func (f *numberFormats) day(serial int) string {
	switch {
	case f.from1904:
		serial += 1462
	case serial == 60:
		// Spreadsheets count a day that never was. It is given as shown, for a date check to refuse.
		return "1900-02-29"
	case serial < 60:
		serial++
	}
	return time.Date(1899, 12, 30+serial, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

func booleanText(value bool) string {
	if value {
		return "TRUE"
	}
	return "FALSE"
}
