package accounts

import (
	"context"
	"database/sql"
	"slices"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

var errNotAdministrator = fault.Define(fault.Invalid, "account.not_administrator",
	"%q is not a system or security administrator", "%q 不是系统管理员或安全管理员")

// Setup returns a link for each first administrator that the node still lacks, in place of any
// earlier one. The first security administrator comes from the operator too: one whom the system
// administrator could make unchecked would be no check on them.
func (s *Service) Setup(ctx context.Context) (links []Invitation, err error) {
	policy, err := s.Rules()
	if err != nil {
		return nil, err
	}
	err = s.write(ctx, func(tx *sql.Tx) error {
		for _, role := range guardians {
			// Someone who was invited or waits for approval does not count, but one being recovered does.
			present, err := store.Value[bool](tx.QueryRowContext(ctx, `
				SELECT EXISTS (SELECT 1 FROM accounts WHERE role = $1 AND NOT disabled AND pending = '' AND seen_at > 0)`, role))
			if err != nil {
				return err
			} else if present || role == access.SecAdmin && !policy.Level3 {
				continue
			}
			invitation, err := s.appoint(ctx, tx, role)
			if err != nil {
				return err
			}
			links = append(links, invitation)
		}
		return nil
	})
	return links, err
}

func (s *Service) appoint(ctx context.Context, tx *sql.Tx, role access.Role) (Invitation, error) {
	if _, err := tx.ExecContext(ctx, "DELETE FROM credentials WHERE account = '' AND label = $1", role); err != nil {
		return Invitation{}, err
	}
	return s.newLink(ctx, tx, Account{Role: role, State: Invited}, role)
}

// Appoint returns a link that makes a new system or security administrator. Like Recover, it is for
// whoever can open the database, and only offline commands call it.
func (s *Service) Appoint(ctx context.Context, role access.Role) (invitation Invitation, err error) {
	if !slices.Contains(guardians, role) {
		return Invitation{}, errNotAdministrator.New(role)
	}
	err = s.write(ctx, func(tx *sql.Tx) error {
		invitation, err = s.appoint(ctx, tx, role)
		return err
	})
	return invitation, err
}

// Recover enables, unlocks and resets a system or security administrator, who then needs no approval.
func (s *Service) Recover(ctx context.Context, username string) (invitation Invitation, err error) {
	err = s.write(ctx, func(tx *sql.Tx) error {
		account, err := s.find(ctx, tx, username)
		if err != nil {
			return err
		} else if !slices.Contains(guardians, account.Role) {
			return errNotAdministrator.New(account.Username)
		}
		if err := s.enable(ctx, tx, account); err != nil {
			return err
		}
		if invitation, err = s.invite(ctx, tx, account, account.Role); err != nil {
			return err
		}
		return s.record(ctx, tx, account.ID, "", "recovered", "")
	})
	return invitation, err
}
