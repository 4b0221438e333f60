package catalog

import (
	"bytes"
	"cmp"
	"context"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Findings of the catalog's own check of the stored copy.
var (
	ErrCopy = fault.Define(fault.Conflict, "verify.copy",
		"this node's copy of version %d differs from the chain's; delete the index folder to rebuild it",
		"本节点保存的第 %d 版与链上记录不一致，请删除索引目录后重建")
	ErrNote = fault.Define(fault.Conflict, "verify.note",
		"the off-chain part of version %d is missing or does not match its digest", "第 %d 版的链下内容缺失或与摘要不符")
)

// Check examines one of this node's entries against a version's content. It reports false if it
// had nothing to look at. An error means that it could not look, not that something is wrong.
type Check func(ctx context.Context, entry *ledgerpb.Entry, content *ledgerpb.Content) (checked bool, problems fault.List, err error)

type beganKey struct{}

// Began tells a Check when its request's checks began. What it has read since then is fresh, so
// that it need not read one resource again for each of thousands of entries.
func Began(ctx context.Context) time.Time {
	began, _ := ctx.Value(beganKey{}).(time.Time)
	return began
}

// CheckCopy adds a check that something stored for an entry matches the chain. Call it before serving.
func (s *Service) CheckCopy(check Check) { s.copyChecks = append(s.copyChecks, check) }

// CheckResource adds a check that an attached resource has the entry's structure. Call it before serving.
func (s *Service) CheckResource(check Check) { s.resourceChecks = append(s.resourceChecks, check) }

// Verification is the ledger's record of a check (校验) of an entry.
type Verification struct {
	Code     string      `json:"code"`
	Version  uint32      `json:"version"`
	Passed   bool        `json:"passed"`
	Metadata string      `json:"metadata" enum:"passed,failed" doc:"The entry is complete and coherent"`
	Copy     string      `json:"copy" enum:"passed,failed,unchecked" doc:"The stored copy matches the chain"`
	Resource string      `json:"resource" enum:"passed,failed,unchecked" doc:"The attached resource has the entry's structure"`
	Time     time.Time   `json:"time"`
	Node     string      `json:"node"`
	Place    index.Place `json:"place"`
	// Findings are for insiders, on the node that made them.
	Findings fault.List `json:"-"`
}

func (s *Service) verification(ctx context.Context, item index.Item, insider bool) (*Verification, error) {
	v := item.GetVerification()
	if v == nil {
		return nil, nil //nolint:nilnil // never verified
	}
	view := &Verification{
		Code: v.Code, Version: v.Version, Metadata: v.Metadata, Copy: v.Copy, Resource: v.Resource,
		Passed: v.Metadata != rules.Failed && v.Copy != rules.Failed && v.Resource != rules.Failed,
		Time:   item.Time(), Node: item.Stamp.Node, Place: item.Place,
	}
	if !insider {
		return view, nil
	}
	_, err := s.platform.Notes.Get(ctx, v.Findings, &view.Findings)
	return view, err
}

// Verify checks an entry's published version, or its draft if there is none, and records the result.
func (s *Service) Verify(ctx context.Context, p access.Principal, code string) (*Verification, error) {
	results, err := s.VerifyAll(ctx, p, []Ref{{Code: code}})
	if err != nil || results[0].Err != nil {
		return nil, cmp.Or(err, firstErr(results))
	}
	item, err := s.platform.Index.Revision(ledgerpb.VerificationKey(results[0].Code), results[0].Revision)
	if err != nil {
		return nil, err
	}
	return s.verification(ctx, item, true)
}

func firstErr(results []Result) error {
	for _, r := range results {
		if r.Err != nil {
			return r.Err
		}
	}
	return nil
}

// VerifyAll is Verify for many entries. A result's revision is that of the verification.
func (s *Service) VerifyAll(ctx context.Context, p access.Principal, refs []Ref) ([]Result, error) {
	roles := []access.Role{access.Cataloger, access.Approver, access.Reviewer, access.Auditor, access.Worker}
	if err := cmp.Or(p.Require(roles...), checkBulk("entries", len(refs))); err != nil {
		return nil, err
	}
	chain, err := s.readChain(ctx, p, refs, shown)
	if err != nil {
		return nil, err
	}
	b := bulk{service: s, who: p}
	for _, ref := range refs {
		b.add(ctx, ref.Code, []any{rules.Verify, ref}, func() (*ledgerpb.Command, error) {
			item, err := s.Find(p, ref.Code)
			if err != nil {
				return nil, err
			}
			if !s.Insider(p, item.GetEntry()) {
				return nil, rules.ErrOtherAgency.New()
			}
			found, err := b.inspect(ctx, item.GetEntry(), shown(item.GetEntry()), chain)
			return &ledgerpb.Command{Body: &ledgerpb.Command_Verify{Verify: found}}, err
		})
	}
	return b.commit(ctx)
}

// chainCopies holds, by key, the digests of versions as a peer has them.
type chainCopies map[string][]byte

func (s *Service) readChain(ctx context.Context, p access.Principal, refs []Ref, pick func(*ledgerpb.Entry) *ledgerpb.VersionRef) (chainCopies, error) {
	var keys []string
	for _, ref := range refs {
		if item, err := s.Find(p, ref.Code); err == nil { // a failure is reported with its entry
			keys = append(keys, ledgerpb.VersionKey(item.GetEntry().Code, pick(item.GetEntry()).Number))
		}
	}
	values, err := s.platform.Ledger.Conn().Values(ctx, keys...)
	chain := make(chainCopies, len(values))
	for i, value := range values {
		if record, err := ledgerpb.Decode(value); err == nil {
			chain[keys[i]] = record.Digest(value)
		}
	}
	return chain, err
}

// inspect makes the two findings that only a node can. The chaincode adds the third.
func (b *bulk) inspect(ctx context.Context, entry *ledgerpb.Entry, ref *ledgerpb.VersionRef, chain chainCopies) (*ledgerpb.Verification, error) {
	if b.began.IsZero() {
		b.began = time.Now()
	}
	ctx = context.WithValue(ctx, beganKey{}, b.began)
	s, reader := b.service, b.service.platform.Index.Reader()
	stored := reader.Item(ledgerpb.VersionKey(entry.Code, ref.Number))
	content := stored.GetVersion().GetContent()
	if content == nil {
		return nil, cmp.Or[error](reader.Err, ErrCopy.New(ref.Number))
	}
	var findings fault.List
	if err := rules.CheckComplete(entry.Level, content, reader.Record); err != nil {
		findings = fault.From(err).Problems()
	}
	if entry.Live != nil && !rules.SameStructure(reader.Content(entry.Code, entry.Live), content) {
		entry = proto.CloneOf(entry)
		entry.Epoch++ // what was collected for the old structure is not this version's resource
	}
	copyChecks := []Check{func(ctx context.Context, _ *ledgerpb.Entry, _ *ledgerpb.Content) (bool, fault.List, error) {
		return true, s.checkStored(ctx, entry, stored, chain[stored.Key], ref), reader.Err
	}}
	var resourceChecks []Check
	if entry.Node == s.platform.NodeID {
		copyChecks, resourceChecks = append(copyChecks, s.copyChecks...), s.resourceChecks
	}
	found := &ledgerpb.Verification{Code: entry.Code, Version: ref.Number}
	var err error
	if found.Copy, err = runChecks(ctx, copyChecks, entry, content, &findings); err != nil {
		return nil, err
	}
	if found.Resource, err = runChecks(ctx, resourceChecks, entry, content, &findings); err != nil {
		return nil, err
	}
	if len(findings) > 0 {
		found.Findings, err = b.note(findings)
	}
	return found, err
}

func (s *Service) checkStored(ctx context.Context, entry *ledgerpb.Entry, stored index.Item, onChain []byte, ref *ledgerpb.VersionRef) (problems fault.List) {
	if !bytes.Equal(stored.Hash(), onChain) || !bytes.Equal(ref.Digest, onChain) {
		problems.Add(ErrCopy.New(ref.Number))
	}
	if note := stored.GetVersion().Content.Private; note != "" && entry.Node == s.platform.NodeID {
		if held, _ := s.platform.Notes.Get(ctx, note, new(Private)); !held { // a damaged note is not held
			problems.Add(ErrNote.New(ref.Number))
		}
	}
	return problems
}

func runChecks(ctx context.Context, checks []Check, entry *ledgerpb.Entry, content *ledgerpb.Content, findings *fault.List) (string, error) {
	result := rules.NotChecked
	for _, check := range checks {
		checked, problems, err := check(ctx, entry, content)
		switch {
		case err != nil:
			return "", err
		case len(problems) > 0:
			result, *findings = rules.Failed, append(*findings, problems...)
		case checked && result == rules.NotChecked:
			result = rules.Passed
		}
	}
	return result, nil
}
