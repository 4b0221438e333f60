package testnetwork

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/catalogchain/catalogchain/gateway/store"
)

// everyStatementPrepares has PostgreSQL parse and type each statement on the node's tables whose text
// the source fixes. Most tests run on SQLite, which takes much that PostgreSQL does not.
func everyStatementPrepares(t *testing.T, address string) {
	ctx := t.Context()
	tables, err := store.All(ctx, openPostgreSQL(t, address), store.Value[string], "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
	noError(t, err)
	ours := regexp.MustCompile(`^\s*(UPDATE|(SELECT|INSERT|DELETE|WITH)\b(?s:.*)\b(FROM|INTO)) (` + strings.Join(tables, "|") + `)\b`)
	conn, err := pgx.Connect(ctx, address)
	noError(t, err)
	defer func() { _ = conn.Close(ctx) }()

	packages, _ := filepath.Glob("../gateway/*") // the pattern is sound
	checked := 0
	for _, dir := range append(packages, "../gateway", "../cmd/catalogchain") {
		for place, text := range fixedArguments(t, dir) {
			if !ours.MatchString(text) || strings.Contains(text, "%s") || strings.Contains(text, "%d") {
				continue
			}
			checked++
			if statement, err := conn.Prepare(ctx, "", text); err != nil {
				t.Errorf("%s: %v", place, err)
			} else if i := slices.Index(statement.ParamOIDs, pgtype.Int4OID); i >= 0 {
				t.Errorf("%s: $%d would have only 32 bits; cast it to BIGINT", place, i+1)
			}
		}
	}
	if t.Logf("%d statements", checked); checked < 250 {
		t.Error("most statements were not found")
	}
}

// fixedArguments returns, by place, each argument of a call in a package that is made of strings and their constants.
func fixedArguments(t *testing.T, dir string) map[string]string {
	names, _ := filepath.Glob(filepath.Join(dir, "*.go")) // the pattern is sound
	places, shared, found := token.NewFileSet(), constants{}, map[string]string{}
	var functions []ast.Decl
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(places, name, nil, parser.SkipObjectResolution)
		noError(t, err)
		for _, declaration := range file.Decls {
			shared.note(declaration)
		}
		functions = append(functions, file.Decls...)
	}
	for _, function := range functions {
		known := maps.Clone(shared)
		ast.Inspect(function, func(node ast.Node) bool {
			known.note(node)
			if call, is := node.(*ast.CallExpr); is {
				for _, argument := range call.Args {
					if text, fixed := known.text(argument); fixed {
						found[places.Position(argument.Pos()).String()] = text
					}
				}
			}
			return true
		})
	}
	return found
}

type constants map[string]ast.Expr

func (c constants) note(node ast.Node) {
	if declaration, is := node.(*ast.GenDecl); is && declaration.Tok == token.CONST {
		for _, spec := range declaration.Specs {
			values := spec.(*ast.ValueSpec)
			for i, value := range values.Values {
				c[values.Names[i].Name] = value
			}
		}
	}
}

func (c constants) text(e ast.Expr) (text string, fixed bool) {
	switch e := e.(type) {
	case *ast.BasicLit:
		text, err := strconv.Unquote(e.Value)
		return text, err == nil
	case *ast.Ident:
		return c.text(c[e.Name])
	case *ast.BinaryExpr:
		left, leftFixed := c.text(e.X)
		right, rightFixed := c.text(e.Y)
		return left + right, leftFixed && rightFixed
	}
	return "", false
}
