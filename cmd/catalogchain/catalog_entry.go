package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"unicode/utf8"

	"github.com/catalogchain/catalogchain/gateway/api"
	"github.com/catalogchain/catalogchain/gateway/catalog"
)

type shownEntry struct {
	catalog.Entry
	Problems []api.Problem `json:"problems"`
}

func init() {
	entries := group("catalog", "")

	remote(entries, "show CODE", "Show an entry, with what its open work would change", func(c *call) error {
		return answer(c, "GET", c.path("/entries/{}"), nil, c.printEntry)
	})
	remote(entries, "create FILE", "Create an entry from a JSON file, or - for standard input", func(c *call) error {
		draft, err := c.readJSON(c.args[0])
		if err != nil {
			return err
		}
		return answer(c, "POST", "/entries", draft, c.printEntry)
	})
	remote(entries, "draft CODE", "Print an entry as the JSON that update takes", func(c *call) error {
		var entry catalog.Entry
		if err := c.do("GET", c.path("/entries/{}"), nil, &entry); err != nil {
			return err
		}
		version := cmp.Or(entry.Proposed, entry.Live)
		version.Content.Private = ""
		return printJSON(c.OutOrStdout(), catalog.Draft{Revision: entry.Revision, Content: version.Content, Private: version.Private})
	})
	remote(entries, "update CODE FILE", "Write an entry's next version from a JSON file, or - for standard input", func(c *call) error {
		draft, err := c.readJSON(c.args[1])
		if err != nil {
			return err
		}
		return answer(c, "PUT", c.path("/entries/{}"), draft, c.printEntry)
	})
}

// readJSON leaves all but the syntax to the server, which names the field of each problem.
func (c *call) readJSON(path string) (text json.RawMessage, err error) {
	if path == "-" {
		text, err = io.ReadAll(c.InOrStdin())
	} else {
		text, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, err
	}
	if text = bytes.TrimPrefix(text, []byte("\uFEFF")); !utf8.Valid(text) {
		return nil, fmt.Errorf("%s: JSON must be saved as UTF-8", path)
	}
	if syntax, ok := json.Unmarshal(text, new(any)).(*json.SyntaxError); ok { //nolint:errorlint // never wrapped
		return nil, fmt.Errorf("%s, line %d: %w", path, 1+bytes.Count(text[:syntax.Offset], []byte("\n")), syntax)
	}
	return text, nil
}

func (c *call) printEntry(entry shownEntry) {
	version := cmp.Or(entry.Live, entry.Proposed)
	var rows [][]string
	for _, row := range [][]string{
		{"code:", entry.Code}, {"name:", entry.Name}, {"level:", entry.Level}, {"agency:", entry.AgencyName},
		{"state:", entry.State}, {"open work:", entry.Stage}, {"reason:", entry.Reason},
		{"version:", fmt.Sprintf("%d (%s)", version.Number, version.Digest)}, {"category:", entry.Category},
		{"sharing:", entry.Sharing}, {"opening:", entry.Opening}, {"grade:", entry.Grade}, {"abstract:", entry.Abstract},
	} {
		if row[1] != "" {
			rows = append(rows, row)
		}
	}
	printTable(c.OutOrStdout(), rows)
	if items := version.Content.Items; len(items) > 0 {
		rows = [][]string{{}, {"ITEM", "FIELD", "TYPE", "LENGTH", "KEY", "GRADE"}}
		for _, item := range items {
			rows = append(rows, []string{item.Name, item.Field, item.Type, strconv.Itoa(int(item.Length)), strconv.FormatBool(item.Key), item.Grade})
		}
		printTable(c.OutOrStdout(), rows)
	}
	if len(entry.Changes) > 0 {
		c.say("")
		c.say("Version %d would change:", entry.Proposed.Number)
		c.printChanges(entry.Changes)
	}
	if len(entry.Problems) > 0 {
		c.say("")
		c.say("Before it can be submitted:")
		c.printProblems(entry.Problems)
	}
}

func (c *call) printProblems(problems []api.Problem) {
	var rows [][]string
	for _, problem := range problems {
		rows = append(rows, []string{"", problem.Field, problem.Message})
	}
	printTable(c.OutOrStdout(), rows)
}
