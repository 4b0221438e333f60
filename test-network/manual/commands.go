package manual

import (
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

// Commands gives each statement that the page has the reader type, in order and without its comment.
func (p Page) Commands(t testing.TB) (commands []Passage) {
	t.Helper()
	for _, block := range p.Blocks {
		script := block.Script()
		file, err := syntax.NewParser().Parse(strings.NewReader(script), block.Place)
		if err != nil {
			t.Fatal(err)
		}
		for _, statement := range file.Stmts {
			commands = append(commands, Passage{block.Place, script[statement.Pos().Offset():statement.End().Offset()]})
		}
	}
	return commands
}
