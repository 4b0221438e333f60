package trail

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/durable"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Record puts an anchor on the ledger, once however often it is called for the id.
func Record(ctx context.Context, p *platform.Platform, id string, build func() (*ledgerpb.Anchor, error)) error {
	_, err := p.Ledger.Do(ledger.WithKey(ctx, "anchor\x00"+id), access.Node, id, func() (*ledgerpb.Command, error) {
		anchor, err := build()
		return &ledgerpb.Command{Body: &ledgerpb.Command_RecordAnchor{RecordAnchor: anchor}}, err
	})
	return err
}

// Batch describes the batch in the lake that holds an anchor's lines, or is nil if none does.
func Batch(anchor *ledgerpb.Anchor) *ledgerpb.Batch {
	if anchor.GetManifest() == "" {
		return nil
	}
	return &ledgerpb.Batch{
		Entry: anchor.Kind, Mode: lake.Append, LakeId: lakeID(anchor.Kind, anchor.Id), Encrypted: true,
		Manifest: anchor.Manifest, RowRoot: anchor.Root, Received: anchor.Count, Accepted: anchor.Count,
	}
}

// lakeID groups the parts by all but the last three digits of their ids, which keeps folders small.
func lakeID(kind, id string) string { return "logs/" + kind + "/" + id[:max(len(id)-3, 1)] + "/" + id }

// Unsealed reports whether a file of the lake belongs to a part that a database does not list.
func Unsealed(ctx context.Context, db store.Querier, name string) (bool, error) {
	if !strings.HasPrefix(name, "batches/logs/") {
		return false, nil
	}
	sealed, err := isSealed(ctx, db, path.Base(path.Dir(name)))
	return !sealed, err
}

func isSealed(ctx context.Context, db store.Querier, id string) (bool, error) {
	return store.Value[bool](db.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM log_parts WHERE id = $1)", id))
}

// seal moves into the lake the parts that have ended, and those of any gateway's from before a minute.
func (l *Log) seal(ctx context.Context, before int64) error {
	return l.platform.Cluster.Do(ctx, "sealing "+l.kind.Name, func(ctx context.Context) error {
		return errors.Join(l.sealFiles(ctx), l.sealShared(ctx, before))
	})
}

func (l *Log) sealFiles(ctx context.Context) error {
	files, err := os.ReadDir(l.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, file := range files {
		id, isJournal := strings.CutSuffix(file.Name(), journalSuffix)
		l.mu.Lock()
		ended := l.writing[id] == nil
		l.mu.Unlock()
		if isJournal && ended {
			err = errors.Join(err, l.sealFile(ctx, id))
		}
	}
	return err
}

func (l *Log) sealFile(ctx context.Context, id string) error {
	journal, err := os.ReadFile(l.journalPath(id))
	if err == nil {
		err = l.sealPart(ctx, id, journal)
	}
	if err != nil {
		return err
	}
	return durable.RemoveAll(l.journalPath(id))
}

// sealPart writes the batch, then the database; the journal is deleted last. After a crash at any
// point it can run again, and the ledger hears only of the batch that the database names.
func (l *Log) sealPart(ctx context.Context, id string, journal []byte) error {
	db := l.platform.DB
	sealed, err := isSealed(ctx, db, id)
	if err != nil {
		return err
	}
	// A journal that comes back from a backup must not take the place of what is anchored.
	anchored, err := l.platform.Index.Get(ledgerpb.AnchorKey(id))
	if err != nil {
		return err
	}
	if !sealed && !anchored.Found() {
		part, err := l.writeBatch(ctx, id, journal)
		if err != nil {
			return fmt.Errorf("%s: %w", l.journalPath(id), err)
		}
		if part.anchor.Damaged {
			l.platform.Log.Error("lines of a log cannot be read; the anchor says so, and the file is kept", "file", l.journalPath(id)+".damaged")
			if err := durable.WriteFile(l.journalPath(id)+".damaged", journal); err != nil {
				return err
			}
		}
		if err := store.Tx(ctx, db, func(tx *sql.Tx) error { return part.save(ctx, tx) }); err != nil {
			return err
		}
		l.setDue()
	}
	return nil
}

// part is what is kept of a part besides its lines.
type part struct {
	anchor *ledgerpb.Anchor
	sums   map[string]*Sum
}

func (l *Log) writeBatch(ctx context.Context, id string, journal []byte) (*part, error) {
	spec := lake.Spec{ID: lakeID(l.kind.Name, id), Entry: l.kind.Name, Mode: lake.Append}
	for _, name := range l.kind.Columns {
		spec.Columns = append(spec.Columns, lake.Column{Name: name, Type: lake.Text})
	}
	if err := l.platform.Lake.Remove(ctx, spec.ID); err != nil {
		return nil, err
	}
	writer, err := l.platform.Lake.Create(ctx, spec)
	if err != nil {
		return nil, err
	}
	defer writer.Close()
	p := &part{anchor: &ledgerpb.Anchor{Id: id, Kind: l.kind.Name, Columns: l.kind.Columns}, sums: map[string]*Sum{}}
	describe := func(Line) {}
	if l.kind.Describe != nil {
		describe = l.kind.Describe(p.anchor)
	}
	var line Line
	err = l.read(id, journal, func(row *lake.Row) error {
		line = lineOf(row, line.Details[:0])
		p.count(line)
		describe(line)
		return writer.Write(ctx, *row)
	})
	if p.anchor.Damaged = errors.Is(err, errDamaged); err != nil && !p.anchor.Damaged {
		return nil, err
	}
	batch, err := writer.Commit(ctx)
	if err != nil {
		return nil, err
	}
	p.anchor.Count, p.anchor.Root, p.anchor.Manifest = batch.Received, batch.RowRoot, batch.Digest
	return p, nil
}

func (p *part) count(line Line) {
	if len(p.sums) == 0 {
		p.anchor.FirstAt = line.Time.UnixMilli()
	}
	sum := p.sums[line.Subject]
	if sum == nil {
		sum = new(Sum)
		p.sums[line.Subject] = sum
	}
	sum.Lines++
	sum.Amount += line.Amount
	if line.Refusal != "" {
		sum.Refused++
	}
}

func (p *part) save(ctx context.Context, tx *sql.Tx) error {
	record, err := proto.Marshal(p.anchor)
	if err != nil {
		return err
	}
	id, kind := p.anchor.Id, p.anchor.Kind
	if _, err := tx.ExecContext(ctx, "INSERT INTO log_parts (id, kind, record, first_at) VALUES ($1, $2, $3, $4)", id, kind, record, p.anchor.FirstAt); err != nil {
		return err
	}
	for subject, sum := range p.sums {
		_, err := tx.ExecContext(ctx, "INSERT INTO log_sums (part, subject, kind, first_at, lines, refused, amount) VALUES ($1, $2, $3, $4, $5, $6, $7)",
			id, subject, kind, p.anchor.FirstAt, sum.Lines, sum.Refused, sum.Amount)
		if err != nil {
			return err
		}
	}
	return nil
}

// anchor sends the ledger each part that it does not have.
func (l *Log) anchor(ctx context.Context) error {
	ctx, release, err := l.platform.Cluster.Lock(ctx, "anchoring "+l.kind.Name)
	if err != nil {
		return err
	}
	defer release()
	db := l.platform.DB
	waiting, err := store.All(ctx, db, store.Value[string], "SELECT id FROM log_parts WHERE kind = $1 AND record IS NOT NULL ORDER BY first_at", l.kind.Name)
	for _, id := range waiting {
		failure := Record(ctx, l.platform, id, func() (*ledgerpb.Anchor, error) { return l.record(ctx, id) })
		if failure == nil {
			_, failure = db.ExecContext(ctx, "UPDATE log_parts SET record = NULL WHERE id = $1", id)
		}
		if err = errors.Join(err, failure); ctx.Err() != nil || ledger.ErrUnreachable.Is(failure) {
			break
		}
	}
	return err
}

// record returns a part's anchor as the chain has it or, until then, as it will be sent. It is nil
// if this log has no such part.
func (l *Log) record(ctx context.Context, id string) (*ledgerpb.Anchor, error) {
	// In this order, because the database forgets the record once the index has it.
	waiting, err := store.Value[[]byte](l.platform.DB.QueryRowContext(ctx, "SELECT record FROM log_parts WHERE id = $1 AND kind = $2", id, l.kind.Name))
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, err
	}
	if err := l.platform.Cluster.CatchUp(ctx); err != nil {
		return nil, err
	}
	item, err := l.platform.Index.Get(ledgerpb.AnchorKey(id))
	switch {
	case err != nil:
		return nil, err
	case item.GetAnchor().GetKind() == l.kind.Name && item.Stamp.GetNode() == l.platform.NodeID:
		return item.GetAnchor(), nil
	case waiting == nil:
		return nil, nil
	}
	anchor := new(ledgerpb.Anchor)
	return anchor, proto.Unmarshal(waiting, anchor)
}
