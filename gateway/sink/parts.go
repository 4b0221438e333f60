package sink

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

const (
	partFormat = 1
	partRows   = 1000
	// headRoom is enough for all of a Part but its columns.
	headRoom = 1024
)

// Faults of a topic's messages.
var (
	ErrRowSize = fault.Define(fault.Conflict, "topic.row_too_large",
		"a row does not fit in one message of %d KB; have this entry delivered as a file or a table", "有数据行超过单条消息 %d KB 的上限；请改用文件或库表方式交付该目录")
	ErrParts = fault.Define(fault.Invalid, "topic.messages",
		"message %d is not the next part of a delivery, in a form that this version knows", "第 %d 条消息不是某次交付的下一部分，或其格式无法识别")
)

// Part heads one message on a grant's topic. A delivery is one or more of them, in order.
type Part struct {
	Format   int    `json:"format"`
	Delivery string `json:"delivery"`
	Part     int    `json:"part"`
	Last     bool   `json:"last"`
	// Changes is false if the delivery has all rows, so that the consumer drops what it held.
	Changes bool     `json:"changes"`
	Since   string   `json:"since,omitempty"`
	Columns []string `json:"columns"`
	Key     []string `json:"key"`
	// The rest describe the whole delivery.
	Count    uint64 `json:"count"`
	SetAside uint64 `json:"set_aside"`
	RowRoot  string `json:"row_root"`
	Seed     string `json:"seed"`
}

// PartOf reads the head of a message. It is zero for anything else.
func PartOf(message []byte) (head Part) {
	if json.Unmarshal(message, &head) != nil || head.Format != partFormat {
		return Part{}
	}
	return head
}

// Parts cuts a delivery into messages of JSON.
type Parts struct {
	head    Part
	columns lake.Columns
	limit   int
	room    int // for rows
	row     []byte
}

// NewParts makes messages of at most limit bytes.
func NewParts(columns lake.Columns, limit int) *Parts {
	p := &Parts{head: Part{Format: partFormat, Key: []string{}}, columns: columns, limit: limit}
	for _, column := range columns {
		if p.head.Columns = append(p.head.Columns, column.Name); column.Key {
			p.head.Key = append(p.head.Key, column.Name)
		}
	}
	names, _ := json.Marshal(p.head) // it has only text and numbers
	p.room = limit - len(names) - headRoom
	return p
}

// Fit changes a row's values to the text that a message carries, and refuses a row that is too large for one.
func (p *Parts) Fit(row *lake.Row) error {
	p.row = append(p.row[:0], `{"op":"put","data":{`...)
	if row.Op == lake.Delete {
		p.row = append(p.row[:0], `{"op":"delete","data":{`...)
	}
	for i := range row.Values {
		value := &row.Values[i]
		if i > 0 {
			p.row = append(p.row, ',')
		}
		p.row = append(appendText(p.row, p.columns[i].Name), ':')
		switch {
		case value.Null:
			p.row = append(p.row, "null"...)
			continue
		case p.columns[i].Type == lake.Binary:
			value.Text = base64.StdEncoding.EncodeToString([]byte(value.Text))
		default:
			value.Text = strings.ToValidUTF8(value.Text, "\uFFFD")
		}
		p.row = appendText(p.row, value.Text)
	}
	if p.row = append(p.row, "}}"...); len(p.row) > p.room {
		return ErrRowSize.New(p.limit >> 10)
	}
	return nil
}

func appendText(b []byte, text string) []byte {
	b, _ = jsontext.AppendQuote(b, text) // it fails only on text that is not UTF-8
	return b
}

// Write passes on the messages of a recorded delivery, numbered from 1. The same rows give the same parts.
func (p *Parts) Write(d *ledgerpb.Delivery, seed [32]byte, rows iter.Seq2[*lake.Row, error], send func(part int, message []byte) error) error {
	head := p.head
	head.Delivery, head.Changes, head.Since, head.Count, head.SetAside = d.Id, d.Changes, d.Since, d.Rows, d.SetAside
	head.RowRoot, head.Seed = d.RowRoot, hex.EncodeToString(seed[:])
	var list []byte
	count := 0
	flush := func(last bool) error {
		head.Part, head.Last = head.Part+1, last
		message, err := json.Marshal(head)
		if err != nil {
			return err
		}
		message = append(append(append(message[:len(message)-1], `,"rows":[`...), list...), "]}"...)
		list, count = list[:0], 0
		return send(head.Part, message)
	}
	for row, err := range rows {
		if err == nil {
			err = p.Fit(row)
		}
		if err == nil && (count == partRows || count > 0 && len(list)+len(p.row) >= p.room) {
			err = flush(false)
		}
		if err != nil {
			return err
		}
		if count++; count > 1 {
			list = append(list, ',')
		}
		list = append(list, p.row...)
	}
	return flush(true)
}

// Roots reads messages as a client has saved them, one after another, and passes on the row root of
// each delivery that it has whole. Of one that was cut off by another, or by the end, it passes "".
func Roots(saved io.Reader, use func(delivery, root string) error) error {
	var last Part
	var tree *lake.Tree
	var salts *lake.Salts
	for number, messages := 1, json.NewDecoder(saved); ; number++ {
		var m struct {
			Part
			Rows []struct {
				Op   string
				Data map[string]*string
			}
		}
		err := messages.Decode(&m)
		ended := errors.Is(err, io.EOF)
		if last.Delivery != "" && !last.Last && (ended || err == nil && m.Delivery != last.Delivery) {
			if err := use(last.Delivery, ""); err != nil {
				return err
			}
		}
		seed, _ := hex.DecodeString(m.Seed) // its length tells
		switch {
		case ended:
			return nil
		case err != nil || m.Format != partFormat || len(seed) != 32:
			return ErrParts.New(number)
		case m.Delivery == last.Delivery && m.Part.Part <= last.Part: // a client may get a message twice
			continue
		case m.Delivery != last.Delivery && m.Part.Part == 1:
			tree, salts = &lake.Tree{Algorithm: lake.AlgorithmOf(m.RowRoot)}, lake.NewSalts([32]byte(seed))
		case m.Delivery != last.Delivery || m.Part.Part != last.Part+1 || tree == nil:
			return ErrParts.New(number)
		}
		for _, r := range m.Rows {
			op, known := map[string]lake.Op{"put": lake.Put, "delete": lake.Delete}[r.Op]
			if !known || len(r.Data) != len(m.Columns) {
				return ErrParts.New(number)
			}
			row := lake.Row{Op: op, Salt: salts.Next()}
			for _, name := range m.Columns {
				value := lake.Value{Null: true}
				if text := r.Data[name]; text != nil {
					value = lake.Value{Text: *text}
				}
				row.Values = append(row.Values, value)
			}
			tree.Add(&row)
		}
		if last = m.Part; m.Last {
			if err := use(m.Delivery, tree.Root()); err != nil {
				return err
			}
		}
	}
}
