package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestTablesAlignChineseText(t *testing.T) {
	var out strings.Builder
	printTable(&out, [][]string{{"NAME", "STATE"}, {"法人（Ａ）", "draft"}, {"a\nb", ""}})
	if want := "NAME        STATE\n法人（Ａ）  draft\na\\u000ab\n"; out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
	if got := shorten(strings.Repeat("长", 100)); screenWidth(got) > maxCell || !strings.HasSuffix(got, "长...") {
		t.Error(got)
	}
}

func TestJSONIsSafeForTerminalsAndStillExact(t *testing.T) {
	const text = "<名>\x1b[2J\u009b\u202e\x7f\r\n"
	var (
		out  strings.Builder
		back string
	)
	if err := printJSON(&out, text); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal([]byte(out.String()), &back); err != nil || back != text || strings.ContainsAny(out.String(), "\x1b\u009b\u202e\x7f\r") {
		t.Errorf("%q, %v", &out, err)
	}
}

func TestArgumentsAndFlagsStayInTheirPlaceInAPath(t *testing.T) {
	cmd := paged(&cobra.Command{})
	cmd.Flags().Bool("dry-run", false, "")
	cmd.Flags().String("text", "", "")
	cmd.Flags().String("unset", "default", "")
	if err := cmd.ParseFlags([]string{"--dry-run", "--text", "a&b=c", "--limit", "5"}); err != nil {
		t.Fatal(err)
	}
	c := &call{Command: cmd, args: []string{"310/01?{}", "2"}}
	if got, want := c.path("/entries/{}/versions/{}?all=1", "dry-run", "text", "unset"),
		"/entries/310-01%3F%7B%7D/versions/2?all=1&dry_run=true&limit=5&text=a%26b%3Dc"; got != want {
		t.Errorf("got %s", got)
	}
}
