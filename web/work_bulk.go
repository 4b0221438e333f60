package web

import (
	"strconv"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/proto/fault"
)

func init() {
	post("/work/steps/{action}", inBulk(stepAll), showWork)
	post("/work/edit", inBulk(editAll), showWork)
	post("/work/handover", inBulk(handOverAll), showWork)
	post("/work/verify", inBulk(verifyAll), showWork)
}

var errNoSelection = fault.Define(fault.Invalid, "console.no_selection", "select at least one row", "请至少选择一行")

// selection returns the selected rows or, if the user chose them all, every entry of the list.
func (r *request) selection() ([]catalog.Ref, error) {
	var refs []catalog.Ref
	if r.value("everything") != "" {
		q, err := r.workQuery()
		if err != nil {
			return nil, err
		}
		// Nothing is acted on that came into the list, or changed, after the user looked at it.
		seen, _ := strconv.ParseInt(r.value("everything"), 10, 64)
		err = r.gw.Catalog.Each(r.ctx, r.who, q, func(entry catalog.Summary) error {
			if len(refs) > catalog.MaxBulk {
				return fault.ErrTooMany.New(catalog.MaxBulk)
			}
			if entry.UpdatedAt.UnixMilli() <= seen {
				refs = append(refs, catalog.Ref{Code: entry.Code, Revision: entry.Revision})
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	} else {
		for _, value := range r.form["selected"] {
			code, text, _ := strings.Cut(value, "@")
			revision, _ := strconv.ParseUint(text, 10, 64)
			refs = append(refs, catalog.Ref{Code: code, Revision: revision})
		}
	}
	if refs == nil {
		return nil, errNoSelection.New()
	}
	return refs, nil
}

// bulkOutcome reports on an action that some entries refused.
type bulkOutcome struct {
	Done, Refused int
	// Refusals holds the first of them.
	Refusals []bulkRefusal
}

type bulkRefusal struct {
	Code     string
	Problems fault.List
}

const refusalsShown = 50

// inBulk runs an action on the selection. Each entry succeeds or fails by itself.
func inBulk(act func(*request, []catalog.Ref) ([]catalog.Result, error)) handler {
	return func(r *request) error {
		refs, err := r.selection()
		if err != nil {
			return err
		}
		results, err := act(r, refs)
		if err != nil {
			return err
		}
		var outcome bulkOutcome
		for _, result := range results {
			if result.Err == nil {
				outcome.Done++
			} else if outcome.Refused++; outcome.Refused <= refusalsShown {
				outcome.Refusals = append(outcome.Refusals, bulkRefusal{result.Code, r.fault(result.Err).Problems()})
			}
		}
		if outcome.Refused > 0 {
			return renderWork(r, &outcome)
		}
		// The rows have left the list, so the page that they were on may be gone.
		list := r.here()
		query := list.Query()
		query.Del("offset")
		list.RawQuery = query.Encode()
		return r.done(list.String(), "work.done", "Count", outcome.Done)
	}
}

func stepAll(r *request, refs []catalog.Ref) ([]catalog.Result, error) {
	return r.gw.Catalog.StepAll(r.ctx, r.who, refs, catalog.Step{Action: r.path("action"), Reason: r.value("reason")})
}

func handOverAll(r *request, refs []catalog.Ref) ([]catalog.Result, error) {
	to, err := r.required("agency")
	if err != nil {
		return nil, err
	}
	return r.gw.Catalog.HandOver(r.ctx, r.who, refs, to)
}

// verifyAll reports an entry that fails its verification as refused, with the findings.
func verifyAll(r *request, refs []catalog.Ref) ([]catalog.Result, error) {
	results, err := r.gw.Catalog.VerifyAll(r.ctx, r.who, refs)
	for i, result := range results {
		if result.Err == nil {
			entry, err := r.gw.Catalog.Get(r.ctx, r.who, result.Code)
			if results[i].Err = err; err == nil {
				results[i].Err = entry.Verification.Findings.Err()
			}
		}
	}
	return results, err
}

// editAll sets the fields that were filled in. Tags and links are added; ways of sharing replace.
func editAll(r *request, refs []catalog.Ref) ([]catalog.Result, error) {
	patch := catalog.Patch{
		Entries: refs, OnlyEmpty: r.value("only_empty") != "",
		ItemDefaults: catalog.ItemDefaults{Type: r.value("item_defaults.type"), Grade: r.value("item_defaults.grade")},
	}
	var err error
	if patch.Set, patch.Private, err = r.readContent(); err != nil {
		return nil, err
	}
	if patch.Set.SharingModes != nil && !patch.OnlyEmpty {
		patch.Clear = []string{"sharing_modes"}
	}
	return r.gw.Catalog.EditAll(r.ctx, r.who, patch)
}
