package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/proto/fault"
)

// This program links every package that defines a fault, so the page that lists them is made here.
//go:generate go test -run TestErrorsPageIsCurrent . -update

var update = flag.Bool("update", false, "rewrite docs/errors.md")

const errorsIntroduction = `# Error codes

Every refusal has a code, an HTTP status and a message in English and Chinese. A code keeps its meaning between
releases, so programs branch on it; messages may be reworded. [The API page](api.md#errors) gives the shape of an error.
In the messages below, … stands for a value.

This page is made from the source by ` + "`go generate ./cmd/catalogchain`" + `.

| Code | Status | English | 中文 |
|---|---|---|---|
`

var formatVerb = regexp.MustCompile(`%(?:\[(\d+)\])?[-+#.\d]*([a-zA-Z])`)

func TestErrorsPageIsCurrent(t *testing.T) {
	const path = "../../docs/errors.md"
	cell := strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`).Replace
	var page strings.Builder
	page.WriteString(errorsIntroduction)
	for _, d := range fault.Definitions() {
		fmt.Fprintf(&page, "| `%s` | %d | %s | %s |\n", d.Code, d.Kind, cell(d.Outline().EN), cell(d.Outline().ZH))
	}
	if *update {
		if err := os.WriteFile(path, []byte(page.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if current, err := os.ReadFile(path); string(current) != page.String() {
		t.Errorf("%s is out of date; run go generate ./cmd/catalogchain (%v)", path, err)
	}
}

// go vet cannot check these formats, and a mismatch would show only to readers of one language.
func TestBothMessagesTakeTheSameArguments(t *testing.T) {
	arguments := func(format string) (uses []string) {
		next := 1
		for _, verb := range formatVerb.FindAllStringSubmatch(strings.ReplaceAll(format, "%%", ""), -1) {
			_, _ = fmt.Sscan(verb[1], &next) // without an index, it is the next argument
			uses, next = append(uses, fmt.Sprint(next, verb[2] == "d")), next+1
		}
		slices.Sort(uses)
		return slices.Compact(uses)
	}
	for _, d := range fault.Definitions() {
		if !slices.Equal(arguments(d.Format.EN), arguments(d.Format.ZH)) {
			t.Errorf("%s: %q and %q", d.Code, d.Format.EN, d.Format.ZH)
		}
	}
}
