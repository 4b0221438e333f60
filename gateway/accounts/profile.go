package accounts

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/proto/fault"
)

const maxName = 64

var (
	errUsername = fault.Define(fault.Invalid, "account.username",
		"a username has 2 to 64 letters, digits or . _ - @, and starts with a letter or digit",
		"用户名由 2 至 64 个文字、数字或 . _ - @ 组成，并以文字或数字开头")
	errUnprintable = fault.Define(fault.Invalid, "account.unprintable",
		"the text holds a line break or another character that cannot be shown", "文字中含有换行或其他无法显示的字符")
	errNodeRole = fault.Define(fault.Invalid, "account.node_role",
		"the role %s belongs to the node, not to an agency", "角色 %s 属于节点，不能指定部门")
)

var usernamePattern = regexp.MustCompile(`^[\pL\d][\pL\d._@-]{1,63}$`)

// Profile is what an administrator says about an account.
type Profile struct {
	Username string      `json:"username" doc:"What its holder types to sign in"`
	Name     string      `json:"name" doc:"Shown beside the account's work"`
	Role     access.Role `json:"role" doc:"cataloger, approver, reviewer, sysadmin, secadmin or auditor"`
	Agency   string      `json:"agency,omitempty" doc:"An agency's id or name, for catalogers and approvers"`
}

// foldUsername makes a name typed in full-width or capital letters the same name.
func foldUsername(username string) string {
	return strings.ToLower(strings.TrimSpace(norm.NFKC.String(username)))
}

// check returns the profile as it is stored, or all its problems. An account may stay in the
// agency that it is in now, even one that can no longer act.
func (s *Service) check(ctx context.Context, in Profile, agencyNow string) (Profile, fault.List) {
	var problems fault.List
	in.Username, in.Name, in.Agency = foldUsername(in.Username), strings.TrimSpace(in.Name), strings.TrimSpace(in.Agency)
	if !usernamePattern.MatchString(in.Username) {
		problems.Add(errUsername.New().At("username"))
	}
	if problem := checkName(in.Name); problem != nil {
		problems.Add(problem.At("name"))
	}
	switch {
	case in.Role == "":
		problems.Add(fault.ErrRequired.New().At("role"))
	case !slices.Contains(access.Roles, in.Role):
		problems.Add(fault.ErrChoice.New(in.Role, joined(access.Roles, ", ")).At("role"))
	case !in.Role.InAgency() && in.Agency != "":
		problems.Add(errNodeRole.New(in.Role).At("agency"))
	case in.Role.InAgency() && in.Agency == "":
		problems.Add(fault.ErrRequired.New().At("agency"))
	case in.Role.InAgency() && in.Agency != agencyNow:
		var err error
		if in.Agency, err = s.agencies.Active(ctx, in.Agency); err != nil {
			problems.Add(fault.From(err).At("agency"))
		}
	}
	return in, problems
}

func checkName(name string) *fault.Error {
	switch {
	case name == "":
		return fault.ErrRequired.New()
	case utf8.RuneCountInString(name) > maxName:
		return fault.ErrTooLong.New(maxName)
	// Private-use characters pass: rare characters in Chinese names are still written with them.
	case !utf8.ValidString(name) || strings.ContainsFunc(name, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) }):
		return errUnprintable.New()
	}
	return nil
}
