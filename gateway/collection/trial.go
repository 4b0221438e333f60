package collection

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/quality"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// TryFile reads a file as an upload would and checks its rows, but collects nothing. It needs no
// task, and with draft no published entry.
func (s *Service) TryFile(ctx context.Context, who access.Principal, code string, draft bool, name string, file io.Reader, options Options) (*quality.Report, error) {
	r := &run{Run: Run{ID: newID(), Input: Input{Name: cmp.Or(quality.Excerpt(name), "upload"), Options: options}}}
	read := func(content *ledgerpb.Content, check func(lake.Row, *fault.Error) error) (notes []fault.Text, err error) {
		if r.Input.Digest, r.Input.Size, err = s.uploads.stage(ctx, r.ID, file); err != nil {
			return nil, err
		}
		defer func() { _ = s.uploads.release(context.WithoutCancel(ctx), r) }() // the sweep takes what this leaves
		rows, err := s.uploads.open(ctx, r, &plan{task: &ledgerpb.Task{Mode: rules.ModeAppend}, content: content, typed: typedItems(content.Items)})
		if err != nil {
			return nil, err
		}
		defer rows.close()
		for {
			row, err := rows.next()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return nil, err
			}
			if err := check(row, rows.flaw()); err != nil {
				return nil, err
			}
		}
		for _, note := range rows.remarks() {
			notes = append(notes, fault.Text{EN: note.In("en"), ZH: note.In("zh")})
		}
		return notes, nil
	}
	return s.quality.Try(ctx, who, quality.Trial{Entry: code, Draft: draft, Source: r.Input.Name, Read: read})
}
