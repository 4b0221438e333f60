package store

import (
	"database/sql"
	"slices"
	"strconv"
)

// Conditions builds a WHERE clause of only the tests that apply, which lets the database choose an index.
// It also has what the two engines spell differently.
type Conditions struct {
	SQL  string
	Args []any

	postgres bool
}

// Where starts a clause that every row passes.
func Where(db *sql.DB) *Conditions { return &Conditions{postgres: IsPostgreSQL(db)} }

// And adds a test.
func (c *Conditions) And(test string) {
	if c.SQL == "" {
		c.SQL = " WHERE " + test
	} else {
		c.SQL += " AND " + test
	}
}

// Arg returns the placeholder of a new argument.
func (c *Conditions) Arg(value any) string {
	c.Args = append(c.Args, value)
	return "$" + strconv.Itoa(len(c.Args))
}

// Table makes a table of any number of texts, each once, in the column "value". They go as one argument,
// since a statement can have only some 32,000.
func (c *Conditions) Table(texts []string) string {
	texts = append([]string{}, texts...) // never null
	slices.Sort(texts)
	list := JSON(slices.Compact(texts))
	if c.postgres {
		return "json_array_elements_text(CAST(CAST(" + c.Arg(list) + " AS TEXT) AS JSON))"
	}
	return "json_each(" + c.Arg(list) + ")"
}

// Contains tests for plain text, where LIKE would read % and _ as wildcards.
func (c *Conditions) Contains(column, text string) string {
	function := "instr("
	if c.postgres {
		function = "strpos("
	}
	return function + column + ", " + c.Arg(text) + ") > 0"
}
