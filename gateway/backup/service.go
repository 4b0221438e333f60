package backup

import (
	"context"
	"database/sql"
	"errors"
	"strconv"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// ErrNoPlan refuses a backup on a server that was not told where to write one.
var ErrNoPlan = fault.Define(fault.Conflict, "backup.no_plan",
	"this server makes no backups; its operator must set backup-dir and backup-key", "本服务器未配置备份；请运维人员设置 backup-dir 和 backup-key")

var noun = fault.Text{EN: "backup", ZH: "备份"}

// Watchers are the roles that see the backups. No role can fetch one or choose its key, since an
// archive holds all the node's data.
var Watchers = []access.Role{access.SysAdmin, access.SecAdmin, access.Auditor}

// Plan is the operator's, from the server's settings.
type Plan struct {
	Dir         string   `json:"dir" doc:"Empty if the server makes no backups"`
	Keys        []string `json:"keys" doc:"The public keys that archives are encrypted to"`
	Hour        int      `json:"hour" doc:"When the day's backup starts, by China Standard Time"`
	KeepDays    int      `json:"keep_days" doc:"0 is for ever"`
	WithoutLake bool     `json:"without_lake"`
}

// Config is what the server's own backups need.
type Config struct {
	Plan
	// Ledger and Program are as in Source.
	Ledger  func(context.Context) (Ledger, error)
	Program string
}

// Service makes the server's backups, and lists those of commands too.
type Service struct {
	// Config is set before Run.
	Config Config

	platform *platform.Platform
	alerts   *alerts.Service
	begun    chan Backup
}

// New returns the service, which Run sets to work.
func New(p *platform.Platform, a *alerts.Service) *Service {
	return &Service{platform: p, alerts: a, begun: make(chan Backup, 1)}
}

// Status is the plan, and how old the node would be if it were restored now.
type Status struct {
	Plan Plan    `json:"plan"`
	Last *Backup `json:"last,omitempty" doc:"The latest that is done"`
}

// Status returns it.
func (s *Service) Status(ctx context.Context, who access.Principal) (Status, error) {
	if err := who.Require(Watchers...); err != nil {
		return Status{}, err
	}
	last, err := s.latest(ctx, "WHERE state = 'done'")
	return Status{s.Config.Plan, last}, err
}

func (s *Service) latest(ctx context.Context, where string) (*Backup, error) {
	b, err := scan(s.platform.DB.QueryRowContext(ctx, selectBackups+where+" ORDER BY id DESC LIMIT 1"))
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return &b, err
}

// List gives the backups, the latest first.
func (s *Service) List(ctx context.Context, who access.Principal, r page.Request) (page.Of[Backup], error) {
	if err := who.Require(Watchers...); err != nil {
		return page.Of[Backup]{}, err
	}
	return store.Page(ctx, s.platform.DB, r, scan, selectBackups+"ORDER BY id DESC")
}

// Get returns one.
func (s *Service) Get(ctx context.Context, who access.Principal, id string) (Backup, error) {
	if err := who.Require(Watchers...); err != nil {
		return Backup{}, err
	}
	number, _ := strconv.ParseInt(id, 10, 64) // none has the number 0
	b, err := load(ctx, s.platform.DB, number)
	if errors.Is(err, sql.ErrNoRows) {
		return Backup{}, fault.ErrNotFound.New(noun, id)
	}
	return b, err
}

// Start writes a backup in the background, where and as the plan says.
func (s *Service) Start(ctx context.Context, who access.Principal) (Backup, error) {
	if err := who.Require(access.SysAdmin); err != nil {
		return Backup{}, err
	}
	b, err := s.start(ctx, Backup{Origin: ByRequest, StartedBy: who.Name, StartedAt: time.Now()})
	if err == nil {
		select {
		case s.begun <- b:
		default: // an earlier one is stuck, as on a disk that does not answer, and this one will count as cut off
		}
	}
	return b, err
}

func (s *Service) start(ctx context.Context, b Backup) (Backup, error) {
	if s.Config.Dir == "" {
		return Backup{}, ErrNoPlan.New()
	}
	b.File = s.fileAt(b.StartedAt)
	err := store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) (err error) {
		b.ID, err = begin(ctx, tx, b)
		return err
	})
	if err != nil {
		return Backup{}, err
	}
	return load(context.WithoutCancel(ctx), s.platform.DB, b.ID)
}
