package web

import (
	"fmt"
	"math"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/catalogchain/catalogchain/gateway/platform"
)

// formatTime writes a time, or Unix milliseconds, in China Standard Time. No time is an empty text.
func formatTime(layout string) func(any) string {
	return func(value any) string {
		var t time.Time
		switch value := value.(type) {
		case time.Time:
			t = value
		case *time.Time:
			if value != nil {
				t = *value
			}
		case int64:
			t = time.UnixMilli(value)
		}
		if t.UnixMilli() <= 0 {
			return ""
		}
		return t.In(platform.Zone).Format(layout)
	}
}

// Both languages group digits by three with a comma.
var numberPrinter = message.NewPrinter(language.English)

func formatNumber(n any) string {
	if optional, ok := n.(*uint64); ok && optional != nil {
		n = *optional
	}
	return numberPrinter.Sprint(n)
}

// shortUnits holds each language's units for large numbers, the largest first.
var shortUnits = map[string][]struct {
	size float64
	name string
}{
	"zh": {{1e8, "亿"}, {1e4, "万"}},
	"en": {{1e9, "B"}, {1e6, "M"}, {1e3, "k"}},
}

// formatShort writes a number to one decimal of its largest unit, as charts do.
func formatShort(value float64, lang string) string {
	name := ""
	for _, unit := range shortUnits[lang] {
		if value >= unit.size {
			value, name = value/unit.size, unit.name
			break
		}
	}
	return humanize.Commaf(math.Round(value*10)/10) + name
}

// formatSize writes a count of bytes, of any integer type.
func formatSize(bytes any) (string, error) {
	n, err := humanize.ParseBytes(fmt.Sprint(bytes))
	return humanize.IBytes(n), err
}

func today() string { return formatTime(time.DateOnly)(time.Now()) }
