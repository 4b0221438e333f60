package tabular

import (
	"bytes"
	"errors"
	"html"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// tagReader walks the tags of a sheet or of the shared strings without allocating, which
// encoding/xml cannot do. It expands no declared entities and keeps no stack, so nesting costs
// nothing. Its slices are valid until the next call.
type tagReader struct {
	source io.Reader
	buffer []byte
	rest   []byte
	ended  bool
	err    error

	text       []byte // what stands before the tag, still escaped
	name       []byte // without its namespace prefix
	attributes []byte
	opens      bool // both are set for <c/>
	closes     bool
}

var errXML = errors.New("tabular: malformed XML")

// next moves to the next tag. It returns false at the end, or with err set.
func (r *tagReader) next() bool {
	for !r.parse() {
		if r.ended || r.err != nil {
			return false
		}
		if len(r.rest) > MaxRowBytes {
			r.err = errXML
			return false
		}
		if size := max(chunkSize, 2*len(r.rest)); len(r.buffer) < size {
			r.buffer = make([]byte, size)
		}
		n := copy(r.buffer, r.rest)
		for n < len(r.buffer) && !r.ended && r.err == nil {
			read, err := r.source.Read(r.buffer[n:])
			n += read
			if r.ended = errors.Is(err, io.EOF); !r.ended {
				r.err = err
			}
		}
		r.rest = r.buffer[:n]
	}
	return true
}

// parse takes one tag off rest, if a whole one is there.
func (r *tagReader) parse() bool {
	start := bytes.IndexByte(r.rest, '<')
	for start >= 0 && start+1 < len(r.rest) && r.rest[start+1] == '!' {
		_, after, whole := cutSpecial(r.rest[start:])
		next := bytes.IndexByte(after, '<')
		if !whole || next < 0 {
			return false
		}
		start = len(r.rest) - len(after) + next
	}
	if start < 0 {
		return false
	}
	end := tagEnd(r.rest, start)
	if end < 0 {
		return false
	}
	tag := r.rest[start+1 : end]
	r.text, r.rest = r.rest[:start], r.rest[end+1:]
	r.opens = len(tag) > 0 && tag[0] != '/'
	r.closes = !r.opens || tag[len(tag)-1] == '/'
	from, to := 0, 0
	for ; to < len(tag) && tag[to] > ' ' && (tag[to] != '/' || to == 0); to++ {
		if tag[to] == ':' || tag[to] == '/' {
			from = to + 1
		}
	}
	r.name, r.attributes = tag[from:to], tag[to:]
	return true
}

func tagEnd(text []byte, start int) int {
	var quote byte
	for i := start; i < len(text); i++ {
		switch c := text[i]; {
		case c > '>':
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '>':
			return i
		case c == '"' || c == '\'':
			quote = c
		}
	}
	return -1
}

// cutSpecial cuts a CDATA section, a comment or a declaration off the text, and returns the
// characters that it stands for.
func cutSpecial(text []byte) (literal, after []byte, whole bool) {
	if rest, ok := bytes.CutPrefix(text, []byte("<![CDATA[")); ok {
		return bytes.Cut(rest, []byte("]]>"))
	}
	end := ">"
	if bytes.HasPrefix(text, []byte("<!--")) {
		end = "-->"
	}
	_, after, whole = bytes.Cut(text, []byte(end))
	return nil, after, whole
}

// attribute takes the next attribute off the tag; name is nil after the last.
func (r *tagReader) attribute() (name, value []byte) {
	a := r.attributes
	equals, open := -1, 0
	for ; open < len(a) && a[open] != '"' && a[open] != '\''; open++ {
		if a[open] == '=' {
			equals = open
		}
	}
	end := open + 1
	for end < len(a) && a[end] != a[open] {
		end++
	}
	if equals < 0 || end >= len(a) {
		return nil, nil
	}
	r.attributes = a[end+1:]
	return bytes.TrimSpace(a[:equals]), a[open+1 : end]
}

// find returns the value of one attribute.
func (r *tagReader) find(wanted string) []byte {
	for {
		if name, value := r.attribute(); name == nil || string(name) == wanted {
			return value
		}
	}
}

// appendText appends the characters that stand before the tag.
func (r *tagReader) appendText(to []byte) []byte {
	for text := r.text; len(text) > 0; {
		plain := text
		var literal []byte
		if special := bytes.IndexByte(text, '<'); special >= 0 {
			plain = text[:special]
			literal, text, _ = cutSpecial(text[special:])
		} else {
			text = nil
		}
		if bytes.IndexByte(plain, '\r') >= 0 {
			plain = bytes.ReplaceAll(plain, []byte("\r\n"), []byte("\n"))
		}
		if bytes.IndexByte(plain, '&') >= 0 {
			plain = []byte(html.UnescapeString(string(plain)))
		}
		to = append(append(to, plain...), literal...)
	}
	return to
}

// richText reads up to the end of the present element, <si> or <is>, and appends the text of its
// runs without their phonetic hints.
func (r *tagReader) richText(to []byte) []byte {
	start, phonetic := len(to), false
	for done := r.closes; !done && r.next() && len(to)-start <= MaxRowBytes; {
		switch string(r.name) {
		case "t":
			if !r.opens && !phonetic {
				to = r.appendText(to)
			}
		case "rPh":
			phonetic = !r.closes
		case "si", "is":
			done = true
		}
	}
	if bytes.Contains(to[start:], []byte("_x")) {
		to = append(to[:start], unescapeCodes(string(to[start:]))...)
	}
	if r.err == nil && (len(to)-start > MaxRowBytes || !utf8.Valid(to[start:])) {
		r.err = errXML
	}
	return to
}

// unescapeCodes undoes _x000D_, the form that XLSX gives to characters which XML cannot hold.
func unescapeCodes(text string) string {
	var out strings.Builder
	for text != "" {
		code, size := escapedCode(text), 7
		if utf16.IsSurrogate(code) {
			code, size = utf16.DecodeRune(code, escapedCode(text[7:])), 14
		}
		if code < 0 || size == 14 && code == utf8.RuneError {
			out.WriteByte(text[0])
			size = 1
		} else {
			out.WriteRune(code)
		}
		text = text[size:]
	}
	return out.String()
}

// escapedCode returns the character whose escape starts the text, or -1.
func escapedCode(text string) rune {
	if len(text) < 7 || text[:2] != "_x" || text[6] != '_' {
		return -1
	}
	code, err := strconv.ParseUint(text[2:6], 16, 16)
	if err != nil {
		return -1
	}
	return rune(code)
}
