package tables

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// errReload says that the log cannot tell what the table now holds: it was emptied or altered, or
// the part of the log that the task needs is gone.
var errReload = errors.New("the table must be loaded again")

// change is one row's values before and after, for a layout's columns. Either may be nil.
type change func(before, after [][]byte) error

// changeLog is a server's log of changes to one table. Places in it are opaque.
type changeLog interface {
	// identity is opaque too, and differs once the table has changed in a way that the log does not show.
	identity(ctx context.Context, l *layout) (string, error)
	// start returns a place such that any query from now on sees every change before it.
	start(ctx context.Context, l *layout) (string, error)
	// read gives whole transactions from a place on, in the order of their commits, and returns the
	// place after them. With more, the log goes on beyond that.
	read(ctx context.Context, l *layout, from string, use change) (to string, more bool, err error)
	// release lets the server forget the log before a place.
	release(ctx context.Context, to string) error
	// lag is the bytes of log after a place.
	lag(ctx context.Context, from string) (int64, error)
	// retire removes whatever start left on the server.
	retire(ctx context.Context) error
	close()
}

func (s *Service) logOf(session *source.Session, settings Settings, task string) changeLog {
	id := s.platform.Keys.Derive("log reader " + task)
	if source.Protocol(session.Settings.Kind) == source.MySQL {
		return &binlog{Session: session, id: binary.BigEndian.Uint32(id) | 1<<31}
	}
	return &slot{session, fmt.Sprintf("catalogchain_%s_%x", strings.ReplaceAll(task, "-", "_"), id[:4]), publicationName(settings.Table)}
}

// follow loads the table and then applies its log. The place in the log is taken first, so the log
// may repeat what the load has seen, but cannot skip anything; repeats do no harm, as each change
// carries its whole row.
func (v *visit) follow(ctx context.Context, log changeLog) error {
	defer log.close()
	for more := true; more || v.pull.Linger(ctx); {
		var err error
		if more, err = v.step(ctx, log); !errors.Is(err, errReload) {
			if err != nil {
				return err
			}
			continue
		}
		log.close()
		v.cursor, more = cursor{}, true
		if err := cmp.Or(v.pull.Save(ctx, v.cursor), v.inspect(ctx)); err != nil {
			return err
		}
		err = v.pull.Tell(ctx, alerts.Reload, platform.Clock(time.Now()), fault.Textf(
			"the table was emptied or altered, or its log is gone, so it is loaded again", "源表被清空或变更，或所需日志已丢失，现重新全量归集"))
		if err != nil {
			return err
		}
	}
	return nil
}

func (v *visit) step(ctx context.Context, log changeLog) (more bool, err error) {
	table, err := log.identity(ctx, v.layout)
	if err != nil {
		return false, err
	}
	if v.cursor.Log == "" {
		v.cursor.Table = table
		if v.cursor.Log, err = log.start(ctx, v.layout); err != nil {
			return false, err
		}
		return true, v.pull.Save(ctx, v.cursor)
	}
	if table != v.cursor.Table {
		return false, errReload
	}
	if !v.cursor.Loaded {
		return true, v.loadAll(ctx, "snapshot "+v.cursor.Log, cursor{Log: v.cursor.Log, Loaded: true, Table: table})
	}
	var load *collection.Load
	maker := v.rowMaker()
	write := func(values [][]byte, op lake.Op) error {
		row, problem := maker.row(load.Line(), values)
		row.Op = max(row.Op, op)
		return load.Write(ctx, row, problem)
	}
	to, more, err := log.read(ctx, v.layout, v.cursor.Log, func(before, after [][]byte) (err error) {
		if load == nil {
			if load, err = v.pull.Begin(ctx, collection.Part{Period: "log " + v.cursor.Log}); err != nil {
				return err
			}
		}
		switch {
		case before == nil:
			return write(after, lake.Insert)
		case after == nil:
			return write(before, lake.Delete)
		case slices.ContainsFunc(v.key, func(i int) bool { return !bytes.Equal(before[i], after[i]) }):
			return cmp.Or(write(before, lake.Delete), write(after, lake.Insert))
		}
		return write(after, lake.Update)
	})
	next := cursor{Log: to, Loaded: true, Table: table}
	if load != nil {
		defer load.Close()
		if err == nil {
			err = v.inspect(ctx) // the rows of a table that no longer fits are not recorded
		}
		if err == nil {
			_, err = load.Commit(ctx, next)
		}
	} else if err == nil {
		err = v.pull.Save(ctx, next)
	}
	if err != nil {
		return false, err
	}
	v.cursor = next
	return more, log.release(ctx, to)
}

// withLog calls use if a task reads a log.
func (s puller) withLog(ctx context.Context, b *collection.Binding, use func(changeLog, Settings, cursor) error) error {
	var settings Settings
	if err := json.Unmarshal(b.Settings, &settings); err != nil || settings.Method != Log {
		return err
	}
	session, settings, c, err := s.open(ctx, b)
	if err != nil {
		return err
	}
	defer session.Disconnect()
	return use(s.logOf(session, settings, b.Task.Id), settings, c)
}

// Watch warns of a log that piles up unread, since a slot keeps it on the provider's disk.
func (s puller) Watch(ctx context.Context, b *collection.Binding) error {
	return s.withLog(ctx, b, func(log changeLog, settings Settings, c cursor) error {
		lag, err := log.lag(ctx, c.Log)
		switch {
		case err != nil && !errors.Is(err, errReload):
			return err
		case lag>>20 < int64(cmp.Or(settings.MaxLagMB, defaultMaxLagMB)):
			return b.Clear(ctx, alerts.Lag, "")
		}
		return b.Raise(ctx, alerts.Lag, "", fault.Textf("%d MB of the source's log are unread", "数据源有 %d MB 日志尚未读取", lag>>20))
	})
}

func (s puller) Retire(ctx context.Context, b *collection.Binding) error {
	err := s.withLog(ctx, b, func(log changeLog, _ Settings, _ cursor) error { return log.retire(ctx) })
	if fault.ErrNotFound.Is(err) { // the source was deleted, and its credentials with it
		return nil
	}
	return err
}
