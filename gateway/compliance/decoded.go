package compliance

import (
	"cmp"
	"context"
	"slices"
)

const (
	reportsBudget = 64 << 20
	grantBytes    = 1500 // of one in a report
)

// decoded spares each page of a report the reading of all its grants. Its digest is held against the
// ledger every time. Readers share it, and change nothing in it.
type decoded struct {
	Head
	digest   string
	grants   []*GrantReport
	agencies map[string]excerpt
}

// excerpt is the grants that an agency's people may see.
type excerpt struct {
	grants  []*GrantReport
	summary Summary
}

func (s *Service) report(ctx context.Context, id string) (*decoded, Anchor, error) {
	if last, known := s.reports.Get(id); known {
		if anchor, err := s.checked(ctx, id); err != nil || anchor.Digest == last.digest {
			return last, anchor, err
		}
	}
	var report Report
	anchor, err := s.read(ctx, id, reportKind, &report)
	if err != nil {
		return nil, Anchor{}, err
	}
	d := &decoded{Head: report.Head, digest: anchor.Digest, agencies: map[string]excerpt{}}
	for i, g := range report.Grants {
		d.grants = append(d.grants, &report.Grants[i])
		for _, party := range slices.Compact([]string{g.Provider, g.Consumer}) {
			d.agencies[party] = excerpt{grants: append(d.agencies[party].grants, &report.Grants[i])}
		}
	}
	for party, e := range d.agencies {
		d.agencies[party] = excerpt{e.grants, summarize(nil, copies(e.grants))}
	}
	s.reports.Put(id, d, min(len(d.grants)*grantBytes, reportsBudget/2)) // the largest need it most
	return d, anchor, nil
}

// of gives an agency's excerpt, even if it has no grants.
func (d *decoded) of(agency string) excerpt {
	if e, found := d.agencies[agency]; found {
		return e
	}
	return excerpt{summary: summarize(nil, nil)}
}

func (f Filter) narrow(grants []*GrantReport) []*GrantReport {
	if f.Result == "" && f.Risk == "" {
		return grants
	}
	return slices.DeleteFunc(slices.Clone(grants), func(g *GrantReport) bool {
		return cmp.Or(f.Result, g.Result) != g.Result || cmp.Or(f.Risk, g.Risk) != g.Risk
	})
}

func copies(grants []*GrantReport) []GrantReport {
	all := make([]GrantReport, len(grants))
	for i, g := range grants {
		all[i] = *g
	}
	return all
}
