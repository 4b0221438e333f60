package catalog

import (
	"bytes"
	"context"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/platform"
)

// PastQuery asks for the catalog as it was published at some time.
type PastQuery struct {
	Date   string `query:"date" required:"true" doc:"2026-06-30 for the end of that day in China, or an RFC 3339 instant"`
	Text   string `query:"q" doc:"Part of a name"`
	Agency string `query:"agency"`
	Level  string `query:"level" enum:"duty,system,data"`
	page.Request
}

// PastEntry is an entry as it was published then.
type PastEntry struct {
	Code       string `json:"code"`
	Name       string `json:"name"`
	Level      string `json:"level"`
	Version    uint32 `json:"version"`
	Agency     string `json:"agency" doc:"Its owner then"`
	AgencyName string `json:"agency_name" doc:"That agency's name then"`
}

// AsOf pages, by code, the entries that were published at a time.
func (s *Service) AsOf(_ context.Context, _ access.Principal, q PastQuery) (page.Of[PastEntry], error) {
	instant, err := time.Parse(time.RFC3339Nano, q.Date)
	if err != nil {
		day, err := time.ParseInLocation(time.DateOnly, q.Date, platform.Zone)
		if err != nil {
			return page.Of[PastEntry]{}, rules.ErrForm.New("2026-06-30").At("date")
		}
		instant = day.AddDate(0, 0, 1).Add(-time.Millisecond)
	}
	if q.Agency, err = s.agencyID(q.Agency); err != nil {
		return page.Of[PastEntry]{}, err
	}
	text, found := []byte(strings.TrimSpace(q.Text)), page.Gather[PastEntry](q.Request)
	// The whole catalog at the end of a day is counted already.
	day := index.DayOf(instant)
	counted := len(text) == 0 && q.Agency+q.Level == "" && index.DayOf(instant.Add(time.Millisecond)) > day
	total, err := s.platform.Index.PublishedOn(day)
	if err == nil && (!counted || total > 0) {
		err = s.platform.Index.AsOf(instant, func(e index.Published) bool {
			if (q.Agency == "" || q.Agency == string(e.Agency)) && (q.Level == "" || q.Level == string(e.Level)) && bytes.Contains(e.Name, text) {
				found.AddLazily(func() PastEntry {
					return PastEntry{Code: string(e.Code), Name: string(e.Name), Level: string(e.Level), Version: e.Version, Agency: string(e.Agency)}
				})
			}
			return !counted || !found.Full()
		})
	}
	if counted {
		found.Total = max(found.Total, total)
	}
	if err != nil {
		return page.Of[PastEntry]{}, err
	}
	return page.Map(found.Of, func(e PastEntry) (PastEntry, error) {
		e.AgencyName, err = s.agencies.NameAt(e.Agency, instant)
		return e, err
	})
}
