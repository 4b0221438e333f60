package matrix

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

var (
	// entryCode is written with a dash in addresses.
	entryCode = regexp.MustCompile(`^(\d+)/(\d+)$`)
	argument  = regexp.MustCompile(`(?:'[^']*'|` + placeholder.String() + `|\S)+`)
)

// object is what a placeholder stands for, and the answer that it came in.
type object struct {
	text   string
	answer harness.JSON
}

// Resolve puts real objects into a rule's request. It fails if the node refuses to make one.
func (w *World) Resolve(rule Rule) (_ Rule, err error) {
	fill := func(text string) string {
		return placeholder.ReplaceAllStringFunc(strings.ReplaceAll(text, `\n`, "\n"), func(name string) (text string) {
			if err == nil {
				text, err = w.expand(strings.Trim(name, "{}"))
			}
			return text
		})
	}
	if rule.actor = fill(rule.actor); rule.Surface != CLI {
		parts := append(strings.SplitN(fill(rule.Request), " ", 3), "")
		rule.Method, rule.Path, rule.body = parts[0], parts[1], parts[2]
		return rule, err
	}
	var args []string
	for _, word := range argument.FindAllString(rule.Request, -1) {
		switch text := fill(strings.ReplaceAll(word, "'", "")); word[0] {
		case '<':
			rule.body = text[1:]
		case '@':
			name, content, _ := strings.Cut(text[1:], "=")
			args = append(args, harness.File(w.t, name, content))
		default:
			args = append(args, text)
		}
	}
	rule.args = strings.Join(args, separator)
	return rule, err
}

// expand gives the text of a placeholder: [new |same ]name[.field][|url or |json].
func (w *World) expand(placeholder string) (_ string, err error) {
	if text, literal := strings.CutPrefix(placeholder, "="); literal {
		return text, nil
	}
	placeholder, escape, _ := strings.Cut(placeholder, "|")
	name, field, _ := strings.Cut(placeholder, ".")
	var found object
	switch which, kind, _ := strings.Cut(name, " "); which {
	case "new":
		found, err = w.create(kind)
	case "same":
		found = w.latest[kind]
	default:
		found, err = w.object(name)
	}
	text := found.text
	if field != "" {
		text = found.answer.Text(field)
	}
	switch escape {
	case "url":
		text = url.QueryEscape(text)
	case "json":
		quoted, _ := json.Marshal(text) // never fails
		text = string(quoted)
	}
	return text, err
}

// Object returns the object of a name, which is made when it is first asked for.
func (w *World) Object(name string) string {
	text, err := w.expand(name)
	if err != nil {
		w.t.Fatal(err)
	}
	return text
}

// Forget has an object made again when it is next asked for.
func (w *World) Forget(name string) { delete(w.objects, name) }

func (w *World) object(name string) (object, error) {
	if found, made := w.objects[name]; made {
		return found, nil
	}
	made, err := w.create(name)
	if err == nil {
		w.objects[name] = made
	}
	return made, err
}

func (w *World) create(name string) (made object, err error) {
	if recipe, described := w.recipes[name]; described {
		made, err = w.follow(name, recipe)
	} else {
		made.text = w.build(name)
		_ = json.Unmarshal([]byte(made.text), &made.answer.Value) // other text has no fields
	}
	w.latest[name] = made
	return made, err
}

func (w *World) follow(name string, recipe Rule) (object, error) {
	recipe, err := w.Resolve(recipe)
	if err != nil {
		return object{}, err
	}
	var body any
	if strings.HasPrefix(recipe.body, "@") {
		body = client.File(harness.File(w.t, "rows.csv", recipe.body[1:]))
	} else if recipe.body != "" {
		body = json.RawMessage(recipe.body)
	}
	answer, err := w.actingAs(w.Caller(recipe.Allowed), recipe).User.Try(recipe.Method+" "+escapeQuery(recipe.Path), body)
	if answer.Text(recipe.field) == "" {
		return object{}, fmt.Errorf("there is no {%s}: %w", name, cmp.Or(err, fmt.Errorf("no %s in %.600s", recipe.field, answer)))
	}
	return object{entryCode.ReplaceAllString(answer.Text(recipe.field), "$1-$2"), answer}, nil
}
