// Package trail keeps logs that cannot be changed unnoticed.
//
// A line is first written to a journal. Each minute's lines then become an encrypted batch in the
// lake, whose Merkle root goes on the ledger as an anchor. So any one line can be proved without
// showing another, and a line or a minute that is later edited or removed no longer fits the ledger.
package trail

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/recent"
	"github.com/catalogchain/catalogchain/gateway/wait"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// A part of a log ends with the clock's minute, or sooner at these limits.
const (
	partLines    = 100_000
	partSubjects = rules.MaxAnchorUses
)

// ErrUnwritten refuses what would otherwise go unlogged.
var ErrUnwritten = fault.Define(fault.Unavailable, "log.unwritten",
	"this must be logged, and the node cannot write its log now", "此操作必须记录日志，而节点当前无法写入日志")

// Kind describes one log.
type Kind struct {
	// Name is the kind of its anchors, and the name of its folder.
	Name string
	// Columns name a line's subject, its refusal and its amount, and then each of its details.
	Columns []string
	// Describe, if set, returns what adds each of a part's lines to the part's anchor.
	Describe func(anchor *ledgerpb.Anchor) func(Line)
}

// Line is one event.
type Line struct {
	// ID and Time are set by the log. The id is the anchor's, a dot, and the line's place there from 1.
	ID   string
	Time time.Time
	// Subject is what lines are searched and summed by, such as a grant or an account.
	Subject string
	// Refusal is the fault's code if what was asked for was refused.
	Refusal string
	Amount  uint64
	Details []string
}

const fixedColumns = 3

func (l *Line) appendEncoding(b []byte) []byte {
	var room [16]lake.Value
	row := lake.Row{Order: l.Time.UnixMicro(), Values: room[:0]}
	row.Values = append(row.Values, lake.Value{Text: strings.ToValidUTF8(l.Subject, "?")}, lake.Value{Text: l.Refusal}, lake.Value{Text: strconv.FormatUint(l.Amount, 10)})
	for _, detail := range l.Details {
		row.Values = append(row.Values, lake.Value{Text: strings.ToValidUTF8(detail, "?")})
	}
	start := len(b)
	b = row.AppendEncoding(append(b, 0, 0, 0, 0))
	binary.BigEndian.PutUint32(b[start:], uint32(len(b)-start-4))
	return b
}

// lineOf leaves out the id. The line's Details are appended to details.
func lineOf(row *lake.Row, details []string) Line {
	amount, _ := strconv.ParseUint(row.Values[2].Text, 10, 64) // as appendEncoding wrote it
	for _, value := range row.Values[fixedColumns:] {
		details = append(details, value.Text)
	}
	return Line{Time: time.UnixMicro(row.Order).UTC(), Subject: row.Values[0].Text, Refusal: row.Values[1].Text, Amount: amount, Details: details}
}

func lineID(anchor string, position int64) string {
	return anchor + "." + strconv.FormatInt(position, 10)
}

// Log is one kind's log on this gateway. It is safe for concurrent use.
type Log struct {
	kind     Kind
	platform *platform.Platform
	dir      string
	fits     *recent.Cache[recent.Question, fitCounts]

	mu      sync.Mutex
	open    *journal            // nil until the next line
	writing map[string]*journal // by id: the open one, and those finishing their last sync
	due     bool                // something may need sealing or anchoring
	stopped bool
}

// New returns a log. Its owner calls Run.
func New(p *platform.Platform, kind Kind) *Log {
	return &Log{
		kind: kind, platform: p, dir: filepath.Join(p.Dir, "logs", kind.Name), fits: recent.New[recent.Question, fitCounts](fitsBudget),
		writing: map[string]*journal{}, due: true,
	}
}

// Name is the kind of the log's anchors.
func (l *Log) Name() string { return l.kind.Name }

// Append adds a line, and returns its id once it would survive a power cut. Lines that come while
// one sync is under way share the next. A caller that has given up is still logged.
func (l *Log) Append(_ context.Context, line Line) (string, error) { return l.add(&line, true) }

// AppendUnsynced is Append without the wait for the disk. The line already survives the death of the
// process, and is synced within a tenth of a second.
func (l *Log) AppendUnsynced(_ context.Context, line Line) (string, error) {
	return l.add(&line, false)
}

func (l *Log) add(line *Line, synced bool) (string, error) {
	// A journal in the database has a line only once it is synced.
	synced = synced || l.platform.Cluster.Shared()
	for reopened := 0; ; reopened++ {
		if id, err := l.addOnce(line, synced); !errors.Is(err, errClosed) || reopened == maxReopenings {
			return id, err
		}
	}
}

func (l *Log) addOnce(line *Line, synced bool) (string, error) {
	if fixedColumns+len(line.Details) != len(l.kind.Columns) {
		return "", fmt.Errorf("a line of %s has %d details", l.kind.Name, len(line.Details))
	}
	l.mu.Lock()
	line.Time = time.Now()
	j, err := l.journalFor(line)
	if err == nil {
		err = l.write(j, line)
	}
	if err != nil {
		l.endPart()
		l.mu.Unlock()
		return "", ErrUnwritten.New().Because(err)
	}
	r, position := j.round, j.lines
	if l.mu.Unlock(); synced {
		j.syncNow()
		if <-r.done; r.err != nil {
			return "", ErrUnwritten.New().Because(r.err)
		}
	}
	return lineID(j.id, position), nil
}

// journalFor needs mu.
func (l *Log) journalFor(line *Line) (*journal, error) {
	if l.stopped {
		return nil, errors.New("the node is stopping")
	}
	if j := l.open; j != nil && j.current(line.Time) && j.lines < partLines && (len(j.subjects) < partSubjects || j.subjects[line.Subject]) {
		return j, nil
	}
	l.endPart()
	// The part is every caller's, so it owes nothing to this one's deadline or lease.
	ctx := context.Background()
	id, err := l.platform.NewID(ctx, ledgerpb.AnchorKey)
	if err != nil {
		return nil, err
	}
	if l.open, err = l.startJournal(ctx, id, line.Time); err != nil {
		return nil, err
	}
	l.writing[id] = l.open
	return l.open, nil
}

// endPart needs mu.
func (l *Log) endPart() {
	if l.open != nil {
		l.open.syncNow()
		close(l.open.wake)
		l.open = nil
	}
}

// Run anchors each part soon after it ends, beginning with those that a crash left. When ctx ends
// it takes no more lines, and anchors the last if the ledger answers in time.
func (l *Log) Run(ctx context.Context) {
	var notBefore, looked time.Time
	for range wait.Rounds(ctx, time.Second) {
		l.mu.Lock()
		if l.open != nil && !l.open.current(time.Now()) {
			l.endPart()
		}
		if l.platform.Cluster.Shared() && time.Since(looked) > orphansEvery {
			l.due, looked = true, time.Now()
		}
		due := l.due && time.Now().After(notBefore)
		l.due = l.due && !due
		l.mu.Unlock()
		if due {
			if err := errors.Join(l.seal(ctx, time.Now().Unix()/60), l.anchor(ctx)); err != nil && ctx.Err() == nil {
				l.platform.Log.Warn("a log could not be anchored, and is tried again", "log", l.kind.Name, "error", err)
				notBefore = time.Now().Add(30 * time.Second)
				l.setDue()
			}
		}
	}
	l.mu.Lock()
	l.stopped = true
	l.mu.Unlock()
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	if err := l.Flush(last); err != nil {
		l.platform.Log.Warn("the end of a log is anchored at the next start", "log", l.kind.Name, "error", err)
	}
}

func (l *Log) setDue() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.due = true
}

// Flush anchors every line so far, without waiting for the end of the minute.
func (l *Log) Flush(ctx context.Context) error { return errors.Join(l.catchUp(ctx), l.anchor(ctx)) }

// catchUp makes every line so far searchable. It does not need the ledger.
func (l *Log) catchUp(ctx context.Context) error {
	l.mu.Lock()
	l.endPart()
	var ending []*journal
	for _, j := range l.writing {
		ending = append(ending, j)
	}
	l.mu.Unlock()
	for _, j := range ending {
		<-j.closed
	}
	return l.seal(ctx, math.MaxInt64)
}
