package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/width"
)

// maxCell is the most columns of the terminal that one cell of a table takes, unless it is the last.
const maxCell = 60

// print writes value if --json was given, and otherwise runs plain.
func (c *call) print(value any, plain func()) error {
	if c.flag("json") == "true" {
		return printJSON(c.OutOrStdout(), value)
	}
	plain()
	return nil
}

// say prints one line.
func (c *call) say(format string, args ...any) {
	_, _ = fmt.Fprintln(c.OutOrStdout(), safe(fmt.Sprintf(format, args...)))
}

// answer makes a call and prints its answer: whole with --json, and otherwise through plain.
func answer[T any](c *call, method, path string, body any, plain func(T)) error {
	var raw json.RawMessage
	if err := c.do(method, path, body, &raw); err != nil {
		return err
	}
	if raw == nil {
		raw = json.RawMessage("{}")
	}
	var value T
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return err
	}
	return c.print(raw, func() { plain(value) })
}

// show makes a call and prints the named fields of its answer, one a line. A field is a JSON path
// such as "account.name", or "label=path".
func (c *call) show(method, path string, body any, fields ...string) error {
	return answer(c, method, path, body, func(value any) { c.facts(value, fields...) })
}

func (c *call) facts(value any, fields ...string) {
	var rows [][]string
	for _, field := range fields {
		if label, text := pick(value, field); text != "" {
			rows = append(rows, []string{label + ":", text})
		}
	}
	printTable(c.OutOrStdout(), rows)
}

// list prints one page of a list as a table, whose columns are named as show's fields are.
func (c *call) list(path string, columns ...string) error {
	return answer(c, "GET", path, nil, func(list struct {
		Total int   `json:"total"`
		Items []any `json:"items"`
	}) {
		c.table(list.Items, columns...)
		if len(list.Items) < list.Total || list.Total == 0 {
			c.say("%d of %d", len(list.Items), list.Total)
		}
	})
}

// table prints decoded JSON objects, one a row.
func (c *call) table(items []any, columns ...string) {
	if len(items) == 0 {
		return
	}
	rows := make([][]string, len(items)+1)
	for i, item := range items {
		for _, column := range columns {
			label, text := pick(item, column)
			if i == 0 {
				rows[0] = append(rows[0], strings.ToUpper(label))
			}
			rows[i+1] = append(rows[i+1], text)
		}
	}
	printTable(c.OutOrStdout(), rows)
}

func pick(value any, field string) (label, text string) {
	label, path, labelled := strings.Cut(field, "=")
	if !labelled {
		label, path = strings.ReplaceAll(field[strings.LastIndex(field, ".")+1:], "_", " "), field
	}
	for name := range strings.SplitSeq(path, ".") {
		object, _ := value.(map[string]any)
		value = object[name]
	}
	return label, plainText(value)
}

func plainText(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		if at, err := time.Parse(time.RFC3339, value); err == nil {
			return at.Local().Format(time.DateTime)
		}
		return value
	case []any:
		parts := make([]string, len(value))
		for i, part := range value {
			parts[i] = plainText(part)
		}
		return strings.Join(parts, ", ")
	}
	text, _ := json.Marshal(value) // it came from JSON
	return string(text)
}

// printTable aligns columns by the width that their text takes on screen.
func printTable(w io.Writer, rows [][]string) {
	var widths []int
	rows = slices.Clone(rows)
	for r, row := range rows {
		rows[r] = make([]string, len(row))
		for i, cell := range row {
			if cell = safe(cell); i < len(row)-1 {
				cell = shorten(cell)
			}
			if i == len(widths) {
				widths = append(widths, 0)
			}
			rows[r][i], widths[i] = cell, max(widths[i], screenWidth(cell))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", widths[i]-screenWidth(cell)+2))
		}
		_, _ = fmt.Fprintln(w, strings.TrimRight(line.String(), " "))
	}
}

// shorten cuts long prose. Text in ASCII alone is kept, since it may be a digest or a link.
func shorten(text string) string {
	if total := screenWidth(text); total <= maxCell || total == len(text) {
		return text
	}
	used := 0
	for i, r := range text {
		if used += screenWidth(string(r)); used > maxCell-3 {
			return text[:i] + "..."
		}
	}
	return text
}

func screenWidth(text string) (columns int) {
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.Is(unicode.Mn, r):
		case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
			columns += 2
		default:
			columns++
		}
	}
	return columns
}

// safe spells out the characters by which other people's text could move the cursor, start a line
// or reorder what is shown. The spelling is also JSON's.
func safe(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			_, _ = fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// printLines writes text that has line breaks of its own.
func printLines(w io.Writer, text string) error {
	for line := range strings.Lines(text) {
		if _, err := fmt.Fprintln(w, safe(strings.TrimSuffix(line, "\n"))); err != nil {
			return err
		}
	}
	return nil
}

func printJSON(w io.Writer, value any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	return printLines(w, text.String())
}
