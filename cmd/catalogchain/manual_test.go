package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/test-network/manual"
)

const moduleRoot = "../.."

func eachPage(t *testing.T, check func(page manual.Page)) {
	readmes, _ := filepath.Glob(moduleRoot + "/README*.md") // only a bad pattern is an error
	docs, _ := filepath.Glob(moduleRoot + "/docs/*.md")
	if len(readmes) == 0 || len(docs) == 0 {
		t.Fatal("the manual is missing")
	}
	for _, path := range append(readmes, docs...) {
		check(manual.Read(t, path))
	}
}

var relativeLink = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)

func TestManualsLinksLeadSomewhere(t *testing.T) {
	eachPage(t, func(page manual.Page) {
		for _, line := range page.Prose {
			for _, to := range relativeLink.FindAllStringSubmatch(manual.Span.ReplaceAllString(line.Text, ""), -1) {
				target := page.Path
				if to[1] != "" {
					target = filepath.Join(filepath.Dir(page.Path), to[1])
				}
				if _, err := os.Stat(target); err != nil {
					t.Errorf("%s: there is no %s", line.Place, to[1])
				} else if to[2] != "" && !manual.Read(t, target).Anchors[to[2]] {
					t.Errorf("%s: %s has no heading #%s", line.Place, target, to[2])
				}
			}
		}
	})
}

var (
	testFunction = regexp.MustCompile(`(?m)^func (Test\w+)\(`)
	testName     = regexp.MustCompile("\\b(Test[A-Z]\\w*)((?:/[^/`\\s]*)*)")
)

// The manual names a subtest as go test -run takes it, by the start of its name and with _ for a space.
func TestManualNamesTestsThatExist(t *testing.T) {
	sources, folders := map[string]string{}, map[string][]string{}
	err := filepath.WalkDir(moduleRoot, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		sources[filepath.Dir(path)] += string(source)
		for _, test := range testFunction.FindAllStringSubmatch(string(source), -1) {
			folders[test[1]] = append(folders[test[1]], filepath.Dir(path))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	exists := func(test, subtests string) bool {
		for _, folder := range folders[test] {
			found := true
			for name := range strings.SplitSeq(subtests, "/") {
				found = found && strings.Contains(sources[folder], `"`+strings.ReplaceAll(name, "_", " "))
			}
			if found {
				return true
			}
		}
		return false
	}
	eachPage(t, func(page manual.Page) {
		passages := page.Prose
		for _, block := range page.Blocks {
			passages = append(passages, block.Passage)
		}
		for _, passage := range passages {
			for _, named := range testName.FindAllStringSubmatch(passage.Text, -1) {
				if !exists(named[1], named[2]) {
					t.Errorf("%s: there is no test %s", passage.Place, named[0])
				}
			}
		}
	})
}
