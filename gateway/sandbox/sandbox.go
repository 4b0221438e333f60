// Package sandbox lets a consumer work on granted data inside the platform (DB31/T 1240, 9.3 a).
//
// Each grant has a PostgreSQL database and a role of its own. The rows come by a continuing table
// delivery, a guard keeps the role in step with the ledger, and a result leaves only as the file
// that its provider has reviewed.
package sandbox

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/activity"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// The states of a sandbox. Locked follows from its grant, and is not stored.
const (
	None     = "none"
	Loading  = "loading"
	Open     = "open"
	Locked   = "locked"
	Dropping = "dropping"
)

// Why a sandbox cannot be used.
var (
	ErrNone = fault.Define(fault.Conflict, "sandbox.none",
		"the grant %s has no sandbox yet; open one first", "共享授权 %s 尚未开通专库，请先开通")
	ErrLoading = fault.Define(fault.Conflict, "sandbox.loading",
		"the sandbox of grant %s is being loaded", "共享授权 %s 的专库正在装载数据")
	ErrDropping = fault.Define(fault.Conflict, "sandbox.dropping",
		"the sandbox of grant %s is being deleted", "共享授权 %s 的专库正在销毁")
)

// Service holds the use cases of sandboxes.
type Service struct {
	platform *platform.Platform
	sharing  *sharing.Service
	sources  *source.Service
	accounts *accounts.Service
	inbox    *inbox.Service
	alerts   *alerts.Service
	activity *activity.Service
	untidy   chan struct{}
}

// New returns the service. Call it before the ledger client starts, and Run afterwards.
func New(p *platform.Platform, grants *sharing.Service, sources *source.Service, people *accounts.Service, box *inbox.Service, alarms *alerts.Service,
	log *activity.Service) *Service {
	s := &Service{p, grants, sources, people, box, alarms, log, make(chan struct{}, 1)}
	grants.UseSandboxes(s)
	box.Track(track)
	return s
}

// box is the node's own record of a sandbox.
type box struct {
	grant, environment, name, stage string
	scope                           *scope
	holder                          access.Principal // of the password
	created                         int64
}

const selectBoxes = "SELECT grant_id, environment, name, stage, scope, account, role, agency, created_at FROM sandboxes "

func scanBox(row store.Row) (b box, err error) {
	var scope []byte
	if err := row.Scan(&b.grant, &b.environment, &b.name, &b.stage, &scope, &b.holder.Account, &b.holder.Role, &b.holder.Agency, &b.created); err != nil {
		return box{}, err
	}
	return b, json.Unmarshal(scope, &b.scope)
}

// box returns one at the stage None if the grant has no sandbox.
func (s *Service) box(ctx context.Context, grant string) (box, error) {
	b, err := scanBox(s.platform.DB.QueryRowContext(ctx, selectBoxes+"WHERE grant_id = $1", grant))
	if errors.Is(err, sql.ErrNoRows) {
		return box{grant: grant, stage: None}, nil
	}
	return b, err
}

// checkReady refuses a sandbox that does not hold its data, or holds more than a permit allows.
func (s *Service) checkReady(b box, permit *sharing.Permit) error {
	switch {
	case b.stage == None:
		return ErrNone.New(b.grant)
	case b.stage == Dropping, b.environment != permit.Grant.Terms.GetEnvironment():
		return ErrDropping.New(b.grant)
	case b.stage == Loading, !s.scopeOf(permit).covers(b.scope):
		return ErrLoading.New(b.grant)
	}
	return nil
}
