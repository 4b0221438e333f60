package catalog

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/notes"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// What a request did to one entry.
const (
	Created   = "created"
	Updated   = "updated"
	Unchanged = "unchanged"
	Rejected  = "rejected"
)

// Result is what became of one entry of a request. Entries succeed or fail each by itself.
type Result struct {
	Code     string `json:"code,omitempty"`
	Outcome  string `json:"outcome" enum:"created,updated,unchanged,rejected"`
	Revision uint64 `json:"revision,omitempty"`
	Err      error  `json:"-"`
}

// unchanged is how a build function says that there is nothing to write.
type unchanged Result

func (unchanged) Error() string { return Unchanged }

// bulk gathers one request's writes and the notes that they cite.
type bulk struct {
	service *Service
	who     access.Principal
	codes   []string
	writes  []*ledger.Write
	notes   []notes.Note
	began   time.Time // the first check
}

func (b *bulk) add(ctx context.Context, code string, asked any, build func() (*ledgerpb.Command, error)) {
	part := ledger.Part(ctx, strconv.Itoa(len(b.writes)))
	b.codes = append(b.codes, ParseCode(code))
	b.writes = append(b.writes, b.service.platform.Ledger.Prepare(part, b.who, asked, build))
}

// note returns the digest under which commit will store a value.
func (b *bulk) note(value any) (string, error) {
	note, err := notes.New(value)
	b.notes = append(b.notes, note)
	return note.Digest, err
}

// commit stores the notes first, so that no record ever cites one that is missing.
func (b *bulk) commit(ctx context.Context) ([]Result, error) {
	if err := b.service.platform.Notes.Put(ctx, b.notes...); err != nil {
		return nil, err
	}
	b.service.platform.Ledger.Commit(ctx, b.writes...)
	results := make([]Result, len(b.writes))
	for i, w := range b.writes {
		if same, ok := w.Err.(unchanged); ok { //nolint:errorlint // never wrapped
			results[i] = Result(same)
			continue
		}
		results[i] = Result{Code: b.codes[i], Outcome: Rejected, Err: w.Err}
		if w.Err == nil {
			_, code, _ := strings.Cut(w.Outcome.Key, "/")
			results[i] = Result{Code: code, Outcome: Updated, Revision: w.Outcome.Revision}
			if b.codes[i] == "" {
				results[i].Outcome = Created
			}
		}
	}
	return results, nil
}

// one turns the results of a request for a single entry into that entry.
func (s *Service) one(ctx context.Context, p access.Principal, results []Result, err error) (Entry, error) {
	if err != nil {
		return Entry{}, err
	}
	if results[0].Err != nil {
		return Entry{}, results[0].Err
	}
	return s.Get(ctx, p, results[0].Code)
}
