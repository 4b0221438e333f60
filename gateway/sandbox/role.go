package sandbox

import (
	"context"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strconv"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/source"
)

// A role's name is made of its grant's id, which the chaincode keeps to digits and a dash, so it needs no quoting.
const rolePrefix = "sandbox_"

const (
	// lease is the longest that a role stays valid without the node's word, so that it closes by
	// itself if the node is down or cannot reach the server.
	lease      = 15 * time.Minute
	renewAfter = 5 * time.Minute
)

// role is one as its server has it.
type role struct {
	login bool
	until time.Time
}

func rolesOn(ctx context.Context, session *source.Session) (map[string]*role, error) {
	rows, err := session.Rows(ctx, `SELECT rolname, rolcanlogin, CASE WHEN isfinite(rolvaliduntil) THEN `+milliseconds("rolvaliduntil")+` END
		FROM pg_roles WHERE starts_with(rolname, '`+rolePrefix+`') OR starts_with(rolname, '`+marker("")+`')`)
	roles := make(map[string]*role, len(rows))
	for _, row := range rows {
		roles[row[0]] = &role{row[1] == "t", instant(number(row[2]))}
	}
	return roles, err
}

func milliseconds(column string) string { return "(extract(epoch FROM " + column + ") * 1000)::bigint" }

// number reads one that the server has written. A null is 0.
func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

func timestamp(t time.Time) string { return "'" + t.UTC().Format(time.RFC3339Nano) + "'" }

// leaseOf is until when a role may be valid from now on.
func leaseOf(permit *sharing.Permit) time.Time {
	return instant(min(permit.Ends().UnixMilli(), time.Now().Add(lease).UnixMilli()))
}

func admitting(until time.Time) string { return "LOGIN VALID UNTIL " + timestamp(until) }

// alter changes a role. Two that changed one at the same time would fail, so they take turns. A
// session that is changing its own password holds the role's row, and is not waited for long.
func alter(name, options string) string {
	return fmt.Sprintf("SET LOCAL lock_timeout = '2s'; SELECT pg_advisory_xact_lock(hashtext('%[1]s')); ALTER ROLE %[1]s %s", name, options)
}

// cutOff ends a role's sessions.
func cutOff(name string) string {
	return "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = '" + name + "'"
}

// withPassword sets one by its SCRAM verifier (RFC 5802), so that the server's log never has the password.
func withPassword(password string) (string, error) {
	const iterations = 4096 // PostgreSQL's own; the passwords are random
	salt, text := []byte(rand.Text()), base64.StdEncoding.EncodeToString
	salted, err := pbkdf2.Key(sha256.New, password, salt, iterations, sha256.Size)
	key := func(name string) []byte {
		mac := hmac.New(sha256.New, salted)
		mac.Write([]byte(name))
		return mac.Sum(nil)
	}
	stored := sha256.Sum256(key("Client Key"))
	return fmt.Sprintf(" PASSWORD 'SCRAM-SHA-256$%d:%s$%s:%s'", iterations, text(salt), text(stored[:]), text(key("Server Key"))), err
}

// Login is what it takes to enter a sandbox.
type Login struct {
	Host      string    `json:"host"`
	Port      int       `json:"port"`
	Database  string    `json:"database"`
	User      string    `json:"user"`
	Password  string    `json:"password" doc:"Shown only now"`
	ExpiresAt time.Time `json:"expires_at"`
}

// NewPassword gives the caller the sandbox's password. The one before stops working, and its sessions end.
func (s *Service) NewPassword(ctx context.Context, p access.Principal, grant string) (Login, error) {
	permit, b, err := s.enter(ctx, p, grant, 0)
	if err != nil {
		return Login{}, err
	}
	server, err := s.server(ctx, b.environment)
	if err != nil {
		return Login{}, err
	}
	login := Login{server.Host, server.Port, b.name, b.name, rand.Text(), permit.Ends()}
	password, err := withPassword(login.Password)
	if err != nil {
		return Login{}, err
	}
	session, err := s.connect(ctx, b.environment, "", "")
	if err != nil {
		return Login{}, err
	}
	defer session.Disconnect()
	// The guard admits a role once it has a holder, so the old password goes first.
	if err := session.Exec(ctx, cutOff(b.name), alter(b.name, password), cutOff(b.name)); err != nil {
		return Login{}, err
	}
	if _, err := s.platform.DB.ExecContext(ctx, "UPDATE sandboxes SET account = $2, role = $3, agency = $4 WHERE grant_id = $1",
		grant, p.Account, p.Role, p.Agency); err != nil {
		return Login{}, err
	}
	if err := session.Exec(ctx, alter(b.name, admitting(leaseOf(permit)))); err != nil {
		return Login{}, err
	}
	return login, s.postWarden(ctx, b.environment)
}

// enter is admit for what needs a sandbox that is open.
func (s *Service) enter(ctx context.Context, p access.Principal, grant string, calls uint64) (*sharing.Permit, box, error) {
	permit, err := s.admit(ctx, p, grant, calls)
	if err != nil {
		return nil, box{}, err
	}
	b, err := s.box(ctx, grant)
	if err != nil {
		return nil, box{}, err
	}
	return permit, b, s.checkReady(b, permit)
}
