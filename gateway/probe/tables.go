package probe

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// How a table stands with its entry.
const (
	Unlinked = "unlinked"
	Matches  = "matches"
	Drifted  = "drifted"
	Revised  = "revised" // it differs from what is published, and the open work mends that
	Gone     = "gone"
)

// States names them for people.
var States = rules.Vocabulary{
	rules.NewTerm(Unlinked, "No entry", "未编目"),
	rules.NewTerm(Matches, "Matches", "结构一致"),
	rules.NewTerm(Drifted, "Drifted", "结构已变"),
	rules.NewTerm(Revised, "Revision pending", "修订待发布"),
	rules.NewTerm(Gone, "Gone", "表已删除"),
}

// Faults in linking a table to an entry.
var (
	ErrNotLinkable = fault.Define(fault.Invalid, "probe.not_linkable",
		"a table is described by a data entry of its source's agency", "只能关联数据源所属部门的数据目录")
	ErrLinked = fault.Define(fault.Conflict, "probe.linked",
		"the entry already describes the table %q", "该目录已关联表 %q")
)

var tableNoun = fault.Text{EN: "table", ZH: "表"}

// Table is a table as last read, beside its entry.
type Table struct {
	Name      string `json:"name"`
	Comment   string `json:"comment,omitempty"`
	View      bool   `json:"view,omitempty"`
	Columns   int    `json:"columns"`
	State     string `json:"state" enum:"unlinked,matches,drifted,revised,gone"`
	Entry     string `json:"entry,omitempty"`
	EntryName string `json:"entry_name,omitempty"`
	// Differences are from the published version, or from the draft of an entry that has none.
	Differences fault.List `json:"-"`
}

// Filter narrows a source's tables.
type Filter struct {
	Text  string `query:"q" doc:"Part of a table's name or comment"`
	State string `query:"state" enum:"unlinked,matches,drifted,revised,gone"`
	page.Request
}

// Tables pages a source's tables as last read.
func (s *Service) Tables(ctx context.Context, p access.Principal, id string, f Filter) (page.Of[Table], error) {
	if _, err := s.sources.Get(ctx, p, id); err != nil {
		return page.Of[Table]{}, err
	}
	tables, err := s.tables(ctx, p, id)
	return page.Slice(slices.DeleteFunc(tables, func(t Table) bool {
		return f.State != "" && t.State != f.State || !strings.Contains(strings.ToLower(t.Name+"\n"+t.Comment), strings.ToLower(f.Text))
	}), f.Request), err
}

func (s *Service) tables(ctx context.Context, p access.Principal, id string) ([]Table, error) {
	rows, err := s.probed(ctx, `source = $1`, id)
	tables, reader := make([]Table, len(rows)), s.platform.Index.Reader()
	for i, row := range rows {
		tables[i] = s.table(p, reader, row)
	}
	return tables, cmp.Or(err, reader.Err)
}

func (s *Service) table(p access.Principal, reader *index.Reader, row probed) Table {
	table := Table{Name: row.name, State: Unlinked}
	if row.structure != nil {
		table.Comment, table.View, table.Columns = row.structure.Comment, row.structure.View, len(row.structure.Columns)
	}
	entry := row.describedBy(reader)
	if entry == nil {
		return table
	}
	standing := cmp.Or(entry.Live, entry.Latest)
	table.Entry, table.State = entry.Code, Matches
	if !s.catalog.Insider(p, entry) { // it was handed over
		return table
	}
	table.EntryName, table.Differences = standing.Name, row.drift(reader.Content(entry.Code, standing))
	switch {
	case len(table.Differences) == 0:
	case row.structure == nil:
		table.State = Gone
	case len(row.drift(reader.Content(entry.Code, rules.Proposed(entry)))) == 0:
		table.State = Revised
	default:
		table.State = Drifted
	}
	return table
}

// describedBy returns the table's entry, unless it has none or that was discarded.
func (t probed) describedBy(reader *index.Reader) *ledgerpb.Entry {
	if entry := reader.Record(ledgerpb.EntryKey(t.entry)).GetEntry(); entry != nil && rules.State(entry) != rules.StateDiscarded {
		return entry
	}
	return nil
}

func (t probed) drift(content *ledgerpb.Content) fault.List {
	if t.structure == nil {
		return fault.List{ErrTableGone.New(t.name)}
	}
	return Drift(content.GetItems(), *t.structure)
}

// Link says which entry describes a table.
type Link struct {
	Table string `json:"table"`
	Code  string `json:"code,omitempty" doc:"Absent to stop watching the table"`
}

// Link ties a table to an entry that was made some other way, or unties it.
func (s *Service) Link(ctx context.Context, p access.Principal, id string, link Link) (Probe, error) {
	from, err := s.sources.Manage(ctx, p, id)
	if err != nil {
		return Probe{}, err
	}
	ctx, release, err := s.lock(ctx, from.Agency)
	if err != nil {
		return Probe{}, err
	}
	defer release()
	if link.Code != "" {
		item, err := s.catalog.Find(p, link.Code)
		if err != nil {
			return Probe{}, fault.From(err).At("code")
		}
		entry := item.GetEntry()
		if link.Code = entry.Code; entry.Agency != from.Agency || entry.Level != rules.LevelData {
			return Probe{}, ErrNotLinkable.New().At("code")
		}
	}
	if err := s.keepLinks(ctx, id, link); err != nil {
		return Probe{}, err
	}
	if err := s.raise(ctx, id); err != nil {
		return Probe{}, err
	}
	return s.view(ctx, p, from)
}

func (s *Service) keepLinks(ctx context.Context, id string, links ...Link) error {
	return store.Tx(ctx, s.platform.DB, func(tx *sql.Tx) error {
		for _, link := range links {
			// An entry that was handed over may still be tied to a table of its former agency.
			_, err := tx.ExecContext(ctx, `UPDATE probed_tables SET entry = NULL, raised = '' WHERE entry = $2
				AND source IN (SELECT id FROM sources WHERE agency <> (SELECT agency FROM sources WHERE id = $1))`, id, link.Code)
			if err != nil {
				return err
			}
			others, err := store.All(ctx, tx, store.Value[string],
				`SELECT name FROM probed_tables WHERE entry = $3 AND NOT (source = $1 AND name = $2)`, id, link.Table, link.Code)
			if err != nil {
				return err
			} else if len(others) > 0 {
				return ErrLinked.New(others[0]).At("code")
			}
			changed, err := store.All(ctx, tx, store.Value[string],
				`UPDATE probed_tables SET entry = nullif($3, ''), raised = '' WHERE source = $1 AND name = $2 RETURNING name`, id, link.Table, link.Code)
			if err != nil || len(changed) == 0 {
				return cmp.Or[error](err, fault.ErrNotFound.New(tableNoun, link.Table).At("table"))
			}
		}
		_, err := tx.ExecContext(ctx, dropForgotten, id)
		return err
	})
}
