package index

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Day counts days from 1970, as they begin and end at +08:00.
type Day int

const dayLength, zoneOffset = 24 * 60 * 60, 8 * 60 * 60

// DayOf gives the day of an instant.
func DayOf(t time.Time) Day { return Day((t.Unix() + zoneOffset) / dayLength) }

// Date gives the day's date, as midnight in UTC.
func (d Day) Date() time.Time { return time.Unix(int64(d)*dayLength, 0).UTC() }

// Course is what an assessment needs of one entry's whole life, in a few dozen bytes, so that
// reading all of them is quick.
type Course struct {
	Code      string
	Standings []Standing // oldest first, and at most one a day

	level            int
	epoch, dataEpoch uint32
	first            Day    // of the first bit in updates
	updates          string // a bit for each day on which a sound batch came
}

// Standing is how an entry stood from the end of a day.
type Standing struct {
	From      Day
	Published bool
	// Attached is the day since which it has been published with data, or 0.
	Attached Day
	Agency   string
	Cycle    string // empty for a thematic entry, which follows its sources
	Links    string // codes, separated by spaces
}

// Level gives the entry's level.
func (c *Course) Level() string { return rules.Levels[c.level].Value }

// On gives the standing at the end of a day, which is zero before the first publication.
func (c *Course) On(day Day) Standing {
	for _, s := range slices.Backward(c.Standings) {
		if s.From <= day {
			return s
		}
	}
	return Standing{}
}

// Updates counts the days from first to last on which the entry was updated.
func (c *Course) Updates(first, last Day) (count int) {
	from, to := int(max(first-c.first, 0)), min(int(last-c.first), 8*len(c.updates)-1)
	for ; from <= to; from += 8 - from%8 {
		count += bits.OnesCount8(c.updates[from/8] >> (from % 8) << max(7-(to-from), 0))
	}
	return count
}

// Update notes an update on a day.
func (c *Course) Update(day Day) {
	if c.updates == "" {
		c.first = day
	}
	for day < c.first {
		c.first, c.updates = c.first-8, "\x00"+c.updates
	}
	at := int(day - c.first)
	updates := append([]byte(c.updates), make([]byte, max(at/8+1-len(c.updates), 0))...)
	updates[at/8] |= 1 << (at % 8)
	c.updates = string(updates)
}

// Courses visits the course of every entry that was ever published. The Course is used again.
func (x *Index) Courses(visit func(*Course)) error {
	var c Course
	return x.scan(courseKeys, false, func(code, value []byte) (bool, error) {
		both := string(code) + string(value) // one allocation
		c.Code = both[:len(code)]
		c.decode(both[len(code):])
		visit(&c)
		return true, nil
	})
}

// CourseEdits goes up once Courses would give something else. A reader takes it first.
func (x *Index) CourseEdits() uint64 { return x.courseEdits.Load() }

func (c *Course) encode() (b []byte) {
	put := func(numbers ...int) {
		for _, n := range numbers {
			b = binary.AppendUvarint(b, uint64(n))
		}
	}
	put(c.level, int(c.epoch), int(c.dataEpoch), int(c.first), len(c.Standings))
	for _, s := range c.Standings {
		published := 0
		if s.Published {
			published = 1
		}
		put(int(s.From), published, int(s.Attached), len(s.Agency), len(s.Cycle), len(s.Links))
		b = append(b, s.Agency+s.Cycle+s.Links...)
	}
	return append(b, c.updates...)
}

// decode trusts its input, which the store has checked against a checksum.
func (c *Course) decode(encoded string) {
	number := func() (n int) {
		for shift, more := 0, true; more; shift += 7 {
			n, more, encoded = n|int(encoded[0]&0x7f)<<shift, encoded[0] >= 0x80, encoded[1:]
		}
		return n
	}
	text := func(length int) (text string) {
		text, encoded = encoded[:length], encoded[length:]
		return text
	}
	c.level, c.epoch, c.dataEpoch, c.first, c.Standings = number(), uint32(number()), uint32(number()), Day(number()), c.Standings[:0]
	for range number() {
		s := Standing{From: Day(number()), Published: number() == 1, Attached: Day(number())}
		agency, cycle, links := number(), number(), number()
		s.Agency, s.Cycle, s.Links = text(agency), text(cycle), text(links)
		c.Standings = append(c.Standings, s)
	}
	c.updates = encoded
}

// addCourse follows the records that change how an entry stands, or that update its data.
func (u *update) addCourse(item Item) error {
	entry, resource, batch := item.GetEntry(), item.GetResource(), item.GetBatch()
	if !changesPublic(item) && resource == nil && !collected(item) {
		return nil
	}
	key, c, day := courseKeys+item.EntryCode(), new(Course), DayOf(item.Time())
	stored, err := u.figure(key)
	if err != nil {
		return err
	}
	var last Standing
	if stored != nil {
		c.decode(string(stored))
		last = c.Standings[len(c.Standings)-1]
	}
	next := last
	switch {
	case entry != nil:
		version, err := u.current(ledgerpb.VersionKey(entry.Code, entry.Live.Number))
		if err != nil {
			return err
		}
		content := version.GetVersion().GetContent()
		c.level, c.epoch = rules.Levels.Rank(entry.Level), entry.Epoch
		next.Published, next.Agency, next.Cycle, next.Links = !entry.Offline, entry.Agency, content.GetCycle(), strings.Join(content.GetLinks(), " ")
		if content.GetDerivation() != nil {
			next.Cycle = ""
		}
	case resource != nil:
		if c.dataEpoch = 0; resource.BaseBatch != 0 {
			c.dataEpoch = resource.Epoch
		}
	default:
		if rules.Sound(batch) {
			c.Update(day)
		}
		err = u.count(day, last.Agency, batchTally(batch))
	}
	if !next.Published || c.dataEpoch != c.epoch {
		next.Attached = 0
	} else if next.Attached == 0 {
		next.Attached = day
	}
	if next != last || stored == nil {
		next.From = max(day, last.From) // another node's clock may be behind
		if next.Published != last.Published {
			err = cmp.Or(err, u.countPublished(next.From, next.Published))
		}
		c.Standings = append(slices.DeleteFunc(c.Standings, func(s Standing) bool { return s.From == next.From }), next)
	}
	if encoded := c.encode(); !bytes.Equal(encoded, stored) {
		u.setFigure(key, encoded)
		u.courseEdits++
	}
	return err
}

// collected reports whether a revision is the arrival of a provider's rows.
func collected(item Item) bool {
	batch := item.GetBatch()
	return batch != nil && item.Revision == 1 && batch.Compaction == nil && batch.Lineage == nil
}

// current reads a record, even one of the block being applied.
func (u *update) current(key string) (Item, error) {
	if item := u.written[key]; item.Found() {
		return item, nil
	}
	return read(u.db, key, currentKeys+key)
}
