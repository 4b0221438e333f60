package accounts

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"io"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// MaxImportRows is the most accounts that one file may hold.
const MaxImportRows = 5000

var (
	errImportDiffers = fault.Define(fault.Conflict, "account.differs",
		"%q already has another role or agency; an import does not change those", "账号 %q 已存在且角色或部门不同；导入不会修改角色和部门")

	errDryRun = errors.New("dry run")
)

var importColumns = []tabular.ListColumn{
	{Names: []string{"username", "用户名", "登录名", "账号", "帐号"}},
	{Names: []string{"name", "姓名", "名称", "显示名称"}},
	{Names: []string{"role", "角色"}},
	{Names: []string{"agency", "部门", "所属部门", "部门名称", "单位", "所属单位", "单位名称", "机构"}, Optional: true},
}

var chineseRoles = map[access.Role]access.Role{
	"经办人": access.Cataloger, "部门负责人": access.Approver, "主管部门": access.Reviewer,
	"系统管理员": access.SysAdmin, "安全管理员": access.SecAdmin, "审计员": access.Auditor,
}

// Imported reports on a file of accounts.
type Imported struct {
	Created   int `json:"created"`
	Updated   int `json:"updated" doc:"Accounts whose name changed"`
	Unchanged int `json:"unchanged"`
	// Invitations holds a link for each new account, except in a dry run.
	Invitations []Invitation `json:"invitations"`
	// Notes name the lines of the file that were not read as accounts.
	Notes []tabular.Note `json:"notes,omitempty"`
}

// importRow is a checked row, with the cell of its username.
type importRow struct {
	Profile
	place string
}

// Import creates the accounts in a CSV or spreadsheet: all of them, or none if any row has a problem.
// Importing a file again changes nothing.
func (s *Service) Import(ctx context.Context, p access.Principal, file io.Reader, dryRun bool) (Imported, error) {
	if err := p.Require(access.SysAdmin); err != nil {
		return Imported{}, err
	}
	list, notes, err := tabular.ReadList(file, MaxImportRows, importColumns...)
	if err != nil {
		return Imported{}, err
	}
	rows, problems := s.checkRows(ctx, list)
	report := Imported{Invitations: []Invitation{}, Notes: notes}
	err = s.write(ctx, func(tx *sql.Tx) error {
		for _, row := range rows {
			if err := s.importRow(ctx, tx, p, row, &report); errImportDiffers.Is(err) {
				problems.Add(fault.From(err))
			} else if err != nil {
				return err
			}
		}
		if dryRun && len(problems) == 0 {
			report.Invitations = []Invitation{}
			return errDryRun
		}
		return problems.Err()
	})
	if err != nil && !errors.Is(err, errDryRun) {
		return Imported{}, err
	}
	return report, nil
}

func (s *Service) importRow(ctx context.Context, tx *sql.Tx, p access.Principal, row importRow, report *Imported) error {
	old, err := s.find(ctx, tx, row.Username)
	switch {
	case fault.ErrNotFound.Is(err):
		invitation, err := s.add(ctx, tx, p.Account, row.Profile)
		report.Created, report.Invitations = report.Created+1, append(report.Invitations, invitation)
		return err
	case err != nil:
		return err
	case old.Role != row.Role || old.Agency != row.Agency:
		return errImportDiffers.New(row.Username).At(row.place)
	case old.Name != row.Name:
		report.Updated++
		return s.rewrite(ctx, tx, p.Account, old, row.Profile)
	}
	report.Unchanged++
	return nil
}

// checkRows returns the sound rows and the problems of the others.
func (s *Service) checkRows(ctx context.Context, list []tabular.ListRow) (rows []importRow, problems fault.List) {
	seen := map[string]bool{}
	for _, row := range list {
		role := access.Role(tabular.Key(row.Get("role")))
		profile, found := s.check(ctx, Profile{row.Get("username"), row.Get("name"), cmp.Or(chineseRoles[role], role), row.Get("agency")}, "")
		if seen[profile.Username] {
			found.Add(fault.ErrRepeated.New(profile.Username).At("username"))
		}
		seen[profile.Username] = true
		for _, problem := range found {
			problems.Add(problem.At(row.Place(problem.Field)))
		}
		if len(found) == 0 {
			rows = append(rows, importRow{profile, row.Place("username")})
		}
	}
	return rows, problems
}
