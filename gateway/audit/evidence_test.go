package audit_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/gateway/audit"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/network/embedded"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// note logs lines, which are anchored together unless a minute ends between them.
func (c *city) note(whats ...string) {
	for _, what := range whats {
		c.Must(c.Activity.Note(c.t.Context(), what, "", ""))
	}
	c.Must(c.Activity.Log.Flush(c.t.Context()))
}

func (c *city) collectEvidence(in audit.InquiryRequest) []byte {
	in.Purpose = "年度审计"
	inquiry, err := c.Audit.Inquire(c.t.Context(), gatewaytest.Auditor, in)
	c.Must(err)
	bundle, err := c.Audit.Collect(c.t.Context(), inquiry.Ticket+"\r\n")
	c.Must(err)
	var file bytes.Buffer
	c.Must(bundle.Write(&file))
	return file.Bytes()
}

// outside is what an auditor with only a bundle checks, after edit has had its way with one of the files.
func (c *city) outside(bundle []byte, name string, edit func(string) string) audit.Subject {
	original, err := zip.NewReader(bytes.NewReader(bundle), int64(len(bundle)))
	c.Must(err)
	var edited bytes.Buffer
	archive := zip.NewWriter(&edited)
	for _, file := range original.File {
		content, err := fs.ReadFile(original, file.Name)
		c.Must(err)
		if file.Name == name {
			content = []byte(edit(string(content)))
		}
		w, err := archive.Create(file.Name)
		c.Must(err)
		_, err = w.Write(content)
		c.Must(err)
	}
	c.Must(archive.Close())
	evidence, err := audit.OpenEvidence(bytes.NewReader(edited.Bytes()), int64(edited.Len()))
	c.Must(err)
	return audit.Subject{Chain: evidence.Chain(), Chaincode: evidence.Chaincode(), Evidence: evidence, Trust: new(trustOf(c.t, c.Node))}
}

func without(word string) func(string) string {
	return func(text string) string {
		return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(text)), func(line string) bool { return strings.Contains(line, word) }), "")
	}
}

func TestEvidenceShowsWhatWasChangedOrLeftOut(t *testing.T) {
	t.Parallel()
	c := newCity(t)
	c.note("first", "second", "third")
	c.note("alone")
	c.Must(c.Activity.Note(t.Context(), "latest", "", ""))
	bundle := c.collectEvidence(audit.InquiryRequest{Chain: true, Logs: c.Audit.Logs()})
	c.note("afterwards")
	if report := c.passes(c.outside(bundle, "", nil)); !strings.Contains(fmt.Sprint(report.Checked), "all 5 log lines") {
		t.Errorf("the report is %+v", report)
	}
	ownPeer := c.outside(bundle, "", nil)
	ownPeer.Chain = embedded.ReadBlocks(c.path("ledger"))
	c.passes(ownPeer)

	replace := func(old, with string) func(string) string {
		return func(text string) string { return strings.Replace(text, old, with, 1) }
	}
	const lines = "lines.jsonl"
	c.finds(c.outside(bundle, lines, replace("second", "other")), audit.PartLog, "are not the")
	c.finds(c.outside(bundle, lines, without("second")), audit.PartLog, "lines of the log activity under anchor/")
	c.finds(c.outside(bundle, lines, without("alone")), audit.PartLog, "are missing")
	c.finds(c.outside(bundle, lines, replace(`"anchor":"`, `"anchor":"9`)), audit.PartLog, "under no anchor")
	c.finds(c.outside(bundle, lines, replace(`"salt":"`, `"salt":"0`)), audit.PartLog, "line 1 is not")
	c.finds(c.outside(bundle, lines, replace(`"values":`, `"values":["as jq shows it"],"VALUES":`)), audit.PartLog, "line 1 is not")
	c.finds(c.outside(bundle, "evidence.json", replace(`"refusal"`, `"remark"`)), audit.PartLog, "columns")
	c.finds(c.outside(bundle, "evidence.json", replace(`"inquiry": "`, `"inquiry": "9`)), audit.PartLog, "no answered inquiry")
	c.finds(c.outside(bundle, "blocks.bin", replace("养老机构", "养老机关")), audit.PartChain, "do not match the hash")
	c.finds(c.outside(bundle, "blocks.bin", func(text string) string { return text[:len(text)-9] }), audit.PartChain, "could not be read")

	impostor := newCity(t)
	c.finds(c.outside(impostor.collectEvidence(audit.InquiryRequest{Chain: true}), "", nil), audit.PartChain, "not the chain that the trust file pins")

	yesterday := time.Now().AddDate(0, 0, -2).Format(time.DateOnly)
	earlier := c.outside(c.collectEvidence(audit.InquiryRequest{Chain: true, Logs: c.Audit.Logs(), To: yesterday}), "", nil)
	if report := c.passes(earlier); report.Anchors != 0 {
		t.Errorf("a period before the logs began has %d anchors", report.Anchors)
	}

	c.Must(os.RemoveAll(c.path("lake", "batches", "logs")))
	c.finds(c.outside(c.collectEvidence(audit.InquiryRequest{Chain: true, Logs: c.Audit.Logs()}), "", nil), audit.PartLog, "are missing")
	c.finds(c.subject(), audit.PartLog, "anchor/")
}

func TestABundleHasEachFileOnce(t *testing.T) {
	var bundle bytes.Buffer
	archive := zip.NewWriter(&bundle)
	_, first := archive.Create("lines.jsonl")
	_, second := archive.Create("./Lines.jsonl")
	if err := errors.Join(first, second, archive.Close()); err != nil {
		t.Fatal(err)
	}
	if _, err := audit.OpenEvidence(bytes.NewReader(bundle.Bytes()), int64(bundle.Len())); !audit.ErrTwice.Is(err) {
		t.Errorf("got %v", err)
	}
}

func TestEvidenceNeedsAnAuditorAndThenItsTicket(t *testing.T) {
	t.Parallel()
	c := gatewaytest.Start(t)
	in := audit.InquiryRequest{Purpose: "专项审计", Chain: true}
	if _, err := c.Audit.Inquire(t.Context(), gatewaytest.SysAdmin, in); !fault.ErrRole.Is(err) {
		t.Errorf("an administrator asking: %v", err)
	}
	inquiry, err := c.Audit.Inquire(t.Context(), gatewaytest.Auditor, in)
	c.Must(err)
	if seen, err := c.Audit.Inquiry(t.Context(), gatewaytest.SysAdmin, inquiry.ID); err != nil || seen.Ticket != "" {
		t.Errorf("an administrator sees %+v (%v)", seen, err)
	}
	for _, ticket := range []string{"", inquiry.ID, inquiry.Ticket[:len(inquiry.Ticket)-1], "9" + inquiry.Ticket} {
		if _, err := c.Audit.Collect(t.Context(), ticket); !audit.ErrTicket.Is(err) {
			t.Errorf("the ticket %q: %v", ticket, err)
		}
	}
	for range 2 { // a download may have to be repeated
		_, err = c.Audit.Collect(t.Context(), inquiry.Ticket)
		c.Must(err)
	}
	if inquiry, err = c.Audit.Inquiry(t.Context(), gatewaytest.Auditor, inquiry.ID); err != nil || inquiry.AnsweredAt == nil {
		t.Errorf("after collecting: %+v (%v)", inquiry, err)
	}
}
