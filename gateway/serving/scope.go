package serving

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strconv"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/lookup"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// scope is a permit made ready to write rows as JSON.
type scope struct {
	*view.View
	permit *sharing.Permit
	source lake.Columns
	names  [][]byte // each shown column's, quoted and with its colon
	// ids turns the index's id of a key into the grant's own, so that two grants' ids cannot be joined.
	ids cipher.Block
	// unmarked is the view without its hidden watermark, or nil if it has none.
	unmarked *view.View
}

func (s *Service) newScope(p *sharing.Permit, columns lake.Columns) (*scope, error) {
	v, err := s.sharing.View(p, columns, p.Spec)
	if err != nil {
		return nil, err
	}
	sc := &scope{View: v, permit: p, source: columns}
	if spec := p.Spec; len(spec.Marked) > 0 {
		spec.Marked = nil
		if sc.unmarked, err = s.sharing.View(p, columns, spec); err != nil {
			return nil, err
		}
	}
	for _, column := range v.Columns {
		sc.names = append(sc.names, append(tabular.AppendJSON(nil, column.Name), ':'))
	}
	sc.ids, err = aes.NewCipher(s.platform.Keys.DeriveAt(p.Applied, "row ids "+p.Grant.Id))
	return sc, err
}

// open returns the current data under a call's permit.
func (s *Service) open(ctx context.Context, c *call) (*scope, *lookup.Snapshot, error) {
	p := c.permit
	if err := p.CheckAttached(); err != nil {
		return nil, nil, err
	}
	data, err := s.index.Current(ctx, p.Entry.Code, p.Entry.Epoch)
	if err != nil {
		return nil, nil, err
	} else if len(data.Batches) == 0 || data.Epoch != p.Entry.Epoch {
		return nil, nil, sharing.ErrNoData.New(p.Entry.Code)
	}
	kept, _ := s.scopes.Load(c.Grant)
	sc, _ := kept.(*scope)
	if sc == nil || sc.permit != p || !slices.Equal(sc.source, data.Columns) {
		if sc, err = s.newScope(p, data.Columns); err != nil {
			return nil, nil, err
		}
		s.scopes.Store(p.Grant.Id, sc)
	}
	return sc, data, nil
}

func (s *Service) holds(code string) bool {
	return s.platform.Index.Reader().Record(ledgerpb.EntryKey(code)).GetEntry().GetNode() == s.platform.NodeID
}

// show appends what the grant shows of a row, and nothing if there is no row or it is out of scope.
func (sc *scope) show(into, values []lake.Value) []lake.Value {
	if len(values) == 0 || !sc.Keep(values) {
		return into
	}
	return sc.Show(into, values)
}

func (sc *scope) rowID(id lookup.ID) string {
	sc.ids.Encrypt(id[:], id[:])
	return hex.EncodeToString(id[:])
}

func (sc *scope) parseID(text string) (id lookup.ID, err error) {
	digits, err := hex.DecodeString(text)
	if err != nil || len(digits) != len(id) {
		return id, rules.ErrForm.New("[0-9a-f]{32}").At("id")
	}
	sc.ids.Decrypt(id[:], digits)
	return id, nil
}

// appendObject writes shown values, or just those of the key. Each is a string, so no digit is lost.
func (sc *scope) appendObject(b []byte, shown []lake.Value, keyOnly bool) []byte {
	b = append(b, '{')
	for i, value := range shown {
		if keyOnly && !sc.Columns[i].Key {
			continue
		}
		switch b = append(appendComma(b), sc.names[i]...); {
		case value.Null:
			b = append(b, "null"...)
		case sc.Columns[i].Type == lake.Binary:
			b = append(base64.StdEncoding.AppendEncode(append(b, '"'), []byte(value.Text)), '"')
		default:
			b = tabular.AppendJSON(b, value.Text)
		}
	}
	return append(b, '}')
}

// appendComma parts one member of an object or a list from the one before, if there is one.
func appendComma(b []byte) []byte {
	if last := b[len(b)-1]; last == '{' || last == '[' {
		return b
	}
	return append(b, ',')
}

// appendText adds a member whose name and value need no escapes.
func appendText(b []byte, name, value string) []byte {
	return append(append(append(append(append(appendComma(b), '"'), name...), `":"`...), value...), '"')
}

// end closes an answer by saying which data it is from.
func (c *call) end(data *lookup.Snapshot) {
	c.batches = data.Batches
	c.body = strconv.AppendUint(append(c.body, `,"batch":`...), data.Batches.Last(), 10)
	c.body = strconv.AppendUint(append(c.body, `,"set_aside":`...), data.SetAside, 10)
	c.body = append(c.body, "}\n"...)
}
