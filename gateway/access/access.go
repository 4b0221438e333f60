// Package access says who is calling. Every use case takes a Principal and checks it itself, so
// the API and the console cannot differ in what they allow.
package access

import (
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/proto/fault"
)

// Role is an account's one job. One role per account keeps duties apart.
type Role string

// Catalogers and approvers belong to an agency; the other roles belong to the node.
const (
	Cataloger Role = "cataloger" // 经办人
	Approver  Role = "approver"  // 部门负责人
	Reviewer  Role = "reviewer"  // 主管部门
	SysAdmin  Role = "sysadmin"
	SecAdmin  Role = "secadmin"
	Auditor   Role = "auditor"
	// Worker is the node acting by itself, as on a schedule. No account has this role.
	Worker Role = "worker"
)

// Roles lists the roles that an account may have.
var Roles = []Role{Cataloger, Approver, Reviewer, SysAdmin, SecAdmin, Auditor}

// InAgency reports whether accounts of this role belong to an agency.
func (r Role) InAgency() bool { return r == Cataloger || r == Approver }

// Principal is a signed-in account.
type Principal struct {
	// Account is the opaque id that the ledger records. Names stay off chain.
	Account string `json:"account"`
	Name    string `json:"name"`
	Role    Role   `json:"role"`
	Agency  string `json:"agency,omitempty"`
}

// Node is the principal for work that no person started.
var Node = Principal{Account: "worker", Name: "worker", Role: Worker}

// Is reports whether the principal has one of the roles.
func (p Principal) Is(roles ...Role) bool { return slices.Contains(roles, p.Role) }

// Require refuses a principal that has none of the roles.
func (p Principal) Require(roles ...Role) error {
	if p.Is(roles...) {
		return nil
	}
	names := make([]string, len(roles))
	for i, role := range roles {
		names[i] = string(role)
	}
	return fault.ErrRole.New(strings.Join(names, " / "))
}
