package testnetwork

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// callers is a set of those who try each route. testdata/access/README.md describes them and the rules.
type callers uint16

const (
	asNobody callers = 1 << iota
	asApplication
	asProviderClerk
	asProviderHead
	asConsumerClerk
	asConsumerHead
	asOtherClerk
	asOtherHead
	asReviewer
	asSysAdmin
	asSecAdmin
	asAuditor

	asProvider, asConsumer, asOther = asProviderClerk | asProviderHead, asConsumerClerk | asConsumerHead, asOtherClerk | asOtherHead
	asAdministrators                = asSysAdmin | asSecAdmin | asAuditor
	asAccounts                      = asProvider | asConsumer | asOther | asReviewer | asAdministrators
	asAnyone                        = asAccounts | asNobody | asApplication
)

var callersNamed = map[string]callers{
	"provider-clerk": asProviderClerk, "provider-head": asProviderHead, "provider": asProvider,
	"consumer-clerk": asConsumerClerk, "consumer-head": asConsumerHead, "consumer": asConsumer,
	"other-clerk": asOtherClerk, "other-head": asOtherHead, "other": asOther,
	"clerks": asProviderClerk | asConsumerClerk | asOtherClerk, "heads": asProviderHead | asConsumerHead | asOtherHead,
	"agencies": asProvider | asConsumer | asOther, "reviewer": asReviewer,
	"sysadmin": asSysAdmin, "secadmin": asSecAdmin, "auditor": asAuditor, "administrators": asAdministrators,
	"accounts": asAccounts, "application": asApplication, "anyone": asAnyone, "none": 0,
}

// accessRule says who may make one request. Everyone else must be refused.
type accessRule struct {
	allowed callers
	console bool
	request string
	// field is set in place of a rule, for a request whose answer has an object.
	field string

	route, method, path, body string
}

func (r *accessRule) name() string { return surface(r.console) + " " + r.request }

func surface(console bool) string {
	if console {
		return "console"
	}
	return "api"
}

var placeholder = regexp.MustCompile(`\{(=?[\w $.-]+)\}`)

// routeKey names a route, whatever its wildcards are called.
func routeKey(console bool, pattern string) string {
	words := strings.Fields(strings.Replace(placeholder.ReplaceAllString(strings.TrimSuffix(pattern, "{$}"), "{}"), "?", " ", 1))
	return surface(console) + " " + words[0] + " " + words[1]
}

func readAccessRules(t *testing.T) (rules []*accessRule, objects map[string]accessRule) {
	objects = map[string]accessRule{}
	paths, _ := filepath.Glob("testdata/access/*.txt")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		who := func(names ...string) (set callers) {
			for _, name := range names {
				more, known := callersNamed[name]
				if set |= more; !known {
					t.Fatalf("%s names the unknown caller %q", path, name)
				}
			}
			return set
		}
		var heading accessRule
		for line := range strings.Lines(string(text)) {
			switch words := strings.Fields(line); {
			case len(words) == 0 || line[0] == '#':
			case line[0] == '{' && len(words) >= 5:
				objects[strings.Trim(words[0], "{}")] = accessRule{allowed: who(words[1]), field: words[2], request: strings.Join(words[3:], " ")}
			case words[0] == "api" || words[0] == "console":
				heading = accessRule{allowed: who(words[1:]...), console: words[0] == "console"}
			case line[0] == '\t' && len(words) >= 2:
				rules = append(rules, &accessRule{allowed: heading.allowed, console: heading.console, request: strings.TrimSpace(line)})
			default:
				t.Fatalf("%s: %q is neither a rule nor an object", path, line)
			}
		}
	}
	return rules, objects
}
