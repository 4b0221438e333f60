// Package matrix knows how to call every operation, page and command of a demo's city. It reads requests
// in the form that testdata/access/README.md describes, and makes the objects that they name.
package matrix

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Callers is a set of those who try each route.
type Callers uint16

// The callers, and the common sets of them.
const (
	Nobody Callers = 1 << iota
	Application
	ProviderClerk
	ProviderHead
	ConsumerClerk
	ConsumerHead
	OtherClerk
	OtherHead
	Reviewer
	SysAdmin
	SecAdmin
	Auditor

	Provider, Consumer, Other = ProviderClerk | ProviderHead, ConsumerClerk | ConsumerHead, OtherClerk | OtherHead
	Administrators            = SysAdmin | SecAdmin | Auditor
	Accounts                  = Provider | Consumer | Other | Reviewer | Administrators
	Anyone                    = Accounts | Nobody | Application
)

var callersNamed = map[string]Callers{
	"provider-clerk": ProviderClerk, "provider-head": ProviderHead, "provider": Provider,
	"consumer-clerk": ConsumerClerk, "consumer-head": ConsumerHead, "consumer": Consumer,
	"other-clerk": OtherClerk, "other-head": OtherHead, "other": Other,
	"clerks": ProviderClerk | ConsumerClerk | OtherClerk, "heads": ProviderHead | ConsumerHead | OtherHead,
	"agencies": Provider | Consumer | Other, "reviewer": Reviewer,
	"sysadmin": SysAdmin, "secadmin": SecAdmin, "auditor": Auditor, "administrators": Administrators,
	"accounts": Accounts, "application": Application, "anyone": Anyone, "none": 0,
}

// The ways into a node.
const (
	API     = "api"
	Console = "console"
	CLI     = "cli"
)

// separator is in no argument of a command.
const separator = "\x00"

// Rule says who may make one request. Everyone else must be refused.
type Rule struct {
	Allowed          Callers
	Surface, Request string
	// Method and Path are set by Resolve.
	Method, Path string

	// actor is the placeholder of a token that replaces the caller's; once resolved, that token.
	actor string
	// body is a command's standard input.
	body string
	// args are joined by separator, so that a rule can be the key of a map.
	args string
	// field is set in place of a rule, for a request whose answer has an object.
	field string
}

func (r Rule) String() string { return r.Surface + " " + r.Request }

// MakesObjects tells whether the rule names an object made for it alone.
func (r Rule) MakesObjects() bool { return strings.Contains(r.actor+r.Request, "{new ") }

// asking gives the rule a request, which may start with "as {object}".
func (r Rule) asking(request string) Rule {
	if r.Request = request; strings.HasPrefix(request, "as {") {
		r.actor = placeholder.FindString(request)
		r.Request = strings.TrimPrefix(request, "as "+r.actor+" ")
	}
	return r
}

// Route names the rule's route, whatever its wildcards are called. It is not for a command.
func (r Rule) Route() string {
	words := strings.Fields(strings.Replace(placeholder.ReplaceAllString(strings.TrimSuffix(r.Request, "{$}"), "{}"), "?", " ", 1))
	return r.Surface + " " + words[0] + " " + words[1]
}

var placeholder = regexp.MustCompile(`\{(=?[\w $.|-]+)\}`)

// Read adds the objects of the files that match a pattern to those that the world can make, and returns their rules.
func (w *World) Read(pattern string) (rules []Rule) {
	t := w.t
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		who := func(names ...string) (set Callers) {
			for _, name := range names {
				more, known := callersNamed[name]
				if set |= more; !known {
					t.Fatalf("%s names the unknown caller %q", path, name)
				}
			}
			return set
		}
		var heading Rule
		for line := range strings.Lines(string(text)) {
			switch words := strings.Fields(line); {
			case len(words) == 0 || line[0] == '#':
			case line[0] == '{' && len(words) >= 5:
				w.recipes[strings.Trim(words[0], "{}")] = Rule{Allowed: who(words[1]), field: words[2]}.asking(strings.Join(words[3:], " "))
			case line[0] != '\t' && (words[0] == API || words[0] == Console || words[0] == CLI):
				heading = Rule{Allowed: who(words[1:]...), Surface: words[0]}
			case line[0] == '\t' && (len(words) >= 2 || heading.Surface == CLI):
				rules = append(rules, Rule{Allowed: heading.Allowed, Surface: heading.Surface}.asking(strings.TrimSpace(line)))
			default:
				t.Fatalf("%s: %q is neither a rule nor an object", path, line)
			}
		}
	}
	return rules
}
