package rules

import (
	"cmp"
	"strconv"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Verify is the action that records a verification.
const Verify = "verify"

// verify records a check by the entry's own node or by an audit node.
func (t *transaction) verify(c *ledgerpb.Verification) (*stored, error) {
	entry, err := t.entry(c.Code)
	if err != nil {
		return nil, err
	}
	switch {
	case t.node().Kind == NodeAudit:
		err = t.as(auditor, worker)
	case entry.Node != t.Node:
		err = ErrOtherNode.New()
	default:
		err = actsFor(t.actor, entry.Agency, cataloger, approver, reviewer, auditor, worker)
	}
	if err != nil {
		return nil, err
	}
	version := t.get(ledgerpb.VersionKey(c.Code, c.Version)).GetVersion()
	if version == nil {
		return nil, fault.ErrNotFound.New(VersionNoun, strconv.Itoa(int(c.Version)))
	}
	metadata := Passed
	if CheckComplete(entry.Level, version.Content, t.get) != nil {
		metadata = Failed
	}
	return t.putVerification(entry, c.Version, metadata, c)
}

// putVerification joins the contract's own finding to those that only the node can make.
func (t *transaction) putVerification(entry *ledgerpb.Entry, version uint32, metadata string, found *ledgerpb.Verification) (*stored, error) {
	verification := &ledgerpb.Verification{
		Code: entry.Code, Version: version, Metadata: metadata, Findings: found.GetFindings(),
		Copy: cmp.Or(found.GetCopy(), NotChecked), Resource: cmp.Or(found.GetResource(), NotChecked),
	}
	var c checker
	c.choice("copy", verification.Copy, Results)
	c.choice("resource", verification.Resource, Results)
	c.digest("findings", verification.Findings)
	if err := c.err(); err != nil {
		return nil, err
	}
	return t.put(ledgerpb.VerificationKey(entry.Code), Verify,
		&ledgerpb.Record{Body: &ledgerpb.Record_Verification{Verification: verification}}), nil
}
