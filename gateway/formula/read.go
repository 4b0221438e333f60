package formula

import (
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/catalogchain/catalogchain/gateway/lake"
)

// Read is one use of another entry: finding its rows By some items, and perhaps taking one Wanted.
type Read struct {
	Entry  string
	By     []string
	Wanted string
	// Table must be set before the formula is run.
	Table *Table
}

// Items names all the items of the other entry that are used.
func (r *Read) Items() []string {
	if r.Wanted == "" || slices.Contains(r.By, r.Wanted) {
		return slices.Clone(r.By)
	}
	return append(slices.Clone(r.By), r.Wanted)
}

func (c *compiler) exists(at ast.Node, nodes []ast.Node) term {
	if len(nodes) < 3 || len(nodes)%2 == 0 {
		return c.fail(at, ErrCall, `exists("entry code", "its item", value)`)
	}
	read, _, hash := c.read(nodes[0], nodes[1:])
	return term{truth, func(row []lake.Value) value {
		if key, known := hash(row); known {
			return truthOf(len(read.Table.find(key)) > 0)
		}
		return value{}
	}}
}

// lookup is unknown where no row matches, or several that disagree.
func (c *compiler) lookup(at ast.Node, nodes []ast.Node) term {
	if len(nodes) < 4 || len(nodes)%2 == 1 {
		return c.fail(at, ErrCall, `lookup("entry code", "wanted item", "its item", value)`)
	}
	read, columns, hash := c.read(nodes[0], nodes[2:])
	read.Wanted = quoted(nodes[1])
	i := columns.Index(read.Wanted)
	if i < 0 {
		return c.fail(nodes[1], ErrItem, read.Wanted)
	}
	k := kindOf(&columns[i])
	return term{k, func(row []lake.Value) value {
		key, known := hash(row)
		if found := read.Table.find(key); known && len(found) == 1 {
			return spelled(k, read.Table.text(found[0]))
		}
		return value{}
	}}
}

// read compiles an entry's code and pairs of an item and its value. hash gives a row's key.
func (c *compiler) read(code ast.Node, pairs []ast.Node) (read *Read, columns lake.Columns, hash func([]lake.Value) (uint64, bool)) {
	read = &Read{Entry: quoted(code)}
	columns, problem := c.others(read.Entry)
	c.problem, c.formula.Reads = cmp.Or(c.problem, problem), append(c.formula.Reads, read)
	var key []term
	for pair := range slices.Chunk(pairs, 2) {
		name := quoted(pair[0])
		if i := columns.Index(name); i < 0 {
			c.fail(pair[0], ErrItem, name)
		} else {
			k := kindOf(&columns[i])
			read.By, key = append(read.By, name), append(key, term{k, c.as(k, pair[1]).run})
		}
	}
	return read, columns, func(row []lake.Value) (uint64, bool) { return hashOf(key, row) }
}

// seed is secret, so that nobody can choose values whose hashes meet.
var seed = maphash.MakeSeed()

func hashOf(key []term, row []lake.Value) (sum uint64, known bool) {
	b := make([]byte, 0, 128)
	for _, part := range key {
		v := part.run(row)
		if !v.known {
			return 0, false
		}
		spelling := v.spelling(part.kind)
		b = append(binary.AppendUvarint(b, uint64(len(spelling))), spelling...)
	}
	return maphash.Bytes(seed, b), true
}

// Table holds what a Read needs of another entry: a hash of each row's key, and the wanted value.
type Table struct {
	key    []term
	wanted term
	rows   []tableRow
	texts  []byte
}

type tableRow struct {
	hash     uint64
	at, size uint32
}

const tableRowSize = 16

// NewTable starts the table of a Read, for rows that have the given columns. It is false if they
// lack one of its items.
func NewTable(r *Read, columns lake.Columns) (*Table, bool) {
	c, at := compiler{formula: new(Formula), columns: columns}, new(ast.NilNode)
	t := &Table{wanted: constant(text, value{})}
	for _, name := range r.By {
		t.key = append(t.key, c.item(at, name))
	}
	if r.Wanted != "" {
		t.wanted = c.item(at, r.Wanted)
	}
	return t, c.problem == nil
}

// Add takes one row. The caller keeps Size below 4 GB.
func (t *Table) Add(row []lake.Value) {
	hash, known := hashOf(t.key, row)
	if !known {
		return
	}
	at := len(t.texts)
	if v := t.wanted.run(row); v.known {
		t.texts = append(t.texts, v.spelling(t.wanted.kind)...)
	}
	t.rows = append(t.rows, tableRow{hash, uint32(at), uint32(len(t.texts) - at)})
}

// Size is the table's memory in bytes.
func (t *Table) Size() int { return len(t.rows)*tableRowSize + len(t.texts) }

// Seal ends the adding, after which the table is only read.
func (t *Table) Seal() {
	slices.SortFunc(t.rows, func(a, b tableRow) int { return cmp.Compare(a.hash, b.hash) })
	t.rows = slices.CompactFunc(t.rows, func(a, b tableRow) bool { return a.hash == b.hash && t.text(a) == t.text(b) })
}

func (t *Table) text(row tableRow) string { return string(t.texts[row.at : row.at+row.size]) }

// find returns the first row with a key, and the next if that has another value.
func (t *Table) find(hash uint64) []tableRow {
	start, _ := slices.BinarySearchFunc(t.rows, hash, func(row tableRow, hash uint64) int { return cmp.Compare(row.hash, hash) })
	end := start
	for end < min(len(t.rows), start+2) && t.rows[end].hash == hash {
		end++
	}
	return t.rows[start:end]
}
