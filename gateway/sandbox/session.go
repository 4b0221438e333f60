package sandbox

import (
	"context"
	"encoding/json"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// ErrPlain ends a session in which data would cross the network in clear.
var ErrPlain = fault.Define(fault.Forbidden, "sandbox.not_encrypted", "the session does not use TLS", "该会话未使用 TLS 加密")

// Session is one connection to a sandbox that the guard has seen.
type Session struct {
	StartedAt  time.Time `json:"started_at"`
	EndedAt    time.Time `json:"ended_at,omitzero" doc:"When it was found to have ended"`
	Process    int64     `json:"process" doc:"The server's, as in its log"`
	Address    string    `json:"address,omitempty"`
	Account    string    `json:"account" doc:"Who held the password"`
	HolderName string    `json:"holder_name,omitempty"`
	// Problem is why the node ended it.
	Problem *fault.Error `json:"-"`
}

// visit is a session with what only the guard needs.
type visit struct {
	Session
	grant     string
	holder    access.Principal
	encrypted bool
}

// visitsOn gives a server's sessions by role.
func visitsOn(ctx context.Context, session *source.Session) (map[string][]visit, error) {
	rows, err := session.Rows(ctx, `SELECT usename, pid, `+milliseconds("backend_start")+`, host(client_addr), ssl
		FROM pg_stat_activity JOIN pg_stat_ssl USING (pid) WHERE backend_type = 'client backend' AND starts_with(usename, '`+rolePrefix+`')`)
	visits := map[string][]visit{}
	for _, row := range rows {
		visits[row[0]] = append(visits[row[0]], visit{
			Session: Session{Process: number(row[1]), StartedAt: instant(number(row[2])), Address: row[3]}, encrypted: row[4] == "t",
		})
	}
	return visits, err
}

func (v visit) check(permit *sharing.Permit) error {
	address, _ := netip.ParseAddr(v.Address) // a local socket has none
	if address.IsValid() && !v.encrypted {
		return ErrPlain.New()
	}
	return permit.CheckAddress(address)
}

// end spares another session that has since got the same process number.
func (v visit) end() string {
	return fmt.Sprintf("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid = %d AND %s = %d", v.Process, milliseconds("backend_start"), v.StartedAt.UnixMilli())
}

func (v visit) is(other visit) bool {
	return v.Process == other.Process && v.StartedAt.Equal(other.StartedAt)
}

const selectVisits = "SELECT grant_id, started_at, process, address, account, ended_at, problem FROM sandbox_sessions "

func scanVisit(row store.Row) (v visit, err error) {
	var started, ended int64
	var problem []byte
	if err := row.Scan(&v.grant, &started, &v.Process, &v.Address, &v.Account, &ended, &problem); err != nil {
		return visit{}, err
	}
	if v.StartedAt = instant(started); ended != 0 {
		v.EndedAt = instant(ended)
	}
	return v, json.Unmarshal(problem, &v.Problem)
}

// logVisits stores the sessions that have begun or ended, given all that an environment had just now.
func (s *Service) logVisits(ctx context.Context, environment string, seen []visit) error {
	logged, err := store.All(ctx, s.platform.DB, scanVisit, selectVisits+"WHERE ended_at = 0 AND environment = $1", environment)
	save := func(v visit, over bool) {
		var ended int64
		if over {
			ended = time.Now().UnixMilli()
		}
		if err == nil {
			_, err = s.platform.DB.ExecContext(ctx, `INSERT INTO sandbox_sessions (grant_id, started_at, process, environment, address, account, ended_at, problem)
				VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (grant_id, started_at, process) DO UPDATE SET ended_at = $7, problem = $8`,
				v.grant, v.StartedAt.UnixMilli(), v.Process, environment, v.Address, v.Account, ended, store.JSON(v.Problem))
		}
	}
	for _, v := range seen {
		if err == nil && (v.Problem != nil || !slices.ContainsFunc(logged, v.is)) {
			err = s.noteVisit(ctx, v)
			save(v, v.Problem != nil)
		}
	}
	for _, v := range logged {
		if !slices.ContainsFunc(seen, v.is) {
			save(v, true)
		}
	}
	return err
}

// noteVisit gives a session its line in the anchored log, and another if the node ends it.
func (s *Service) noteVisit(ctx context.Context, v visit) error {
	names, err := s.accounts.Names(ctx, v.Account)
	if err != nil {
		return err
	}
	var refusal string
	if v.holder.Name = names[v.Account]; v.Problem != nil {
		refusal = v.Problem.Code
	}
	return s.activity.NoteAccess(ctx, v.holder, "sandbox session", fmt.Sprint(v.grant, " process ", v.Process), v.Address, refusal)
}

// Sessions pages the sessions in a grant's sandbox, newest first, also after it has been deleted.
func (s *Service) Sessions(ctx context.Context, p access.Principal, grant string, r page.Request) (page.Of[Session], error) {
	if _, _, err := s.find(p, grant); err != nil {
		return page.Of[Session]{}, err
	}
	visits, err := store.Page(ctx, s.platform.DB, r, scanVisit, selectVisits+"WHERE grant_id = $1 ORDER BY started_at DESC, process", grant)
	if err != nil {
		return page.Of[Session]{}, err
	}
	return page.Map(visits, func(v visit) (Session, error) {
		names, err := s.accounts.Names(ctx, v.Account)
		v.HolderName = names[v.Account]
		return v.Session, err
	})
}
