package sample

import (
	"context"
	"crypto/rand"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/agencies"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Account is a sample account with its secrets, which are random.
type Account struct {
	Username    string      `json:"name"`
	DisplayName string      `json:"display_name"`
	Role        access.Role `json:"role"`
	Agency      string      `json:"agency"`
	AgencyID    string      `json:"agency_id"`
	Password    string      `json:"password"`
	Token       string      `json:"token"`
}

type agency struct {
	Key   string `json:"key"`
	Name  string `json:"name"`
	Short string `json:"short"`
}

type staff struct{ cataloger, approver access.Principal }

func (l *loader) people(ctx context.Context) (err error) {
	if l.admin, err = l.account(ctx, accounts.Profile{Username: "admin", Name: "系统管理员", Role: access.SysAdmin}); err != nil {
		return err
	}
	for _, a := range l.Agencies {
		made, err := l.Services.Agencies.Create(ledger.Part(ctx, a.Key), l.admin, agencies.Profile{Name: a.Name})
		if err != nil {
			return err
		}
		var s staff
		if s.cataloger, err = l.account(ctx, accounts.Profile{Username: a.Key + ".clerk", Name: a.Short + "经办人", Role: access.Cataloger, Agency: made.ID}); err != nil {
			return err
		}
		if s.approver, err = l.account(ctx, accounts.Profile{Username: a.Key + ".head", Name: a.Short + "负责人", Role: access.Approver, Agency: made.ID}); err != nil {
			return err
		}
		l.staff[a.Key] = s
	}
	if l.reviewer, err = l.account(ctx, accounts.Profile{Username: "reviewer", Name: "数据局审核员", Role: access.Reviewer}); err != nil {
		return err
	}
	// A reviewer cannot publish what they imported, so a node needs a second.
	if _, err = l.account(ctx, accounts.Profile{Username: "reviewer2", Name: "数据局复核员", Role: access.Reviewer}); err != nil {
		return err
	}
	if l.auditor, err = l.account(ctx, accounts.Profile{Username: "auditor", Name: "审计员", Role: access.Auditor}); err != nil {
		return err
	}
	l.guardian, err = l.account(ctx, accounts.Profile{Username: "security", Name: "安全管理员", Role: access.SecAdmin})
	// The administrator, who sees little of the city, is listed last.
	l.accounts = append(l.accounts[1:], l.accounts[0])
	return err
}

// account invites an account and accepts its link.
func (l *loader) account(ctx context.Context, p accounts.Profile) (access.Principal, error) {
	link, err := l.invite(ctx, p)
	if err != nil {
		return access.Principal{}, err
	}
	password := strings.ToLower(rand.Text()[:16])
	made, err := l.Accounts.Accept(ctx, accounts.Acceptance{Secret: link.Secret, Password: password, Username: p.Username, Name: p.Name})
	if err != nil {
		return access.Principal{}, err
	}
	policy, err := l.Accounts.Rules()
	if err != nil {
		return access.Principal{}, err
	}
	token, err := l.Accounts.CreateToken(ctx, made.Principal(), accounts.TokenRequest{Label: "demo", Days: policy.TokenDays})
	l.accounts = append(l.accounts, Account{p.Username, p.Name, p.Role, l.Services.Agencies.Name(p.Agency), p.Agency, password, token.Secret})
	return made.Principal(), err
}

// invite makes the account, or resets it if an earlier load made it.
func (l *loader) invite(ctx context.Context, p accounts.Profile) (accounts.Invitation, error) {
	if p.Role == access.SysAdmin || p.Role == access.SecAdmin {
		if link, err := l.Accounts.Recover(ctx, p.Username); !fault.ErrNotFound.Is(err) {
			return link, err
		}
		return l.Accounts.Appoint(ctx, p.Role)
	}
	if link, err := l.Accounts.Reset(ctx, l.admin, p.Username); !fault.ErrNotFound.Is(err) {
		return link, err
	}
	return l.Accounts.Create(ctx, l.admin, p)
}
