package web

import (
	"embed"
	"fmt"
	"io/fs"
	"net/http"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/language"
)

//go:embed messages
var messageFiles embed.FS

const (
	languageCookie = "catalogchain_language"
	missingMark    = "⟦"
)

// languages lists the console's languages, the default first.
var (
	languages       = []string{"zh", "en"}
	languageMatcher = language.NewMatcher([]language.Tag{language.Chinese, language.English})
)

// loadMessages reads every area's messages/AREA.LANGUAGE.yaml.
func loadMessages() (map[string]*i18n.Localizer, error) {
	bundle := i18n.NewBundle(language.Chinese)
	bundle.RegisterUnmarshalFunc("yaml", yaml.Unmarshal)
	names, _ := fs.Glob(messageFiles, "messages/*.yaml")
	for _, name := range names {
		if _, err := bundle.LoadMessageFileFS(messageFiles, name); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	localizers := map[string]*i18n.Localizer{}
	for _, lang := range languages {
		localizers[lang] = i18n.NewLocalizer(bundle, lang)
	}
	return localizers, nil
}

// languageOf prefers the user's choice in the header to the browser's setting.
func languageOf(r *http.Request) string {
	_, i := language.MatchStrings(languageMatcher, cookie(r, languageCookie), r.Header.Get("Accept-Language"))
	return languages[i]
}

// t translates a message. The arguments are pairs of name and value; "Count" picks the plural form.
// A missing message shows as ⟦key⟧, which fails the browser tests.
func (r *request) t(key string, pairs ...any) string {
	data := dict(pairs...)
	config := &i18n.LocalizeConfig{MessageID: key, TemplateData: data}
	if count := data["Count"]; count != nil {
		// go-i18n takes a count of any integer type only as text.
		config.PluralCount, data["Count"] = fmt.Sprint(count), formatNumber(count)
	}
	text, _ := r.messages[r.lang].Localize(config)
	if text == "" {
		return missingMark + key + "⟧"
	}
	return text
}

// label translates a value: by one of the rules' vocabularies, or else as the message
// "prefix.value". It is empty for no value.
func (r *request) label(prefix string, value any) string {
	text := fmt.Sprint(value)
	if vocabulary, ok := vocabularies[prefix]; ok || text == "" {
		return vocabulary.Label(text).In(r.lang)
	}
	return r.t(prefix + "." + text)
}

func init() {
	routes = append(routes, route{pattern: "GET /language/{tag}", handle: switchLanguage, public: true})
}

func switchLanguage(r *request) error {
	const year = 365 * 24 * 60 * 60
	_, i := language.MatchStrings(languageMatcher, r.path("tag"))
	r.setCookie(languageCookie, languages[i], year)
	return r.redirect(localPath(r.query("next")))
}
