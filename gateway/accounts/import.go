package accounts

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Limits on a file of accounts.
const (
	MaxImportBytes = 8 << 20
	MaxImportRows  = 5000
)

var (
	errImportSize = fault.Define(fault.TooLarge, "account.file_size",
		"a file of accounts has at most %d rows and %d MiB", "账号文件最多 %d 行、%d MiB")
	errImportColumn = fault.Define(fault.Invalid, "account.column",
		"the file needs exactly one column with one of these names: %s", "文件须有且仅有一列使用以下列名之一：%s")
	errImportDiffers = fault.Define(fault.Conflict, "account.differs",
		"%q already has another role or agency; an import does not change those", "账号 %q 已存在且角色或部门不同；导入不会修改角色和部门")

	errDryRun = errors.New("dry run")
)

// importColumns gives the names that each field's column may have. The agency's may be left out.
var importColumns = [][]string{
	{"username", "用户名", "登录名", "账号", "帐号"},
	{"name", "姓名", "名称", "显示名称"},
	{"role", "角色"},
	{"agency", "部门", "所属部门", "部门名称", "单位", "所属单位", "单位名称", "机构"},
}

var chineseRoles = map[string]access.Role{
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

// importRow is a checked row; place gives the cell of one of its fields.
type importRow struct {
	Profile
	place func(field string) string
}

// Import creates the accounts in a CSV or spreadsheet: all of them, or none if any row has a problem.
// Importing a file again changes nothing.
func (s *Service) Import(ctx context.Context, p access.Principal, file io.Reader, dryRun bool) (Imported, error) {
	if err := p.Require(access.SysAdmin); err != nil {
		return Imported{}, err
	}
	table, err := openTable(file)
	if err != nil {
		return Imported{}, err
	}
	rows, problems := s.readRows(ctx, table)
	report := Imported{Invitations: []Invitation{}, Notes: table.Notes()}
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
		return errImportDiffers.New(row.Username).At(row.place("username"))
	case old.Name != row.Name:
		report.Updated++
		return s.rewrite(ctx, tx, p.Account, old, row.Profile)
	}
	report.Unchanged++
	return nil
}

func openTable(file io.Reader) (*tabular.Table, error) {
	data, err := io.ReadAll(io.LimitReader(file, MaxImportBytes+1))
	if err != nil {
		return nil, err
	} else if len(data) > MaxImportBytes {
		return nil, errImportSize.New(MaxImportRows, MaxImportBytes>>20)
	}
	return tabular.Read(bytes.NewReader(data), int64(len(data)), tabular.Options{Columns: slices.Concat(importColumns...)})
}

// readRows returns the sound rows and the problems of the others.
func (s *Service) readRows(ctx context.Context, table *tabular.Table) (rows []importRow, problems fault.List) {
	columns, problems := matchColumns(table.Columns)
	if len(problems) > 0 {
		return nil, problems
	}
	seen, count := map[string]bool{}, 0
	for row, err := range table.Rows() {
		if count++; count > MaxImportRows {
			err = errImportSize.New(MaxImportRows, MaxImportBytes>>20)
		}
		if err != nil {
			return nil, fault.List{fault.From(err)}
		}
		cell := func(field string) string { return row.Cell(columns[field]) }
		role := access.Role(tabular.Key(cell("role")))
		if known, ok := chineseRoles[string(role)]; ok {
			role = known
		}
		profile, found := s.check(ctx, Profile{cell("username"), cell("name"), role, cell("agency")}, "")
		if seen[profile.Username] {
			found.Add(fault.ErrRepeated.New(profile.Username).At("username"))
		}
		seen[profile.Username] = true
		place := func(field string) string { return table.Place(row.Line, columns[field]) }
		for _, problem := range found {
			problems.Add(problem.At(place(problem.Field)))
		}
		if len(found) == 0 {
			rows = append(rows, importRow{profile, place})
		}
	}
	return rows, problems
}

// matchColumns finds each field's column. An absent agency is the empty column after the last.
func matchColumns(header []string) (map[string]int, fault.List) {
	var problems fault.List
	columns := map[string]int{"agency": len(header)}
	for _, names := range importColumns {
		matches := 0
		for i, name := range header {
			if slices.Contains(names, tabular.Key(name)) {
				columns[names[0]], matches = i, matches+1
			}
		}
		if _, found := columns[names[0]]; !found || matches > 1 {
			problems.Add(errImportColumn.New(strings.Join(names, ", ")))
		}
	}
	return columns, problems
}
