// Package interfaces keeps the HTTPS interfaces that agencies register for their entries (DB31/T 1240,
// 6.4.2), calls them, and collects their rows page by page.
package interfaces

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// ErrSecretAgain keeps an edit from sending a stored secret to another server.
var ErrSecretAgain = fault.Define(fault.Invalid, "interface.secret_again",
	"give the secret again: the stored one serves only the address and authority that it was given for", "请重新填写密钥：已保存的密钥只用于原来的地址和证书颁发机构")

// ErrHandedOver keeps one agency's fixed values, which may be secrets, from serving the next.
var ErrHandedOver = fault.Define(fault.Conflict, "interface.handed_over",
	"the entry has been handed over, and the earlier agency's fixed parameters stay with it; register the interface again",
	"目录已移交，原部门设定的固定参数不随之移交，请重新登记服务接口")

var noun = fault.Text{EN: "a registered interface of the entry", ZH: "该目录登记的服务接口"}

// Interface is an entry's registered interface. An entry has at most one.
type Interface struct {
	Entry     string `json:"entry"`
	EntryName string `json:"entry_name"`
	Agency    string `json:"agency"`
	Settings
	HasSecret bool      `json:"has_secret"`
	SavedAt   time.Time `json:"saved_at"`
	// HandedOver says that another agency fixed some parameters. Those are left out, and it is not called.
	HandedOver bool `json:"handed_over,omitempty" doc:"The entry's earlier agency had fixed parameters; register it again, with your own"`

	sealed []byte
}

// stored is what is kept of an interface, beside its secret.
type stored struct {
	Settings
	Agency string `json:"agency"` // that registered it
}

// Registration registers an interface, or changes it.
type Registration struct {
	Settings
	Secret   string `json:"secret,omitempty" writeOnly:"true" maxLength:"4096" doc:"Sent as the Authorization header, or in secret_parameter. Without one, a stored one is kept"`
	NoSecret bool   `json:"no_secret,omitempty" doc:"Forget the stored secret"`
}

// Service holds the use cases of registered interfaces.
type Service struct {
	*platform.Platform
	tasks   *collection.Service
	sources *source.Service
	clients sync.Map // an entry's code to its *client
}

// New returns the service, and makes interfaces a kind of source for tasks.
func New(p *platform.Platform, tasks *collection.Service, sources *source.Service) *Service {
	s := &Service{Platform: p, tasks: tasks, sources: sources}
	tasks.Register(rules.SourceInterface, puller{s})
	return s
}

var readers = []access.Role{access.Cataloger, access.Approver, access.Reviewer, access.Auditor}

// entry returns an entry that the caller has one of the roles for, with its published items.
func (s *Service) entry(who access.Principal, code string, roles ...access.Role) (*ledgerpb.Entry, []*ledgerpb.Item, error) {
	if err := who.Require(roles...); err != nil {
		return nil, nil, err
	}
	item, err := s.Find(ledgerpb.EntryKey, rules.EntryNoun, catalog.ParseCode(code))
	x, entry := s.Index.Reader(), item.GetEntry()
	switch {
	case err != nil:
		return nil, nil, fault.From(err).At("entry")
	case who.Role.InAgency() && entry.Agency != who.Agency:
		return nil, nil, rules.ErrOtherAgency.New().At("entry")
	}
	return entry, x.Content(entry.Code, entry.Live).GetItems(), x.Err
}

// Register stores an entry's interface, once its first page has been fetched and read. One that
// needs a caller's parameters is not tried; see Try.
func (s *Service) Register(ctx context.Context, who access.Principal, code string, in Registration) (Interface, error) {
	entry, items, err := s.entry(who, code, access.Cataloger)
	if err != nil {
		return Interface{}, err
	} else if err := rules.CheckLive(entry); err != nil {
		return Interface{}, fault.From(err).At("entry")
	}
	i := Interface{Entry: entry.Code, Agency: entry.Agency, Settings: in.withDefaults()}
	if err := i.check(items, in.Secret); err != nil {
		return Interface{}, err
	}
	switch earlier, err := s.Of(ctx, entry.Code); {
	case err != nil && !fault.ErrNotFound.Is(err):
		return Interface{}, err
	case in.Secret != "":
		i.sealed = s.Keys.Seal(i.purpose(), []byte(in.Secret))
	case !in.NoSecret:
		i.sealed = earlier.sealed
	}
	secret, err := s.secretOf(i)
	if err != nil {
		return Interface{}, err
	}
	if i.needed() == "" {
		if _, err := s.Call(ctx, i, items, nil); err != nil {
			return Interface{}, err
		}
	}
	if secret != "" { // the call may have outlasted a key
		i.sealed = s.Keys.Seal(i.purpose(), []byte(secret))
	}
	settings, err := json.Marshal(stored{i.Settings, i.Agency})
	if err != nil {
		return Interface{}, err
	}
	_, err = s.DB.ExecContext(ctx, `INSERT INTO interfaces (entry, settings, secret, saved_at) VALUES ($1, $2, $3, $4)
		ON CONFLICT (entry) DO UPDATE SET settings = $2, secret = $3, saved_at = $4`, i.Entry, s.Keys.Seal("interface "+i.Entry, settings), i.sealed, time.Now().UnixMilli())
	if err != nil {
		return Interface{}, err
	}
	return s.Of(ctx, entry.Code)
}

// purpose ties a secret to its server and its agency, so that neither an edit nor a hand-over passes it on.
func (i Interface) purpose() string {
	return fmt.Sprintf("interface secret %q", []string{i.Entry, i.Agency, i.URL, i.CA})
}

func (s *Service) secretOf(i Interface) (string, error) {
	if len(i.sealed) == 0 {
		return "", nil
	}
	secret, err := s.Keys.Unseal(i.purpose(), i.sealed)
	if err != nil {
		return "", ErrSecretAgain.New().At("secret")
	}
	return string(secret), nil
}

const selectInterfaces = "SELECT entry, settings, secret, saved_at FROM interfaces "

func (s *Service) scan(row store.Row) (i Interface, err error) {
	var settings []byte
	var saved int64
	if err := row.Scan(&i.Entry, &settings, &i.sealed, &saved); err != nil {
		return i, err
	}
	item, err := s.Index.Get(ledgerpb.EntryKey(i.Entry))
	if err == nil {
		settings, err = s.Keys.Unseal("interface "+i.Entry, settings)
	}
	if err != nil {
		return i, err
	}
	i.EntryName, i.Agency = item.GetEntry().GetLive().GetName(), item.GetEntry().GetAgency()
	i.HasSecret, i.SavedAt = len(i.sealed) > 0, time.UnixMilli(saved).UTC()
	var kept stored
	if err = json.Unmarshal(settings, &kept); err == nil && kept.Agency == "" { // the first release did not store it
		kept.Agency, err = s.agencyAt(i.Entry, i.SavedAt)
	}
	if i.Settings = kept.Settings; kept.Agency != i.Agency {
		i.Parameters = slices.DeleteFunc(i.Parameters, func(p Parameter) bool { return p.Value != "" })
		i.HandedOver = len(i.Parameters) < len(kept.Parameters)
	}
	return i, err
}

func (s *Service) agencyAt(code string, at time.Time) (agency string, err error) {
	revisions, err := s.Index.History(ledgerpb.EntryKey(code))
	for _, revision := range revisions {
		if agency == "" || !revision.Time().After(at) {
			agency = revision.GetEntry().GetAgency()
		}
	}
	return agency, err
}

// Of returns an entry's interface. It checks no role, and is for other use cases.
func (s *Service) Of(ctx context.Context, entry string) (Interface, error) {
	i, err := s.scan(s.DB.QueryRowContext(ctx, selectInterfaces+"WHERE entry = $1", entry))
	if errors.Is(err, sql.ErrNoRows) {
		return Interface{}, fault.ErrNotFound.New(noun, entry)
	}
	return i, err
}

// Get returns an entry's interface.
func (s *Service) Get(ctx context.Context, who access.Principal, code string) (Interface, error) {
	entry, _, err := s.entry(who, code, readers...)
	if err != nil {
		return Interface{}, err
	}
	i, err := s.Of(ctx, entry.Code)
	return i.shownTo(who), err
}

// shownTo leaves out the values that the agency has fixed, which may be anything, for all but its own staff.
func (i Interface) shownTo(who access.Principal) Interface {
	for n := range i.Parameters {
		if p := &i.Parameters[n]; p.Value != "" && !who.Role.InAgency() {
			p.Value = "…"
		}
	}
	return i
}

// List returns the interfaces that the caller may see, without their documents.
func (s *Service) List(ctx context.Context, who access.Principal, r page.Request) (page.Of[Interface], error) {
	if err := who.Require(readers...); err != nil {
		return page.Of[Interface]{}, err
	}
	entries, err := store.All(ctx, s.DB, store.Value[string], "SELECT entry FROM interfaces ORDER BY entry")
	x, visible := s.Index.Reader(), page.Gather[string](r)
	for _, code := range entries {
		if !who.Role.InAgency() || x.Record(ledgerpb.EntryKey(code)).GetEntry().GetAgency() == who.Agency {
			visible.Add(code)
		}
	}
	if err := errors.Join(err, x.Err); err != nil {
		return page.Of[Interface]{}, err
	}
	return page.Map(visible.Of, func(code string) (Interface, error) {
		i, err := s.Of(ctx, code)
		i.Document = ""
		return i.shownTo(who), err
	})
}

// Delete forgets an entry's interface and its secret. A task on it fails until there is one again.
func (s *Service) Delete(ctx context.Context, who access.Principal, code string) error {
	if err := who.Require(access.Cataloger); err != nil {
		return err
	}
	i, err := s.Get(ctx, who, code)
	if err == nil {
		_, err = s.DB.ExecContext(ctx, "DELETE FROM interfaces WHERE entry = $1", i.Entry)
	}
	return err
}
