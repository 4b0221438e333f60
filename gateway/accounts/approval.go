package accounts

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/fault"
)

var (
	errPending = fault.Define(fault.Forbidden, "account.pending",
		"the account waits for a security administrator's approval; tell them your check code, %s", "账号正在等待安全管理员审批，请向其告知您的核对码 %s")
	errCheck = fault.Define(fault.Conflict, "account.check",
		"%q is not waiting under this check code; it may have changed since", "账号 %q 并非以此核对码等待审批，可能已被再次变更")
)

// hold stops an account until a security administrator approves it. It follows everything by which
// a system administrator could get another's rights: a link that was used, a new role or agency,
// an account enabled again. Each time the code is new, so an approval is of what was checked.
func (s *Service) hold(ctx context.Context, tx *sql.Tx, account string) error {
	if policy, err := s.Rules(); err != nil || !policy.Level3 {
		return err
	}
	_, err := tx.ExecContext(ctx, "UPDATE accounts SET pending = $2 WHERE id = $1 AND password <> ''", account, rand.Text()[:6])
	return err
}

// Approval names an account that waits, with the code that its holder was shown.
type Approval struct {
	Account string `json:"account" required:"true" doc:"An id or a username"`
	Check   string `json:"check" required:"true"`
}

// Approvals are given together or not at all.
type Approvals struct {
	Accounts []Approval `json:"accounts"`
}

// Approve lets waiting accounts act.
func (s *Service) Approve(ctx context.Context, p access.Principal, in Approvals) error {
	switch err := p.Require(access.SecAdmin); {
	case err != nil:
		return err
	case len(in.Accounts) == 0:
		return fault.ErrRequired.New().At("accounts")
	case len(in.Accounts) > page.MaxLimit:
		return fault.ErrTooMany.New(page.MaxLimit).At("accounts")
	}
	return s.write(ctx, func(tx *sql.Tx) error {
		for i, approval := range in.Accounts {
			a, err := s.find(ctx, tx, approval.Account)
			switch {
			case err != nil:
				return err
			case a.ID == p.Account:
				return errOwnRole.New()
			case a.State != Pending || a.Check != foldBase32(approval.Check):
				return errCheck.New(a.Username).At(fmt.Sprintf("accounts[%d].check", i))
			}
			if _, err := tx.ExecContext(ctx, "UPDATE accounts SET pending = '' WHERE id = $1", a.ID); err != nil {
				return err
			}
			if err := s.record(ctx, tx, a.ID, p.Account, "approved", strings.TrimSpace(string(a.Role)+" "+a.Agency)); err != nil {
				return err
			}
		}
		return nil
	})
}
