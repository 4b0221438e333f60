package search

import "unicode/utf16"

// Span is a run of text that a query does or does not match.
type Span struct {
	Text  string `json:"text"`
	Match bool   `json:"match,omitempty"`
}

// Highlighter marks one query in many texts. It serves one goroutine.
type Highlighter struct{ words []word }

// NewHighlighter prepares a query once for a page of results.
func NewHighlighter(query string) Highlighter {
	words, _ := parse(query) // no words, no marks
	return Highlighter{words}
}

// Spans cuts a text into spans that join up to it again, marking where the query's words occur,
// whether literally, folded, in pinyin or as initials. A query past the limits marks nothing.
func (h Highlighter) Spans(text string) []Span {
	marked := h.mark(fold(nil, text))
	var spans []Span
	start, unit := 0, 0
	for i, r := range text {
		if i > 0 && marked[unit] != marked[unit-1] {
			spans, start = append(spans, Span{text[start:i], marked[unit-1]}), i
		}
		unit += utf16.RuneLen(r)
	}
	if text != "" {
		spans = append(spans, Span{text[start:], marked[unit-1]})
	}
	return spans
}

func (h Highlighter) mark(t text) []bool {
	marked := make([]bool, t.len())
	for _, w := range h.words {
		for _, p := range w.short {
			for i := range marked {
				for j := range p.prefix(t[2*i:]) {
					marked[i+j] = true
				}
			}
		}
	}
	return marked
}
