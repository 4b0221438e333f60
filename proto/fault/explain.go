package fault

import "regexp"

var (
	verb = regexp.MustCompile(`%%|%(?:\[\d+\])?[-+#.\d]*[a-zA-Z]`)
	// aside is a value that ends a message after a colon or in brackets, and says nothing once it is left out.
	aside = regexp.MustCompile(`(: …| \(…\)|：…|（…）)$`)
)

// Outline gives the messages with … for each value.
func (d *Definition) Outline() Text {
	blank := func(format string) string {
		return verb.ReplaceAllStringFunc(format, func(found string) string {
			if found == "%%" {
				return "%"
			}
			return "…"
		})
	}
	return Text{blank(d.Format.EN), blank(d.Format.ZH)}
}

// Explain puts a code into words, and keeps it beside them. It is for texts that must not hold a
// fault's values, which may be data or secrets. An unknown code stays as it is.
func Explain(code string) Text {
	d := defined[code]
	if d == nil {
		return Text{code, code}
	}
	words := d.Outline()
	return Text{aside.ReplaceAllString(words.EN, "") + " (" + code + ")", aside.ReplaceAllString(words.ZH, "") + "（" + code + "）"}
}
