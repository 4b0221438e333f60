package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/tables"
)

// FrontTables is the SQL that creates an entry's front tables.
type FrontTables struct {
	SQL string `json:"sql"`
}

// TableCheck lists every way in which front tables fall short.
type TableCheck struct {
	Problems []*Problem `json:"problems"`
}

// RegisterTables adds the operations of table collection. Its tasks then have those of any task.
func (a *API) RegisterTables(h huma.API) {
	h = area(h, "Collection")
	op(h, "POST /table-tasks", "Start a table task", body(a.Tables.Start), created)
	op(h, "POST /table-tasks/ddl", "Write the front tables", body(func(ctx context.Context, p access.Principal, in tables.Request) (FrontTables, error) {
		sql, err := a.Tables.DDL(ctx, p, in)
		return FrontTables{sql}, err
	}))
	op(h, "POST /table-tasks/check", "Check the front tables", body(func(ctx context.Context, p access.Principal, in tables.Request) (TableCheck, error) {
		found, err := a.Tables.Check(ctx, p, in)
		check := TableCheck{[]*Problem{}}
		for _, one := range found {
			check.Problems = append(check.Problems, problem(ctx, one))
		}
		return check, err
	}))
}
