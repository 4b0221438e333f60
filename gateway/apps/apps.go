// Package apps keeps what an agency's programs need in order to exchange data: the applications
// themselves, their credentials, and the public key that sensitive data is encrypted to.
//
// None of it is on the ledger, except that a grant names its application by an opaque id.
package apps

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/agencies"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Limits on applications.
const (
	MaxApplications = 1000 // for each agency
	maxName         = 100
	maxPurpose      = 1000
)

// Faults in keeping applications.
var (
	ErrNameTaken = fault.Define(fault.Conflict, "application.name_taken",
		"the agency already has an application named %q", "本部门已有名为 %q 的应用")
	ErrDisabled = fault.Define(fault.Forbidden, "application.disabled",
		"the application %q is disabled", "应用 %q 已停用")
)

var noun = fault.Text{EN: "application", ZH: "应用"}

// Who may do what. A security administrator can stop any application, but start none.
var (
	Keepers  = []access.Role{access.Cataloger, access.Approver}
	Stoppers = []access.Role{access.Cataloger, access.Approver, access.SecAdmin}
	Readers  = []access.Role{access.Cataloger, access.Approver, access.SecAdmin, access.Reviewer, access.Auditor}
)

// Profile is what an agency says of an application.
type Profile struct {
	Name    string `json:"name"`
	Purpose string `json:"purpose,omitempty" doc:"What the application does"`
}

// Application is a program of an agency that reads or pushes data.
type Application struct {
	ID     string `json:"id"`
	Agency string `json:"agency"`
	Profile
	Disabled  bool      `json:"disabled"`
	CreatedBy string    `json:"created_by"`
	CreatedAt time.Time `json:"created_at"`
}

// Service holds the use cases of applications, credentials and keys.
type Service struct {
	// Now is the clock by which credentials expire.
	Now func() time.Time

	platform *platform.Platform
	agencies *agencies.Service
	known    knownCallers
}

// New returns the service. Call it before the ledger client starts.
func New(p *platform.Platform, a *agencies.Service) *Service {
	s := &Service{Now: time.Now, platform: p, agencies: a}
	p.Index.Before(s.followMergers)
	p.Cluster.Listen(callersChanged, s.known.forget)
	return s
}

func (s *Service) followMergers(changes []index.Change) error {
	for _, change := range changes {
		if agency := change.GetAgency(); agency.GetMergedInto() != "" {
			const move = "UPDATE applications SET agency = $2 WHERE agency = $1"
			if err := s.change(context.Background(), move, agency.Id, agency.MergedInto); err != nil {
				return err
			}
		}
	}
	return nil
}

// change runs a statement that may end someone's access, which it does at once.
func (s *Service) change(ctx context.Context, statement string, args ...any) error {
	defer s.forgetCallers(ctx)
	_, err := s.platform.DB.ExecContext(ctx, statement, args...)
	return err
}

// Create registers an application of the caller's agency.
func (s *Service) Create(ctx context.Context, p access.Principal, in Profile) (Application, error) {
	if err := p.Require(Keepers...); err != nil {
		return Application{}, err
	}
	return s.save(ctx, Application{ID: "app-" + newID(), Agency: p.Agency, CreatedBy: p.Name, CreatedAt: s.now()}, in)
}

// Update replaces an application's name and purpose.
func (s *Service) Update(ctx context.Context, p access.Principal, id string, in Profile) (Application, error) {
	app, err := s.find(ctx, p, id, Keepers)
	if err != nil {
		return Application{}, err
	}
	return s.save(ctx, app, in)
}

func (s *Service) save(ctx context.Context, app Application, in Profile) (Application, error) {
	app.Profile = Profile{strings.Join(strings.Fields(in.Name), " "), strings.TrimSpace(in.Purpose)}
	if err := app.check(); err != nil {
		return Application{}, err
	}
	return app, store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) error {
		var others, alike int
		err := tx.QueryRowContext(ctx, "SELECT count(*), count(*) FILTER (WHERE $3 IN (name, id)) FROM applications WHERE agency = $1 AND id <> $2",
			app.Agency, app.ID, app.Name).Scan(&others, &alike)
		switch {
		case err != nil:
			return err
		case alike > 0:
			return ErrNameTaken.New(app.Name).At("name")
		case others >= MaxApplications:
			return fault.ErrTooMany.New(MaxApplications)
		}
		_, err = tx.ExecContext(ctx, "INSERT INTO applications ("+columns+") VALUES ($1, $2, $3, $4, FALSE, $5, $6) "+
			"ON CONFLICT (id) DO UPDATE SET name = $3, purpose = $4",
			app.ID, app.Agency, app.Name, app.Purpose, app.CreatedBy, app.CreatedAt.UnixMilli())
		return err
	})
}

func (p Profile) check() error {
	var problems fault.List
	if p.Name == "" {
		problems.Add(fault.ErrRequired.New().At("name"))
	}
	check := func(field, text string, limit int) {
		if utf8.RuneCountInString(text) > limit {
			problems.Add(fault.ErrTooLong.New(limit).At(field))
		} else if problem := rules.CheckText(text); problem != nil && problem.Code == rules.ErrCharacter.Code {
			problems.Add(problem.At(field))
		}
	}
	check("name", p.Name, maxName)
	check("purpose", p.Purpose, maxPurpose)
	return problems.Err()
}

// Disable stops every credential of an application at once.
func (s *Service) Disable(ctx context.Context, p access.Principal, id string) (Application, error) {
	return s.setDisabled(ctx, p, id, Stoppers, true)
}

// Enable undoes Disable.
func (s *Service) Enable(ctx context.Context, p access.Principal, id string) (Application, error) {
	return s.setDisabled(ctx, p, id, Keepers, false)
}

func (s *Service) setDisabled(ctx context.Context, p access.Principal, id string, roles []access.Role, disabled bool) (Application, error) {
	app, err := s.find(ctx, p, id, roles)
	if err != nil {
		return Application{}, err
	}
	app.Disabled = disabled
	return app, s.change(ctx, "UPDATE applications SET disabled = $2 WHERE id = $1", app.ID, disabled)
}

// Get returns an application. An agency's people see only its own, and may give the name for the id.
func (s *Service) Get(ctx context.Context, p access.Principal, id string) (Application, error) {
	return s.find(ctx, p, id, Readers)
}

func (s *Service) find(ctx context.Context, p access.Principal, idOrName string, roles []access.Role) (Application, error) {
	if err := p.Require(roles...); err != nil {
		return Application{}, err
	}
	return s.read(ctx, p.Agency, idOrName)
}

func (s *Service) read(ctx context.Context, agency, idOrName string) (Application, error) {
	app, err := scan(s.platform.DB.QueryRowContext(ctx, "SELECT "+columns+" FROM applications "+
		"WHERE id = $2 AND $1 IN ('', agency) OR agency = $1 AND name = $2 ORDER BY created_at LIMIT 1", agency, idOrName))
	if errors.Is(err, sql.ErrNoRows) {
		err = fault.ErrNotFound.New(noun, idOrName)
	}
	return app, err
}

// Active returns an agency's application unless it is disabled. It checks no role.
func (s *Service) Active(ctx context.Context, agency, idOrName string) (Application, error) {
	app, err := s.read(ctx, agency, idOrName)
	if err == nil && app.Disabled {
		err = ErrDisabled.New(app.Name)
	}
	return app, err
}

// Name returns an application's name, or its id if this node does not know it.
func (s *Service) Name(ctx context.Context, id string) string {
	app, _ := s.read(ctx, "", id) // the id will do
	return cmp.Or(app.Name, id)
}

// Filter narrows a list of applications or keys.
type Filter struct {
	Agency string `query:"agency" doc:"An agency's id. Its own people see no other"`
	page.Request
}

// List pages the applications that the caller may see.
func (s *Service) List(ctx context.Context, p access.Principal, f Filter) (page.Of[Application], error) {
	if err := p.Require(Readers...); err != nil {
		return page.Of[Application]{}, err
	}
	return store.Page(ctx, s.platform.DB, f.Request, scan,
		"SELECT "+columns+" FROM applications WHERE $1 IN ('', agency) AND $2 IN ('', agency) ORDER BY agency, name, id", p.Agency, f.Agency)
}

const columns = "id, agency, name, purpose, disabled, created_by, created_at"

func scan(row store.Row) (a Application, err error) {
	var created int64
	err = row.Scan(&a.ID, &a.Agency, &a.Name, &a.Purpose, &a.Disabled, &a.CreatedBy, &created)
	a.CreatedAt = store.Instant(created)
	return a, err
}

func (s *Service) now() time.Time { return store.Instant(s.Now().UnixMilli()) }

func newID() string { return strings.ToLower(rand.Text()[:12]) }
