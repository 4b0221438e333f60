package harness

import (
	"regexp"
	"strings"
	"testing"
)

var watermarkCell = regexp.MustCompile(`[,\x01](_watermark|WM\d+-\d+-[A-Z2-7]{16})`)

// Unmarked takes the watermark column out of a delivered CSV or TXT file. It fails unless the header
// names that column and every row has the same mark in it.
func Unmarked(t testing.TB, file string) string {
	t.Helper()
	cells := watermarkCell.FindAllStringSubmatch(file, 2)
	if len(cells) == 0 || cells[0][1] != "_watermark" {
		t.Fatalf("there is no watermark column in %.300q", file)
	}
	lineEnd, mark := "\r\n", cells[len(cells)-1]
	if mark[0][0] != ',' {
		lineEnd = "\n"
	}
	if file = strings.Replace(file, cells[0][0], "", 1); strings.Count(file, mark[0]) != strings.Count(file, lineEnd)-1 {
		t.Fatalf("not every row has the mark %s: %.300q", mark[1], file)
	}
	return strings.ReplaceAll(file, mark[0], "")
}
