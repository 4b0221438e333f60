package web

import (
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"go.yaml.in/yaml/v3"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/push"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// messagesIn returns the text of every message of one language, by key.
func messagesIn(t *testing.T, lang string) map[string]string {
	t.Helper()
	texts := map[string]string{}
	names, _ := fs.Glob(messageFiles, "messages/*."+lang+".yaml")
	for _, name := range names {
		body, _ := messageFiles.ReadFile(name)
		file, err := i18n.ParseMessageFileBytes(body, name, map[string]i18n.UnmarshalFunc{"yaml": yaml.Unmarshal})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for _, m := range file.Messages {
			if texts[m.ID] != "" {
				t.Errorf("%s defines %s again", name, m.ID)
			}
			texts[m.ID] = m.Other
		}
	}
	return texts
}

func TestLanguagesHaveTheSameMessages(t *testing.T) {
	english, chinese := messagesIn(t, "en"), messagesIn(t, "zh")
	arguments := func(text string) []string {
		found := regexp.MustCompile(`{{\.\w+}}`).FindAllString(text, -1)
		return slices.Compact(slices.Sorted(slices.Values(found)))
	}
	keys := maps.Clone(english)
	maps.Copy(keys, chinese)
	for key := range keys {
		if english[key] == "" || chinese[key] == "" {
			t.Errorf("%s is not in both languages", key)
		} else if !slices.Equal(arguments(english[key]), arguments(chinese[key])) {
			t.Errorf("%s takes different arguments in each language", key)
		}
	}
}

// A key is any quoted "area.name" whose area has messages, or whatever is given to t. It must be a
// message, or the prefix of a vocabulary's messages.
func TestEveryKeyInUseHasAMessage(t *testing.T) {
	known, areas := map[string]bool{}, map[string]bool{}
	for key := range messagesIn(t, "en") {
		area, _, _ := strings.Cut(key, ".")
		known[key], known[key[:strings.LastIndex(key, ".")]], areas[area] = true, true, true
	}
	quoted := regexp.MustCompile(`(\bt[ (]|Define\(.*)?"(?:hint=|placeholder=)?(([a-z_]+)\.[a-z0-9_.]*[a-z0-9])"`)
	sources, _ := fs.Glob(os.DirFS("."), "*.go")
	templates, _ := fs.Glob(templateFiles, "templates/*/*.html")
	for _, name := range append(sources, templates...) {
		body, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range quoted.FindAllStringSubmatch(string(body), -1) {
			call, key, area := m[1], m[2], m[3]
			isKey := strings.HasPrefix(call, "t") || call == "" && areas[area]
			if isKey && !known[key] && !strings.HasSuffix(name, "_test.go") && !strings.HasSuffix(key, ".html") {
				t.Errorf("%s uses %s, which has no message", name, key)
			}
		}
	}
}

func TestEveryKindOfRecordHasAName(t *testing.T) {
	names, kinds := messagesIn(t, "en"), new(ledgerpb.Record).ProtoReflect().Descriptor().Oneofs().ByName("body").Fields()
	for i := range kinds.Len() {
		if kind := string(kinds.Get(i).Name()); kind != "outcome" && names["ledger.kind."+kind] == "" {
			t.Errorf("the explorer has no name for a record of kind %s", kind)
		}
	}
}

// The log and the ledger also name roles that no account has.
func TestEveryRoleHasAName(t *testing.T) {
	names := messagesIn(t, "en")
	for _, role := range append([]access.Role{access.Worker, push.Application}, access.Roles...) {
		if names["role."+string(role)] == "" {
			t.Errorf("the role %s has no name", role)
		}
	}
}
