package collection

import (
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/gateway/platform"
)

func TestSchedulesRunOnChinasClock(t *testing.T) {
	now := time.Date(2024, 2, 28, 15, 59, 30, 0, time.UTC)
	for schedule, want := range map[string]string{
		"minute": "2024-02-29 00:00", "hour": "2024-02-29 00:00", "day": "2024-02-29 00:00", "month": "2024-03-01 00:00", "year": "2025-01-01 00:00",
		"30 2 * * MON": "2024-03-04 02:30", "": "", "weekly": "", "0 0 30 2 *": "", "TZ=UTC 0 0 * *": "", "61 * * * *": "",
	} {
		got := ""
		if next := nextAfter(schedule, now); !next.IsZero() {
			got = next.In(platform.Zone).Format("2006-01-02 15:04")
		}
		if got != want {
			t.Errorf("%q is next at %q, want %q", schedule, got, want)
		}
	}
}
