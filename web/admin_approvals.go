package web

import (
	"strings"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
)

// The security administrator's approval of accounts.
func init() {
	get("/accounts/approvals", showApprovals)
	post("/accounts/approvals", approveAccounts, showApprovals)
	openWork(workTile{
		Order: 79, Label: "approval.title", Icon: "review", Path: "/accounts/approvals", Roles: []access.Role{access.SecAdmin},
		Count: func(r *request) (int, error) {
			waiting, err := r.gw.Accounts.List(r.ctx, r.who, accounts.Filter{Pending: true})
			return waiting.Total, err
		},
	})
}

func showApprovals(r *request) error {
	waiting, err := r.gw.Accounts.List(r.ctx, r.who, accounts.Filter{Request: r.page(), Pending: true})
	if err != nil {
		return err
	}
	return r.render("accounts/approvals", waiting)
}

func approveAccounts(r *request) error {
	var in accounts.Approvals
	for _, row := range r.form["selected"] {
		account, check, _ := strings.Cut(row, " ")
		in.Accounts = append(in.Accounts, accounts.Approval{Account: account, Check: check})
	}
	if err := r.gw.Accounts.Approve(r.ctx, r.who, in); err != nil {
		return err
	}
	return r.done("/accounts/approvals", "approval.done", "Count", len(in.Accounts))
}
