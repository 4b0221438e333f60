package files

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/front"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/remote"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// retryHeld is how often the schedule fetches a held period again although nothing seems to have changed.
const retryHeld = time.Hour

// ErrSize is a file whose size is not the declared one.
var ErrSize = fault.Define(fault.Invalid, "files.size",
	"%s has %d bytes, where %s were declared", "%s 的大小为 %d 字节，申报为 %s")

// puller is the Service as collection sees it.
type puller struct{ *Service }

// visit is one run's time at the front machine.
type visit struct {
	*collection.Pull
	settings Settings
	db       *sql.DB
	conn     *remote.Conn
	tables   *database // for Shandong
	marks    map[string]mark
	noted    map[fault.Text]bool
}

// period is the files that make one batch.
type period struct {
	mark
	// declared and found count rows for Shanghai, and files for Shandong.
	declared, found uint64
	// collect loads the files if they agree with their declaration.
	collect func(context.Context) error
	// answer, if set, tells the provider the result.
	answer func(ctx context.Context, matched bool) error
}

func (s puller) Pull(ctx context.Context, p *collection.Pull) (err error) {
	if p.Trigger == collection.Check || p.Deep {
		return collection.ErrOtherSource.New(rules.Sources.Label(rules.SourceFile))
	}
	v := &visit{Pull: p, db: s.platform.DB, noted: map[fault.Text]bool{}}
	if err := cmp.Or(json.Unmarshal(p.Settings, &v.settings), v.loadMarks(ctx)); err != nil {
		return err
	}
	if v.conn, err = s.sources.OpenFiles(ctx, p.Owner(), v.settings.Server); err != nil {
		return err
	}
	defer v.conn.Close()
	if p.Trigger == collection.Clean {
		return v.clean(ctx)
	}
	p.Place = collection.Place{Database: v.settings.Folder, Table: v.settings.ReportTable, Kind: v.conn.Settings.Kind}
	round := v.shanghai
	if v.settings.Convention == Shandong {
		var problems fault.List
		if v.tables, problems, err = s.openTables(ctx, p.Owner(), v.settings, p.Items); err != nil {
			return err
		}
		defer v.tables.Disconnect()
		if round = v.shandong; len(problems) > 0 {
			stop := collection.ErrStopped.New()
			stop.Details = problems
			return stop
		}
	}
	for again := true; again; again = p.Linger(ctx) {
		held, err := round(ctx)
		if err != nil {
			return err
		}
		if err := p.Release(ctx, held); err != nil {
			return err
		}
	}
	return nil
}

func (puller) Watch(context.Context, *collection.Binding) error { return nil }

func (s puller) Retire(ctx context.Context, b *collection.Binding) error {
	_, err := s.platform.DB.ExecContext(ctx, "DELETE FROM file_marks WHERE task = $1", b.Task.Id)
	return err
}

// settle collects a period, unless it stands as it was last found. If it does not reconcile, the
// caller must not go past it: later files may change its rows.
func (v *visit) settle(ctx context.Context, p *period) (matched bool, err error) {
	last := v.marks[p.Name]
	if matched = last.Matched; last.Stamp != p.Stamp || p.Period == v.Period || !matched && (v.Trigger != collection.Scheduled || last.age() > retryHeld) {
		p.At, p.Content = time.Now().UnixMilli(), last.Content
		err = p.collect(ctx)
		if matched = err == nil; disagrees(err) {
			err = cmp.Or(v.Hold(ctx, p.Period, p.declared, p.found, fault.From(err).Text), v.saveMarks(ctx, p.mark))
		}
	}
	if err == nil && p.answer != nil {
		err = p.answer(ctx, matched)
	}
	return matched, err
}

// disagrees tells a file that differs from its declaration from one that cannot be fetched or read.
func disagrees(err error) bool {
	return slices.ContainsFunc([]*fault.Definition{
		ErrSize, ErrStatement, ErrNoData, ErrFiles, ErrParts, ErrDescription,
		collection.ErrCount, front.ErrChecksum, front.ErrChecksumForm, front.ErrFileSize,
	}, func(d *fault.Definition) bool { return d.Is(err) })
}

// commit makes one batch of what fill gives, or a report of no rows.
func (v *visit) commit(ctx context.Context, p *period, rows *uint64, fill func(*collection.Load) error, files ...mark) error {
	part := collection.Part{Period: p.Period, Declared: rows, Replace: v.settings.AllowEmpty && v.Task.Mode == lake.Replace}
	load, err := v.Begin(ctx, part)
	if err != nil {
		return err
	}
	defer load.Close()
	if err := fill(load); err != nil {
		return err
	}
	p.Matched = true
	marks := append(files, p.mark)
	if _, err := load.Commit(ctx, cursor{marks}); err != nil {
		return err
	}
	return cmp.Or(v.saveMarks(ctx, marks...), v.Heard(ctx))
}

// open refuses a file over the threshold.
func (v *visit) open(path string) (io.ReadCloser, error) {
	if v.settings.MaxFileMB > 0 {
		found, err := v.conn.Stat(path)
		if err := cmp.Or(err, front.CheckSize(path, found.Size, v.settings.MaxFileMB)); err != nil {
			return nil, err
		}
	}
	return v.conn.Open(path)
}

// fetch brings a file of rows to the node. The caller removes it.
func (v *visit) fetch(ctx context.Context, path string, checksums ...front.Checksum) (*collection.Fetched, error) {
	file, err := v.open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // only read
	var content io.Reader = file
	for _, checksum := range checksums {
		content = checksum.Verify(path, content)
	}
	fetched, err := v.Fetch(ctx, path, content)
	if err != nil {
		return nil, err
	}
	s := v.settings
	fetched.Options = collection.Options{
		Sheet: s.Sheet, Encoding: s.Encoding, Separator: s.Separator, HeaderLine: s.HeaderLine, NoHeader: s.NoHeader, IgnoreExtra: s.IgnoreExtra,
	}
	return fetched, nil
}

// note says a thing once in a run, however many rounds that has.
func (v *visit) note(kind, english, chinese string, args ...any) {
	if text := fault.Textf(english, chinese, args...); !v.noted[text] {
		v.noted[text] = true
		v.Note(kind, text)
	}
}

var digits = regexp.MustCompile(`[0-9]+`)

// byName sorts as people number their files: part 2 comes before part 10.
func byName[T any](list []T, name func(T) string) {
	keys := map[string]string{}
	for _, each := range list {
		keys[name(each)] = digits.ReplaceAllStringFunc(name(each), func(n string) string { return strings.Repeat("0", max(20-len(n), 0)) + n })
	}
	slices.SortStableFunc(list, func(a, b T) int { return strings.Compare(keys[name(a)], keys[name(b)]) })
}
