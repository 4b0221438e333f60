package harness

import (
	"crypto/rand"
	"path"
	"regexp"
	"slices"
	"time"

	"github.com/pquerna/otp/hotp"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
)

// Level3, among a server's flags, leaves sign-in as `serve` has it by default. Other servers take
// passwords alone, since an authenticator gives one code in 30 seconds and tests sign in faster.
const Level3 = "(level 3)"

var (
	setupLink    = regexp.MustCompile(`first administrator.*\s+(https?://\S+/link/\S+)`)
	securityLink = regexp.MustCompile(`security administrator.*\s+(https?://\S+/link/\S+)`)
)

func (n *Node) signInFlags(verb string, flags []string) []string {
	if n.level3 = slices.Contains(flags, Level3); n.level3 || verb != "serve" {
		return slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return flag == Level3 })
	}
	return slices.Concat([]string{"--sign-in", "basic"}, flags)
}

// SetupLink returns the latest link that the server printed for its first administrator.
func (n *Node) SetupLink() string { return n.printed(setupLink) }

// SecurityLink is SetupLink for the first security administrator, at level 3.
func (n *Node) SecurityLink() string { return n.printed(securityLink) }

func (n *Node) printed(link *regexp.Regexp) string {
	n.t.Helper()
	links := link.FindAllStringSubmatch(n.Log(), -1)
	if len(links) == 0 {
		n.t.Fatal("the server printed no link")
	}
	return links[len(links)-1][1]
}

// SetUp makes the first administrators through the links that the server printed.
func (n *Node) SetUp() *Node {
	n.t.Helper()
	if n.Admin = n.accept(path.Base(n.SetupLink()), "admin"); n.level3 {
		n.accept(path.Base(n.SecurityLink()), "security")
	}
	return n
}

// accept uses a link and, if the account then waits, has it approved.
func (n *Node) accept(secret, username string) *User {
	n.t.Helper()
	u := &User{Username: username, Password: rand.Text(), node: n}
	answer := Fields{"secret": secret, "password": u.Password, "username": username, "name": username, "sign_in": true}
	if n.level3 {
		u.Phone = &Phone{Key: accounts.NewKey()}
		answer["key"], answer["key_code"] = u.Phone.Key, u.Phone.Code()
	}
	account := u.Call("POST /links/accept", answer)
	u.Role, u.Agency, u.Token = access.Role(account.Text("role")), account.Text("agency"), account.Text("token")
	if account.Text("state") == string(accounts.Pending) {
		n.As(access.SecAdmin, "").Call("POST /accounts/approvals", Fields{"accounts": []Fields{{"account": username, "check": account.Text("check")}}})
		u.Token = u.Call("POST /login", Fields{"username": username, "password": u.Password, "code": account.Text("recovery_codes.9")}).Text("token")
	}
	n.users = append(n.users, u)
	return u
}

// Phone is an authenticator.
type Phone struct {
	Key  string
	last int64
}

// Code returns a code that was not given before. A server takes the next period's too, so only a
// third code within 30 seconds has to be waited for.
func (p *Phone) Code() string {
	const period = 30
	p.last = max(p.last+1, time.Now().Unix()/period)
	time.Sleep(time.Until(time.Unix((p.last-1)*period, 0)))
	code, _ := hotp.GenerateCode(p.Key, uint64(p.last)) // a bad key gives none, which the server refuses
	return code
}
