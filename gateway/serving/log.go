package serving

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/catalogchain/catalogchain/gateway/apps"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/trail"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// strangersPerSecond bounds the lines that callers with no working credential can add. Beyond it their
// calls are only counted, or anyone who can reach the node could fill its disk.
const strangersPerSecond = 100

// The details of a call's line, by place. A line holds no key, no condition and no row.
const (
	atOperation = iota
	atApplication
	atCredential // or, with no application, the account
	atAddress
	atRevision
	atFirstBatch
	atLastBatch
	atRowID
	atAnswer
	atMicroseconds
	atUnlogged
	details
)

// AnswerColumn is the column of a call's line that has the digest of the answer's body.
const AnswerColumn = "answer"

var callLog = trail.Kind{
	Name: "calls",
	Columns: []string{
		"grant", "refusal", "rows",
		"operation", "application", "credential", "address", "grant_revision", "first_batch", "last_batch", "row_id", AnswerColumn, "microseconds", "unlogged",
	},
	Describe: describeUses,
}

func (s *Service) record(ctx context.Context, c *call, refusal error, took time.Duration) (string, error) {
	if c.permit != nil {
		s.Observe(c.permit.Grant.Id, refusal, took)
	} else if c.who.Account == "" { // a person's refusal counts against the account
		s.Observe(c.caller.Grant, refusal, took)
	}
	var d [details]string
	line := trail.Line{Subject: c.Grant, Details: d[:]}
	if refusal != nil && apps.ErrCredential.Is(refusal) && !s.strangers.Allow() {
		s.unlogged.Add(1)
		return "", nil
	}
	if s.unlogged.Load() > 0 {
		d[atUnlogged] = digits(s.unlogged.Swap(0))
	}
	if slices.Contains(Operations, c.Operation) {
		d[atOperation] = c.Operation
	}
	if c.Address.IsValid() {
		d[atAddress] = c.Address.String()
	}
	if c.permit != nil {
		d[atRevision] = digits(c.permit.Revision)
	}
	d[atApplication], d[atCredential], d[atMicroseconds] = c.caller.App, cmp.Or(c.who.Account, c.caller.Credential), digits(uint64(took.Microseconds()))
	if refusal == nil {
		line.Amount, d[atRowID], d[atAnswer] = c.rows, c.rowID, lake.Digest(c.body)
		d[atFirstBatch], d[atLastBatch] = digits(c.batches.First()), digits(c.batches.Last())
		return s.log.AppendUnsynced(ctx, line)
	}
	if line.Refusal = fault.From(refusal).Code; ctx.Err() != nil && errors.Is(refusal, ctx.Err()) {
		line.Refusal = "request.interrupted"
	}
	// The anchor names the grant on the chain, so it must not be a caller's own text.
	if c.Grant != c.caller.Grant && s.platform.Index.Reader().Record(ledgerpb.GrantKey(c.Grant)) == nil {
		line.Subject = c.caller.Grant
	}
	return s.log.AppendUnsynced(ctx, line)
}

// digits leaves 0 empty.
func digits(n uint64) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatUint(n, 10)
}

func number(digits string) uint64 {
	if digits == "" {
		return 0
	}
	n, _ := strconv.ParseUint(digits, 10, 64) // as record wrote it
	return n
}

// describeUses ties an anchor to the grants and the source batches of its calls.
func describeUses(anchor *ledgerpb.Anchor) func(trail.Line) {
	uses := map[string]*ledgerpb.GrantUse{}
	return func(line trail.Line) {
		if line.Subject == "" {
			return
		}
		use := uses[line.Subject]
		if use == nil {
			use = &ledgerpb.GrantUse{Grant: line.Subject}
			uses[line.Subject], anchor.Uses = use, append(anchor.Uses, use)
		}
		if use.Calls++; line.Refusal != "" {
			use.Refused++
			return
		}
		use.Rows += line.Amount
		use.GrantRevision = max(use.GrantRevision, number(line.Details[atRevision]))
		if first := number(line.Details[atFirstBatch]); first > 0 {
			use.FirstBatch, use.LastBatch = min(cmp.Or(use.FirstBatch, first), first), max(use.LastBatch, number(line.Details[atLastBatch]))
		}
	}
}
