package harness

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/client"
)

// Fields is a JSON body.
type Fields = map[string]any

// User is one account of a node. A route is a method and a path after /api/v1, as in "GET /me", and
// a body is anything that encodes as JSON, a client.File to upload, or nil.
type User struct {
	Username, Password, Token string
	Role                      access.Role
	Agency                    string // id
	Phone                     *Phone // at level 3

	agencyName string
	node       *Node
	t          testing.TB // if not the node's
}

// In returns the user for a subtest, so that its failures are that subtest's.
func (u *User) In(t testing.TB) *User {
	other := *u
	other.t = t
	return &other
}

func (u *User) test() testing.TB {
	if u.t != nil {
		return u.t
	}
	return u.node.t
}

// API returns a client with the user's token, for typed answers and idempotency keys.
func (u *User) API() *client.Client { return u.node.api.As(u.Token) }

// Try makes a call that may fail. It is safe in any goroutine.
func (u *User) Try(route string, body any) (JSON, error) {
	ctx, cancel := context.WithTimeout(u.test().Context(), Patience)
	defer cancel()
	method, path, _ := strings.Cut(route, " ")
	var answer JSON
	err := u.API().Call(ctx, method, path, body, &answer.Value)
	return answer, err
}

// Call makes a call that must succeed.
func (u *User) Call(route string, body any) JSON {
	u.test().Helper()
	answer, err := u.Try(route, body)
	if err != nil {
		u.test().Fatalf("%s as %s: %v", route, u.Username, err)
	}
	return answer
}

// Get reads a path.
func (u *User) Get(path string) JSON {
	u.test().Helper()
	return u.Call("GET "+path, nil)
}

// Refused makes a call that must fail with a code, either its own or one of its details'.
func (u *User) Refused(code, route string, body any) *client.Error {
	u.test().Helper()
	method, path, _ := strings.Cut(route, " ")
	err := u.API().Call(u.test().Context(), method, path, body, nil)
	refusal, ok := errors.AsType[*client.Error](err)
	if !ok || !client.HasCode(err, code) {
		u.test().Fatalf("%s as %s: got %v, want %s", route, u.Username, err, code)
	}
	return refusal
}

// Download fetches a file whole.
func (u *User) Download(route string, body any) []byte {
	u.test().Helper()
	method, path, _ := strings.Cut(route, " ")
	var file bytes.Buffer
	if _, err := u.API().Download(u.test().Context(), method, path, body, &file); err != nil {
		u.test().Fatalf("%s as %s: %v", route, u.Username, err)
	}
	return file.Bytes()
}

// Run runs a client command with the given standard input, whatever its exit status.
func (u *User) Run(stdin string, args ...string) Result {
	u.test().Helper()
	return run(u.test(), []string{"CATALOGCHAIN_URL=" + u.node.URL, "CATALOGCHAIN_TOKEN=" + u.Token, "CATALOGCHAIN_CA=" + u.node.CA}, stdin, args)
}

// CLI runs a client command that must succeed, and returns its standard output.
func (u *User) CLI(args ...string) string {
	u.test().Helper()
	result := u.Run("", args...)
	if result.Status != 0 {
		u.test().Fatalf("catalogchain %s as %s: exit status %d\n%s", strings.Join(args, " "), u.Username, result.Status, result)
	}
	return result.Stdout
}

// CLIJSON is CLI with --json, decoded.
func (u *User) CLIJSON(args ...string) JSON {
	u.test().Helper()
	return Parse(u.test(), u.CLI(append(args, "--json")...))
}
