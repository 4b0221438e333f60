package catalog

import (
	"sync"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/page"
)

// agePerEntry is how much older the overview may get for each entry that it counts: 25 seconds at 500,000.
const agePerEntry = 50 * time.Microsecond

const overviewRows = 6

// overview keeps the last answer, since counting visits every published entry.
type overview struct {
	sync.Mutex
	found  Found
	height uint64
	until  time.Time
}

// Overview returns the latest published entries, with counts of all by level, sharing and agency. It is the same
// for everyone, who must not change it.
func (s *Service) Overview() (Found, error) {
	o := &s.overview
	o.Lock()
	defer o.Unlock()
	height := s.platform.Index.Head().Height
	if height == o.height || time.Now().Before(o.until) {
		return o.found, nil
	}
	outsider := access.Principal{Role: access.SysAdmin} // of every entry
	query := Query{State: rules.StatePublished, Request: page.Request{Limit: overviewRows}}
	found, err := s.SearchCounting(outsider, query, []string{"level", "sharing", "agency"})
	if err == nil {
		o.found, o.height, o.until = found, height, time.Now().Add(time.Duration(found.Total)*agePerEntry)
	}
	return found, err
}
