// Package manual reads the README and the pages under docs/, for the tests that hold them to the program.
package manual

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

// Span matches code within a line of prose.
var Span = regexp.MustCompile("`([^`]+)`")

// Page is a Markdown file.
type Page struct {
	Path string
	// Prose has the lines outside code blocks.
	Prose   []Passage
	Blocks  []Block
	Anchors map[string]bool
}

// Passage is some text, and the file and line where it starts.
type Passage struct{ Place, Text string }

// Block is a fenced code block.
type Block struct {
	Passage
	Language string
}

var (
	heading     = regexp.MustCompile(`^#+ (.+)`)
	notInAnchor = regexp.MustCompile(`[^\p{L}\p{N}_ -]`)
	prompted    = regexp.MustCompile(`(?m)^\$ (.*\n)`)
)

// Read reads a page.
func Read(t testing.TB, path string) Page {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	page := Page{Path: path, Anchors: map[string]bool{}}
	var open *Block
	for i, line := range strings.Split(string(text), "\n") {
		place := fmt.Sprintf("%s:%d", path, i+1)
		language, fence := strings.CutPrefix(strings.TrimSpace(line), "```")
		switch {
		case fence && open == nil:
			open = &Block{Passage{Place: place}, language}
		case fence:
			page.Blocks, open = append(page.Blocks, *open), nil
		case open != nil:
			open.Text += line + "\n"
		default:
			page.Prose = append(page.Prose, Passage{place, line})
			if title := heading.FindStringSubmatch(line); title != nil {
				page.Anchors[strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-")] = true
			}
		}
	}
	return page
}

// Script gives what a block has the reader type into a shell, if anything.
func (b Block) Script() (script string) {
	if b.Language == "sh" || strings.HasPrefix(b.Text, "catalogchain ") {
		return b.Text
	}
	for _, line := range prompted.FindAllStringSubmatch(b.Text, -1) {
		script += line[1]
	}
	return script
}
