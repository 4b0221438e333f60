package web

import (
	"fmt"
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

func formatNumber(n any) string { return numberPrinter.Sprint(n) }

// formatSize writes a count of bytes, of any integer type.
func formatSize(bytes any) (string, error) {
	n, err := humanize.ParseBytes(fmt.Sprint(bytes))
	return humanize.IBytes(n), err
}

func today() string { return formatTime(time.DateOnly)(time.Now()) }
