package tables

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// cursor is how far a task has come.
type cursor struct {
	// Spans cover the axis from its start to where the closed periods end. Future is what lies past the clock.
	Spans  []span `json:"spans,omitempty"`
	Future span   `json:"future,omitzero"`
	// Window is the end of a timestamp period that has been begun.
	Window string `json:"window,omitempty"`
	// Owed is the last period collected, whose state may not be written back yet.
	Owed string `json:"owed,omitempty"`
	// Log is the place in the server's log up to which the lake has every change, once the table is Loaded.
	Log    string `json:"log,omitempty"`
	Loaded bool   `json:"loaded,omitempty"`
	// Table is the identity that the table had when its log was begun.
	Table string `json:"table,omitempty"`
}

// puller is the Service as collection sees it.
type puller struct{ *Service }

// visit is one run's time at the source.
type visit struct {
	*layout
	pull   *collection.Pull
	cursor cursor
}

func (s puller) open(ctx context.Context, b *collection.Binding) (*source.Session, Settings, cursor, error) {
	var settings Settings
	var c cursor
	if err := errors.Join(json.Unmarshal(b.Settings, &settings), b.Cursor(&c)); err != nil {
		return nil, settings, c, err
	}
	session, err := s.sources.Connect(ctx, b.Owner(), settings.Source)
	return session, settings, c, err
}

func (s puller) Pull(ctx context.Context, p *collection.Pull) error {
	session, settings, c, err := s.open(ctx, p.Binding)
	if err != nil {
		return err
	}
	defer session.Disconnect()
	v := &visit{layout: &layout{Session: session, settings: settings}, pull: p, cursor: c}
	if settings.FileServer != "" && p.Trigger != collection.Check && p.Trigger != collection.Clean {
		files, err := s.sources.OpenFiles(ctx, p.Owner(), settings.FileServer)
		if err != nil {
			return err
		}
		defer files.Close()
		v.attachments = &attachments{files, settings.MaxFileMB, view.Columns(p.Items), map[string]string{}}
		p.Attacher = v.attachments
	}
	if err := v.inspect(ctx); err != nil {
		return err
	}
	p.Place = collection.Place{Database: session.Settings.Database, Table: v.table.Name, Kind: session.Settings.Kind}
	switch {
	case p.Trigger == collection.Clean:
		return v.clean(ctx)
	case p.Trigger == collection.Check && !slices.ContainsFunc(p.Items, (*ledgerpb.Item).GetKey):
		return collection.ErrCheckKey.New()
	case p.Trigger == collection.Check:
		return p.Compare(ctx, v.rows(ctx, "1 = 1"), false)
	case p.Period != "" && !settings.reports():
		return collection.ErrNoPeriod.New(p.Period)
	case settings.Method == Full:
		return v.loadAll(ctx, Full, v.cursor)
	case settings.Method == Log:
		err = v.follow(ctx, s.logOf(session, settings, p.Task.Id))
	default:
		err = v.byPeriods(ctx)
	}
	if err != nil || !p.Deep {
		return err
	}
	// A front table under a convention is only a staging place, whose old rows may be cleared away.
	if settings.reports() {
		return p.Compare(ctx, v.rows(ctx, v.closed("", v.cursor.end())), false)
	}
	return p.Compare(ctx, v.rows(ctx, "1 = 1"), true)
}

// inspect stops the task if its tables no longer fit.
func (v *visit) inspect(ctx context.Context) error {
	l, problems, err := inspect(ctx, v.Session, v.settings, v.pull.Items)
	if err != nil {
		return err
	} else if len(problems) > 0 {
		return stopped(problems...)
	}
	l.attachments, v.layout = v.attachments, l
	return nil
}

func stopped(differences ...*fault.Error) error {
	err := collection.ErrStopped.New()
	err.Details = differences
	return err
}

// byPeriods collects the new periods, and then looks for late commits in those closed before.
func (v *visit) byPeriods(ctx context.Context) error {
	began, collect := time.Now(), v.byReports
	if v.settings.Method == Timestamp {
		collect = v.byTimestamp
	}
	if err := collect(ctx); err != nil {
		return err
	}
	return v.recount(ctx, began)
}

// rows gives the rows that a condition selects, with any problem in their Note.
func (v *visit) rows(ctx context.Context, where string) collection.Rows {
	return func(write func(lake.Row) error) error {
		maker, line := v.rowMaker(), int64(0)
		return v.Query(ctx, v.selectRows(where, !v.distinct && v.resumable(), nil), func(values [][]byte) error {
			line++
			row, problem := maker.row(line, values)
			if problem != nil {
				row.Note = problem.Text.EN
			}
			return write(row)
		})
	}
}

func (v *visit) checkpointRows() uint64 {
	return uint64(cmp.Or(v.settings.CheckpointRows, defaultCheckpoint))
}

// load collects the rows that a condition selects as one period, and then moves the cursor to next.
// A large one is read in the order of the key, so that it can go on from a checkpoint.
func (v *visit) load(ctx context.Context, part collection.Part, where string, large bool, next cursor) (matched bool, err error) {
	part.Distinct, large = v.distinct, large && v.resumable()
	load, err := v.pull.Begin(ctx, part)
	if err != nil {
		return false, err
	}
	defer load.Close()
	// Where two rows can have one key and one time, the table's own key says which is the later.
	maker, every, ordered := v.rowMaker(), v.checkpointRows(), large || load.Place != nil || !v.distinct && v.resumable()
	err = v.Query(ctx, v.selectRows(where, ordered, load.Place), func(values [][]byte) error {
		line := load.Line()
		row, problem := maker.row(line, values)
		if err := load.Write(ctx, row, problem); err != nil || !ordered || uint64(line)%every != 0 {
			return err
		}
		var key [][]byte
		for _, i := range v.key {
			key = append(key, bytes.Clone(values[i]))
		}
		return load.Checkpoint(ctx, key)
	})
	if err != nil {
		return false, err
	}
	if matched, err = load.Commit(ctx, next); err == nil {
		v.cursor = next
	}
	return matched, err
}

// loadAll puts the whole table in place of the entry's data.
func (v *visit) loadAll(ctx context.Context, period string, next cursor) error {
	expected, err := v.estimate(ctx)
	if err == nil {
		_, err = v.load(ctx, collection.Part{Period: period, Replace: true, Expected: expected}, "1 = 1", true, next)
	}
	return err
}

// clock writes a time as the servers read it. Such texts sort as the times do.
func clock(micros int64) string {
	return time.UnixMicro(micros).UTC().Format("2006-01-02 15:04:05.999999")
}

// byTimestamp collects up to the latest time in the table, leaving out times yet to come. One row
// dated 2099 must not close every period until then.
func (v *visit) byTimestamp(ctx context.Context) error {
	from := v.cursor.end()
	if v.cursor.Window == "" {
		soon := platform.Clock(time.Now().Add(clockSlack))
		latest, err := v.Value(ctx, fmt.Sprintf("SELECT max(%[1]s)%[2]s WHERE %[1]s < '%[3]s'", v.axis(), v.from(), soon))
		if err != nil {
			return err
		}
		until := "1000-01-01 00:00:00" // for rows without a time
		if micros, ok := lake.Moment(latest); ok {
			until = clock(micros + v.tick())
		} else if latest != "" {
			until = soon
		}
		if until <= from {
			return nil
		}
		v.cursor.Window = until
	}
	part := collection.Part{Period: from + "/" + v.cursor.Window}
	next, err := v.extended(v.cursor.Window)
	if err == nil && from == "" {
		part.Expected, err = v.estimate(ctx)
	}
	if err := cmp.Or(err, v.pull.Save(ctx, v.cursor)); err != nil {
		return err
	}
	next.Window = ""
	_, err = v.load(ctx, part, v.between(from, v.cursor.Window), from == "", next)
	return err
}

// tick is the microseconds from one value of the axis to the next.
func (v *visit) tick() int64 {
	switch column := v.columns[find(v.columns, v.settings.axis())]; {
	case column.Class == source.Date:
		return (24 * time.Hour).Microseconds()
	case v.mysql() && column.Class == source.DateTime && !strings.Contains(column.Declared, "("):
		return time.Second.Microseconds()
	}
	return 1
}
