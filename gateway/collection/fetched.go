package collection

import (
	"cmp"
	"context"
	"database/sql"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// maxRunNotes bounds the report of a run that reads many files.
const maxRunNotes = 20_000

// Fetched is a file from a front machine, which waits on the node's disk as an upload does.
type Fetched struct {
	Path, Digest string
	Size         int64
	// The source sets these before the file is read. Attach is nil if its rows have no attachments.
	Options  Options
	Declared *uint64
	Attach   Opener
	// Rows is how many were read.
	Rows uint64

	pull *Pull
	name string
}

// Fetch keeps content, encrypted. Callers defer Remove.
func (p *Pull) Fetch(ctx context.Context, path string, content io.Reader) (*Fetched, error) {
	f := &Fetched{Path: path, pull: p, name: p.run.ID + "-" + newID()}
	staged, err := p.service.uploads.blobs.Stage(ctx, f.name, content)
	if err != nil {
		f.Remove()
		return nil, err
	}
	f.Digest, f.Size = staged.Digest, staged.Size
	return f, nil
}

// Remove deletes the file. A batch that has read it keeps it.
func (f *Fetched) Remove() {
	_ = f.pull.service.uploads.blobs.Unstage(context.Background(), f.name) // the sweep takes what this leaves
}

func (f *Fetched) open(ctx context.Context) (*fileFeed, error) {
	staged, err := f.pull.service.uploads.blobs.OpenStaged(ctx, f.name, f.Digest)
	if err != nil {
		return nil, err
	}
	feed := &fileFeed{file: staged, name: f.Path, options: f.Options, declared: f.Declared, attach: f.Attach, plan: f.pull.plan}
	// The source decides whether a period without rows replaces the data.
	feed.options.AllowEmpty = true
	return feed, feed.start()
}

// Batch returns the batch number in the file's first row, if it has Shandong's columns. Any error
// comes again when the file is read.
func (f *Fetched) Batch(ctx context.Context) string {
	feed, err := f.open(ctx)
	if err != nil {
		return ""
	}
	defer feed.close()
	_, _ = feed.next()
	return strings.Clone(strings.TrimSpace(feed.extras.cells[extraBatch].Text))
}

// Read adds a file's rows and their attachments, and keeps the file with the batch. After an error
// the load must not be committed.
func (l *Load) Read(ctx context.Context, f *Fetched) error {
	p := l.pull
	feed, err := f.open(ctx)
	if tabular.ErrEmpty.Is(err) && f.Declared != nil {
		if *f.Declared == 0 {
			return nil
		}
		err = ErrCount.New(0, *f.Declared)
	}
	if err != nil {
		return inFile(f.Path, err)
	}
	defer feed.close()
	feed.noteDepartures()
	r, listed, bad := p.run, len(p.run.Report.Problems), p.run.Report.BadRows
	r.Input.SetAside = true
	if err = p.service.pass(ctx, r, l.checker, feed, l.writer); err == nil {
		err = feed.complete(ctx, l.writer)
	}
	r.Input.SetAside, f.Rows = false, feed.rows
	if l.read += feed.rows; err != nil {
		r.Report.Problems, r.Report.BadRows = r.Report.Problems[:listed], bad
		return inFile(f.Path, err)
	}
	for _, problem := range r.Report.Problems[listed:] {
		problem.Field = strings.TrimSpace(f.Path + " " + problem.Field)
	}
	for _, note := range feed.remarks() {
		p.Note(note.Kind, fault.Text{EN: f.Path + ": " + note.In("en"), ZH: f.Path + "：" + note.In("zh")})
	}
	return nil
}

// inFile puts a file's path before the places of a fault in it.
func inFile(path string, err error) error {
	if !lasting(err) {
		return err
	}
	failure := fault.From(err)
	for _, e := range append(slices.Clone(failure.Details), failure) {
		e.Field = strings.TrimSpace(path + " " + e.Field)
	}
	return failure
}

// Note tells the agency, in the run's report, of something that departs from the standard.
func (p *Pull) Note(kind string, text fault.Text) {
	switch notes := &p.run.Report.Notes; {
	case len(*notes) < maxRunNotes:
		*notes = append(*notes, tabular.Note{Kind: kind, Text: text})
	case len(*notes) == maxRunNotes:
		*notes = append(*notes, tabular.Note{Kind: "more", Text: fault.Text{EN: "further notes are left out", ZH: "其余说明未列出"}})
	}
}

// Hold reports a period that does not reconcile, and of which nothing has been collected.
func (p *Pull) Hold(ctx context.Context, period string, declared, found uint64, why fault.Text) error {
	p.run.Report.Mismatched++
	p.Note("held", fault.Text{EN: period + ": " + why.EN, ZH: period + "：" + why.ZH})
	counts := &ledgerpb.Reconciliation{
		Database: p.Place.Database, Table: p.Place.Table, Kind: p.Place.Kind, Period: period, Declared: &declared, Read: found, Result: rules.Mismatched,
	}
	last, err := p.Reconciled(ctx, period)
	if err := cmp.Or(err, p.drop(ctx, &p.memory.Writing)); err != nil {
		return err
	}
	if last == nil || last.Result != rules.Mismatched || last.Read != found || *cmp.Or(last.Declared, new(uint64)) != declared {
		if err := store.Tx(ctx, p.service.DB, func(tx *sql.Tx) error { return addPeriod(ctx, tx, p.Task.Id, counts, 0) }); err != nil {
			return err
		}
	}
	return p.Raise(ctx, alerts.Mismatch, period, fault.Textf("%s does not reconcile, so it and all after it wait; the run's report says why",
		"%s 对账不一致，该批及其后的文件暂不归集，原因见归集记录", period))
}

// Heard says that the provider has reported a period, even if that has no count of rows.
func (p *Pull) Heard(ctx context.Context) error {
	_, err := p.service.DB.ExecContext(ctx, "UPDATE pulls SET reported_at = $2 WHERE task = $1", p.Task.Id, time.Now().UnixMilli())
	return cmp.Or(err, p.Clear(ctx, alerts.Silence, ""))
}

// Release clears the alerts of Hold for all periods but one, which may be "".
func (p *Pull) Release(ctx context.Context, held string) error {
	return p.service.alerts.ClearOthers(ctx, alerts.Mismatch, ledgerpb.TaskKey(p.Task.Id), held)
}

// Keyed reports whether the entry has key items.
func (p *Pull) Keyed() bool { return p.shape.Keyed() }

// Attacher finds the attachments of the rows that a source gives one by one.
type Attacher interface {
	// Find returns the path of a row's attachment, "" if it needs none, or why it cannot have it.
	Find(row *lake.Row) (path string, problem *fault.Error, err error)
	Open(path string) (io.ReadCloser, error)
}

// writeAttached is Write for a source with an Attacher. A row that is set aside keeps no file.
func (l *Load) writeAttached(ctx context.Context, row lake.Row, problem *fault.Error) error {
	files := l.pull.Attacher
	path, lacking, err := files.Find(&row)
	if err != nil {
		return err
	}
	if err := l.write(ctx, row, cmp.Or(problem, lacking)); err != nil || path == "" || l.row.Note != "" {
		return err
	}
	return l.writer.AttachTo(ctx, l.pull.shape.Mark(&row), path, func() (io.ReadCloser, error) { return files.Open(path) })
}
