package activity

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/gateway/trail"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Line is one request, or one thing that the node did.
type Line struct {
	ID        string    `json:"id" doc:"The part before the dot is its anchor's id"`
	Time      time.Time `json:"time"`
	Kind      string    `json:"kind" enum:"signin,admin,data,change,read"`
	Account   string    `json:"account,omitempty" doc:"For a failed sign-in, the one that was tried"`
	Name      string    `json:"name,omitempty" doc:"As it was at the time"`
	Role      string    `json:"role,omitempty"`
	Agency    string    `json:"agency,omitempty"`
	Address   string    `json:"address,omitempty"`
	Via       string    `json:"via" enum:"api,console,node,folder"`
	Route     string    `json:"route"`
	Target    string    `json:"target,omitempty" doc:"What stood for the route's wildcards"`
	Concerned string    `json:"concerned,omitempty" doc:"The records and accounts that were changed or made"`
	Status    string    `json:"status,omitempty"`
	Refusal   string    `json:"refusal,omitempty" doc:"The error's code; absent on success"`
	Unlogged  uint64    `json:"unlogged,omitempty" doc:"Strangers' requests, since the line before, that came too fast to get lines of their own"`
}

func lineOf(l trail.Line) Line {
	d := l.Details
	return Line{
		l.ID, l.Time, d[atKind], l.Subject, d[atName], d[atRole], d[atAgency], d[atAddress],
		d[atVia], d[atRoute], d[atTarget], d[atConcerned], d[atStatus], l.Refusal, l.Amount,
	}
}

// Filter chooses lines.
type Filter struct {
	Account string `query:"account" doc:"An id or a username"`
	Kind    string `query:"kind" enum:"signin,admin,data,change,read"`
	Text    string `query:"q" doc:"Part of any value, such as a route, an entry's code or an address"`
	From    string `query:"from" doc:"The first day, as 2026-01-05, by China Standard Time"`
	To      string `query:"to" doc:"The last day"`
	Refused bool   `query:"refused" doc:"Only what was refused"`
}

// Search is a page of what a filter chooses.
type Search struct {
	Filter
	page.Request
}

func (s *Service) query(ctx context.Context, who access.Principal, f Filter) (q trail.Query, err error) {
	if err := who.Require(access.Auditor); err != nil {
		return q, err
	}
	if f.Kind != "" && !slices.Contains(Kinds, f.Kind) {
		return q, fault.ErrChoice.New(f.Kind, strings.Join(Kinds, ", ")).At("kind")
	}
	if q.From, q.Until, err = trail.Days(f.From, f.To); err != nil {
		return q, err
	}
	if q.Refused = f.Refused; f.Account != "" {
		q.Subjects = []string{f.Account} // an application, or an auditor of another node
		if account, err := s.accounts.Get(ctx, who, f.Account); err == nil {
			q.Subjects = []string{account.ID}
		} else if !fault.ErrNotFound.Is(err) {
			return q, err
		}
	}
	if text := appendFolded(nil, strings.TrimSpace(f.Text)); len(text) > 0 || f.Kind != "" {
		var folded []byte
		has := func(value string) bool {
			folded = appendFolded(folded[:0], value)
			return bytes.Contains(folded, text)
		}
		q.KeepName = f.Kind + " " + string(text)
		q.Keep = func(l trail.Line) bool {
			return l.Details[atKind] == cmp.Or(f.Kind, l.Details[atKind]) && (has(l.Refusal) || has(l.Subject) || slices.ContainsFunc(l.Details, has))
		}
	}
	return q, s.drain(ctx)
}

// appendFolded evens out case, and the slash of an entry's code in a record's key with its dash in a path.
func appendFolded(to []byte, text string) []byte {
	for _, c := range text {
		switch {
		case c >= utf8.RuneSelf:
			to = utf8.AppendRune(to, unicode.ToLower(c))
		case c == '/':
			to = append(to, '-')
		case 'A' <= c && c <= 'Z':
			to = append(to, byte(c-'A'+'a'))
		default:
			to = append(to, byte(c))
		}
	}
	return to
}

// Lines pages the log, newest first. Each line has been checked against its anchor.
func (s *Service) Lines(ctx context.Context, who access.Principal, in Search) (page.Of[Line], error) {
	q, err := s.query(ctx, who, in.Filter)
	if err != nil {
		return page.Of[Line]{}, err
	}
	q.Request = in.Request
	lines, err := s.Log.Lines(ctx, q)
	if err != nil {
		return page.Of[Line]{}, err
	}
	return page.Map(lines, func(l trail.Line) (Line, error) { return lineOf(l), nil })
}

// ExportRequest chooses lines and a format.
type ExportRequest struct {
	Filter
	Format string `query:"format" enum:"csv,jsonl,xlsx" doc:"csv by default"`
}

func (in ExportRequest) format() tabular.Format {
	return cmp.Or(tabular.Format(in.Format), tabular.CSV)
}

// Filename suggests a name for the export.
func (in ExportRequest) Filename() string { return "activity." + string(in.format()) }

var exported = []string{"id", "time", "kind", "account", "name", "role", "agency", "address", "via", "route", "target", "concerned", "status", "refusal", "unlogged"}

// Export writes all the lines that a filter chooses, newest first.
func (s *Service) Export(ctx context.Context, who access.Principal, in ExportRequest, w io.Writer) error {
	q, err := s.query(ctx, who, in.Filter)
	if err != nil {
		return err
	}
	out, err := tabular.NewWriter(w, in.format(), exported)
	if err != nil {
		return err
	}
	err = s.Log.Each(ctx, q, func(line trail.Line) error {
		l := lineOf(line)
		return out.Write([]string{
			l.ID, l.Time.In(platform.Zone).Format(time.RFC3339Nano), l.Kind, l.Account, l.Name, l.Role, l.Agency, l.Address,
			l.Via, l.Route, l.Target, l.Concerned, l.Status, l.Refusal, strconv.FormatUint(l.Unlogged, 10),
		})
	})
	if err != nil {
		return err
	}
	return out.Close()
}

// Prove returns the path from a line to its anchor.
func (s *Service) Prove(ctx context.Context, who access.Principal, id string) (trail.Proof, error) {
	if err := who.Require(access.Auditor); err != nil {
		return trail.Proof{}, err
	}
	_, proof, err := s.Log.Prove(ctx, id, func(string) bool { return true })
	return proof, err
}
