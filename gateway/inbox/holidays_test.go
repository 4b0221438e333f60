package inbox_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/calendar"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/test-network/need"
)

func TestCorpusHolidays(t *testing.T) {
	folder := need.Corpus(t, "holidays")
	node := gatewaytest.Start(t)
	days, err := node.Calendar.Load(t.Context())
	node.Must(err)
	for _, year := range []string{"2025", "2026", "2027"} {
		var notice struct {
			Days []struct {
				Date     string
				IsOffDay bool
			}
		}
		text, err := os.ReadFile(folder + "/" + year + ".json")
		node.Must(err)
		if err := json.Unmarshal(text, &notice); err != nil || len(notice.Days) == 0 {
			t.Fatal(year, err)
		}
		for _, day := range notice.Days {
			if at, err := calendar.Midnight(day.Date); err != nil || days.Working(at) == day.IsOffDay {
				t.Errorf("%+v: %v", day, err)
			}
		}
	}
}
