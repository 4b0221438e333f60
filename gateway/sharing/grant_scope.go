package sharing

import (
	"cmp"
	"context"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Scope is how much a grant covers, and on what conditions. A limit of 0 is none.
type Scope struct {
	Items       []string          `json:"items"`
	ExpiresAt   time.Time         `json:"expires_at"`
	App         string            `json:"app,omitempty"`
	AppName     string            `json:"app_name,omitempty"`
	Roles       []string          `json:"roles"`
	Environment string            `json:"environment"`
	Masks       map[string]string `json:"masks" doc:"Of each item that leaves masked"`
	Filter      []view.Condition  `json:"filter,omitempty" doc:"The applicant's row filter"`
	Imposed     []view.Condition  `json:"imposed,omitempty" doc:"The provider's row filter"`
	Addresses   []string          `json:"addresses,omitempty"`
	DailyCalls  uint64            `json:"daily_calls"`
	DailyRows   uint64            `json:"daily_rows"`
	Rate        uint64            `json:"rate"`
	Onward      bool              `json:"onward" doc:"The data may go into thematic entries, and so on to third parties"`
	Unmarked    bool              `json:"unmarked" doc:"Files and tables go without the watermark column"`
	HiddenMark  []string          `json:"hidden_mark,omitempty" doc:"The items whose values a hidden watermark alters"`
	Withheld    bool              `json:"withheld,omitempty" doc:"The provider's filter tests hidden values, so the consumer is not shown it"`
	Elsewhere   bool              `json:"elsewhere,omitempty" doc:"A filter or the address list is kept on another node"`
}

func (s *Service) scope(ctx context.Context, p access.Principal, grant *ledgerpb.Grant, live *ledgerpb.Content) (Scope, error) {
	private, err := s.private(ctx, grant.Terms)
	reader := s.platform.Index.Reader()
	terms, spec := grant.Terms, specOf(grant, live, reader.Norms(grant.Entry), private)
	scope := Scope{
		Items: grant.Items, ExpiresAt: instant(grant.ExpiresAt), App: terms.GetApp(), Roles: terms.GetRoles(), Environment: terms.GetEnvironment(),
		Masks: spec.Masks, Filter: private.filter, Imposed: private.imposed, Elsewhere: private.missing, Withheld: private.withheld,
		DailyCalls: terms.GetDailyCalls(), DailyRows: terms.GetDailyRows(), Rate: terms.GetRate(), Onward: terms.GetOnward(),
		Unmarked: terms.GetUnmarked(), HiddenMark: spec.Marked,
	}
	if scope.App != "" {
		scope.AppName = s.apps.Name(ctx, scope.App)
	}
	for _, network := range private.networks {
		if network.IsSingleIP() {
			scope.Addresses = append(scope.Addresses, network.Addr().String())
		} else {
			scope.Addresses = append(scope.Addresses, network.String())
		}
	}
	// An applicant chooses a request's items, so only terms in force say what it may see.
	if spec.Filter = private.imposed; p.Agency == grant.Consumer && len(spec.Filter) > 0 && (grant.Amendment != nil || view.Revealing(spec) != nil) {
		scope.Imposed, scope.Withheld = nil, true
	}
	return scope, cmp.Or(err, reader.Err)
}
