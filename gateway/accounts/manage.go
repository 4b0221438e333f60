package accounts

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

var (
	errTaken = fault.Define(fault.Conflict, "account.taken",
		"the username %q is taken", "用户名 %q 已被使用")
	errLastAdministrator = fault.Define(fault.Conflict, "account.last_administrator",
		"this would leave no system or no security administrator who can sign in; appoint another first",
		"此操作后将没有可登录的系统管理员或安全管理员，请先另设一名")
	errOwnRole = fault.Define(fault.Forbidden, "account.own_role",
		"nobody may change their own role", "不能修改自己的角色")
)

// Create adds an account and returns the link by which its holder chooses a password.
func (s *Service) Create(ctx context.Context, p access.Principal, in Profile) (Invitation, error) {
	if err := p.Require(access.SysAdmin); err != nil {
		return Invitation{}, err
	}
	in, problems := s.check(ctx, in, "")
	if err := problems.Err(); err != nil {
		return Invitation{}, err
	}
	var invitation Invitation
	err := s.write(ctx, func(tx *sql.Tx) (err error) {
		invitation, err = s.add(ctx, tx, p.Account, in)
		return err
	})
	return invitation, err
}

func (s *Service) add(ctx context.Context, tx *sql.Tx, actor string, in Profile) (Invitation, error) {
	account, err := s.insert(ctx, tx, actor, in)
	if err != nil {
		return Invitation{}, err
	}
	return s.invite(ctx, tx, account, "")
}

func (s *Service) insert(ctx context.Context, tx *sql.Tx, actor string, in Profile) (Account, error) {
	id := "A" + rand.Text()[:15]
	if err := requireFree(ctx, tx, in.Username, id); err != nil {
		return Account{}, err
	}
	_, err := tx.ExecContext(ctx, "INSERT INTO accounts (id, username, name, role, agency, created_at) VALUES ($1, $2, $3, $4, $5, $6)",
		id, in.Username, in.Name, in.Role, in.Agency, s.now().UnixMilli())
	if err != nil {
		return Account{}, err
	}
	if err := s.record(ctx, tx, id, cmp.Or(actor, id), "created", strings.TrimSpace(string(in.Role)+" "+in.Agency)); err != nil {
		return Account{}, err
	}
	return s.find(ctx, tx, id)
}

func requireFree(ctx context.Context, tx *sql.Tx, username, id string) error {
	others, err := store.Value[int](tx.QueryRowContext(ctx, "SELECT count(*) FROM accounts WHERE username = $1 AND id <> $2", username, id))
	if err == nil && others > 0 {
		return errTaken.New(username).At("username")
	}
	return err
}

// Update renames an account, or gives it another role or agency. Empty fields stay as they are.
func (s *Service) Update(ctx context.Context, p access.Principal, who string, in Profile) (Account, error) {
	if err := p.Require(access.SysAdmin); err != nil {
		return Account{}, err
	}
	return s.change(ctx, who, func(tx *sql.Tx, old Account) error {
		in.Username, in.Name, in.Role = cmp.Or(in.Username, old.Username), cmp.Or(in.Name, old.Name), cmp.Or(in.Role, old.Role)
		if in.Role.InAgency() {
			in.Agency = cmp.Or(in.Agency, old.Agency)
		}
		if old.ID == p.Account && in.Role != old.Role {
			return errOwnRole.New().At("role")
		}
		in, problems := s.check(ctx, in, old.Agency)
		if err := problems.Err(); err != nil {
			return err
		}
		return s.rewrite(ctx, tx, p.Account, old, in)
	})
}

func (s *Service) rewrite(ctx context.Context, tx *sql.Tx, actor string, old Account, in Profile) error {
	var changes []string
	for _, pair := range [][2]string{{old.Username, in.Username}, {old.Name, in.Name}, {string(old.Role), string(in.Role)}, {old.Agency, in.Agency}} {
		if pair[0] != pair[1] {
			changes = append(changes, fmt.Sprintf("%s → %s", cmp.Or(pair[0], "-"), cmp.Or(pair[1], "-")))
		}
	}
	if changes == nil {
		return nil
	}
	if err := requireFree(ctx, tx, in.Username, old.ID); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, "UPDATE accounts SET username = $2, name = $3, role = $4, agency = $5 WHERE id = $1",
		old.ID, in.Username, in.Name, in.Role, in.Agency)
	if err != nil {
		return err
	}
	if old.Role != in.Role || old.Agency != in.Agency || old.State == Pending {
		if err := s.hold(ctx, tx, old.ID); err != nil {
			return err
		}
	}
	return s.record(ctx, tx, old.ID, actor, "changed", strings.Join(changes, "; "))
}

// Disable stops an account at once and ends its sessions, tokens and links. Its work stays.
func (s *Service) Disable(ctx context.Context, p access.Principal, who string) (Account, error) {
	return s.guard(ctx, p, who, "disabled", func(tx *sql.Tx, a Account) error { return disable(ctx, tx, a) })
}

func disable(ctx context.Context, tx *sql.Tx, a Account) error {
	if err := forget(ctx, tx, a.ID, "credentials"); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, "UPDATE accounts SET disabled = TRUE WHERE id = $1", a.ID)
	return err
}

// Enable lets a disabled or locked account sign in again with the password it had. At level 3 a
// disabled one takes both administrators, since either may once have been its holder.
func (s *Service) Enable(ctx context.Context, p access.Principal, who string) (Account, error) {
	return s.guard(ctx, p, who, "enabled", func(tx *sql.Tx, a Account) error {
		policy, err := s.Rules()
		if err == nil && policy.Level3 && a.State == Disabled {
			if err = p.Require(access.SysAdmin); err == nil {
				err = s.hold(ctx, tx, a.ID)
			}
		}
		if err != nil {
			return err
		}
		return s.enable(ctx, tx, a)
	})
}

func (s *Service) enable(ctx context.Context, tx *sql.Tx, a Account) error {
	_, err := tx.ExecContext(ctx, "UPDATE accounts SET disabled = FALSE, seen_at = $2 WHERE id = $1 AND disabled", a.ID, s.now().UnixMilli())
	if err != nil {
		return err
	}
	return unlock(ctx, tx, a.Username)
}

// guard makes and records a change that the security administrator may also make.
func (s *Service) guard(ctx context.Context, p access.Principal, who, action string, work func(*sql.Tx, Account) error) (Account, error) {
	if err := p.Require(guardians...); err != nil {
		return Account{}, err
	}
	return s.change(ctx, who, func(tx *sql.Tx, a Account) error {
		if err := work(tx, a); err != nil {
			return err
		}
		return s.record(ctx, tx, a.ID, p.Account, action, "")
	})
}

// change runs work on an account and returns it as it then is. The count of administrators is
// taken in the same transaction, so two of them cannot each remove the other.
func (s *Service) change(ctx context.Context, who string, work func(tx *sql.Tx, old Account) error) (Account, error) {
	var changed Account
	err := s.write(ctx, func(tx *sql.Tx) error {
		old, err := s.find(ctx, tx, who)
		if err != nil {
			return err
		}
		if err := work(tx, old); err != nil {
			return err
		}
		if changed, err = s.find(ctx, tx, old.ID); err != nil || !slices.Contains(guardians, old.Role) || !old.usable() || changed.usable() && changed.Role == old.Role {
			return err
		}
		left, err := store.Value[int](tx.QueryRowContext(ctx,
			"SELECT count(*) FROM accounts WHERE role = $1 AND NOT disabled AND password <> '' AND pending = ''", old.Role))
		if err == nil && left == 0 {
			return errLastAdministrator.New()
		}
		return err
	})
	return changed, err
}
