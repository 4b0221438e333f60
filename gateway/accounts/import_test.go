package accounts

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/catalogchain/catalogchain/proto/fault"
)

func TestImport(t *testing.T) {
	f := newFixture(t)
	const file = "账号申请表\n序号,*用户名,姓名,角色（必填）,所属部门\n1,Clerk,民政局经办人,经办人,民政局\n2,audit,审计员,Auditor,\n"
	load := func(text string, dryRun bool) [4]int {
		report := must(f.Import(f.ctx, f.admin, strings.NewReader(text), dryRun))
		return [4]int{report.Created, report.Updated, report.Unchanged, len(report.Invitations)}
	}
	got := [][4]int{
		load(file, true),
		load(must(simplifiedchinese.GBK.NewEncoder().String(file)), false),
		load(file, false),
		load("username,name,role\naudit,审计处,auditor\n", false),
	}
	if want := [][4]int{{2, 0, 0, 0}, {2, 0, 0, 2}, {0, 0, 2, 0}, {0, 1, 0, 0}}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	if clerk := must(f.Get(f.ctx, f.admin, "clerk")); clerk.Name != "民政局经办人" || clerk.Agency != "310002" || clerk.State != Invited {
		t.Error(clerk)
	}
}

func TestImportWithAProblemChangesNothing(t *testing.T) {
	f := newFixture(t)
	_, err := f.Import(f.ctx, f.admin, strings.NewReader(
		"username,name,role,agency\ngood,甲,auditor,\nGOOD,乙,auditor,\nclerk,丙,cataloger,无此局\nboss,,局长,\nadmin,丁,reviewer,\n"), false)
	if got := fields(err); !slices.Equal(got, []string{"A3", "D4", "B5", "C5", "A6"}) {
		t.Errorf("%v: %v", got, err)
	}
	for code, text := range map[string]string{
		"file.list_column": "username,用户名,name,role\na1,a2,甲,auditor\n",
		"file.list_size":   "username,name,role\n" + strings.Repeat("aa,甲,auditor\n", MaxImportRows+1),
	} {
		if _, err := f.Import(f.ctx, f.admin, strings.NewReader(text), false); fault.From(err).Code != code {
			t.Errorf("got %v, want %s", err, code)
		}
	}
	if total := must(f.List(f.ctx, f.admin, Filter{})).Total; total != 1 {
		t.Errorf("%d accounts", total)
	}
}
