package harness

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"
)

// JSON is a decoded answer. Tests read it by the names that any other client would use, with
// paths such as "items.0.code".
type JSON struct{ Value any }

// Parse decodes JSON text.
func Parse(t testing.TB, text string) JSON {
	t.Helper()
	var j JSON
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&j.Value); err != nil {
		t.Fatalf("%v in %.500q", err, text)
	}
	return j
}

// At returns the part at a path, whose Value is nil if there is none. The path "" is the whole.
func (j JSON) At(path string) JSON {
	for step := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		list, isList := j.Value.([]any)
		if i, err := strconv.Atoi(step); isList && err == nil && i < len(list) {
			j.Value = list[i]
		} else {
			object, _ := j.Value.(map[string]any)
			j.Value = object[step]
		}
	}
	return j
}

// Text returns a string as it is, nothing as "", and any other value as JSON.
func (j JSON) Text(path string) string {
	switch value := j.At(path).Value.(type) {
	case nil:
		return ""
	case string:
		return value
	default:
		text, _ := json.Marshal(value) // it came from JSON
		return string(text)
	}
}

// String returns the whole as Text does.
func (j JSON) String() string { return j.Text("") }

// Int returns a whole number, or 0 if there is none.
func (j JSON) Int(path string) int {
	n, _ := strconv.Atoi(j.Text(path))
	return n
}

// List returns the elements of an array.
func (j JSON) List(path string) []JSON {
	values, _ := j.At(path).Value.([]any)
	list := make([]JSON, len(values))
	for i, value := range values {
		list[i].Value = value
	}
	return list
}

// Column returns the Text at field of each element of an array.
func (j JSON) Column(path, field string) []string {
	var texts []string
	for _, element := range j.List(path) {
		texts = append(texts, element.Text(field))
	}
	return texts
}

// Want fails the test unless each "path=text" holds.
func (j JSON) Want(t testing.TB, pairs ...string) JSON {
	t.Helper()
	for _, pair := range pairs {
		if path, want, _ := strings.Cut(pair, "="); j.Text(path) != want {
			t.Fatalf("%s is %q, want %q, in %.2000s", path, j.Text(path), want, j)
		}
	}
	return j
}
