package serving

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/lookup"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Limits on a page. It ends early, with a cursor, at so many bytes or after looking at so many rows.
const (
	DefaultLimit = 100
	pageBytes    = 8 << 20
	pageWork     = 100_000
)

// Faults in paging.
var (
	ErrLimit = fault.Define(fault.Invalid, "interface.limit",
		"give a number from 1 to %d", "请填写 1 至 %d 的整数")
	ErrWithdrawn = fault.Define(fault.Conflict, "interface.withdrawn",
		"a batch of the data that you were reading has been withdrawn; start again without the cursor",
		"您正在读取的数据中有批次已被撤回，请去掉 cursor 重新开始")
)

// page answers Rows and Changes, which differ only in what the caller holds already: for Rows,
// nothing. All pages of one reading are of the batches that were current at the first.
func (s *Service) page(ctx context.Context, c *call) error {
	err := c.Parameters.only("where", "limit", "cursor")
	if c.Operation == Changes {
		err = c.Parameters.only("", "since", "limit", "cursor")
	}
	if err != nil {
		return err
	}
	limit, err := strconv.Atoi(cmp.Or(c.Parameters.get("limit"), strconv.Itoa(DefaultLimit)))
	if err != nil || limit < 1 || limit > page.MaxLimit {
		return ErrLimit.New(page.MaxLimit).At("limit")
	}
	sc, current, err := s.open(ctx, c)
	if err != nil {
		return err
	}
	where, err := sc.where(c.Parameters["where"])
	if err != nil {
		return err
	}
	at, err := s.start(ctx, c, sc, current)
	if err != nil {
		return err
	}
	data, err := s.index.AsOf(ctx, current, at.Batches)
	if err != nil {
		return err
	} else if data.Withdrawn {
		return ErrWithdrawn.New()
	}
	held, err := s.index.AsOf(ctx, current, at.Since)
	if err != nil {
		return err
	} else if held.Batches.Last() > data.Batches.Last() && !held.Withdrawn {
		return lookup.ErrPreparing.New() // the caller is ahead of the index, and must not be led back
	}
	more, err := c.appendPage(sc, where, data, held, &at, limit)
	if err != nil {
		return err
	}
	if more {
		c.body = appendText(c.body, "next", s.seal(c.Operation, c.Grant, at))
	} else {
		c.body = appendText(c.body, "checkpoint", s.seal(checkpoint, c.Grant, place{Batches: at.Batches, Terms: at.Terms}))
	}
	c.end(data)
	return nil
}

// where compiles a caller's conditions over what the grant shows, so they can test nothing else.
func (sc *scope) where(texts []string) (*view.View, error) {
	var spec view.Spec
	for i, text := range texts {
		condition, err := view.ParseCondition(text)
		if err != nil {
			return nil, fault.From(err).At(fmt.Sprintf("where[%d]", i))
		}
		spec.Filter = append(spec.Filter, condition)
	}
	where, err := view.Compile(sc.Columns, spec, nil)
	if err != nil {
		for _, problem := range fault.From(err).Problems() {
			problem.Field = "where"
		}
	}
	return where, err
}

// meets tests a row without the hidden watermark, or a condition would miss each value that it has changed.
func (sc *scope) meets(where *view.View, values, shown []lake.Value) bool {
	if sc.unmarked != nil {
		shown = sc.unmarked.Show(nil, values)
	}
	return where.Keep(shown)
}

// appendPage moves at to the first row that it leaves for the next page, and reports whether there is one.
func (c *call) appendPage(sc *scope, where *view.View, data, held *lookup.Snapshot, at *place, limit int) (more bool, err error) {
	c.body = append(c.body, `{"`+c.Operation+`":[`...)
	var before, after []lake.Value
	looked := 0
	for change, err := range data.Changes(held, lookup.ID(at.From)) {
		if err != nil {
			return false, err
		}
		// What the grant shows is compared, so a change to a hidden value does not show that it happened.
		before, after = sc.show(before[:0], change.Old), sc.show(after[:0], change.New)
		shows := !slices.Equal(before, after) && (len(after) == 0 || sc.meets(where, change.New, after))
		if looked++; looked > pageWork || shows && (c.rows == uint64(limit) || len(c.body) > pageBytes) {
			at.From, more = change.ID[:], true
			break
		}
		if shows {
			c.appendChange(sc, change.ID, before, after)
		}
	}
	c.body = append(c.body, ']')
	return more, nil
}

func (c *call) appendChange(sc *scope, id lookup.ID, before, after []lake.Value) {
	c.rows++
	c.body = appendText(append(appendComma(c.body), '{'), "id", sc.rowID(id))
	if len(after) > 0 {
		if c.Operation == Changes {
			c.body = appendText(c.body, "op", "put")
		}
		c.body = sc.appendObject(append(c.body, `,"row":`...), after, false)
	} else if c.body = appendText(c.body, "op", "delete"); sc.Columns.Keyed() {
		c.body = sc.appendObject(append(c.body, `,"key":`...), before, true)
	}
	c.body = append(c.body, '}')
}
