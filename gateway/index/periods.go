package index

import (
	"bytes"
	"encoding/binary"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
)

// Published is an entry as the public catalog showed it. Its slices are valid only during a visit.
type Published struct {
	Code, Agency, Level, Name []byte
	Version                   uint32
}

// changesPublic reports whether a revision changes what the public catalog shows of an entry.
func changesPublic(item Item) bool {
	action := item.GetStamp().GetAction()
	return item.GetEntry().GetLive() != nil && (action == rules.Publish || action == rules.TakeOffline || action == rules.HandOver)
}

// addPeriod notes what an entry shows from this revision on. Version 0 stands for nothing.
func (u *update) addPeriod(item Item) {
	if !changesPublic(item) {
		return
	}
	entry := item.GetEntry()
	version := entry.Live.Number
	if entry.Offline {
		version = 0
	}
	value := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(nil, uint64(item.Stamp.Time)), version)
	u.set(string(binary.BigEndian.AppendUint64([]byte(periodKeys+entry.Code+"\x00"), item.Revision)),
		append(value, entry.Agency+"\x00"+entry.Level+"\x00"+entry.Live.Name...))
}

func (u *update) countPublished(day Day, published bool) error {
	key := string(binary.BigEndian.AppendUint32([]byte(dayKeys), uint32(day)))
	stored, err := u.figure(key)
	change, _ := binary.Varint(stored)
	if published {
		change++
	} else {
		change--
	}
	u.setFigure(key, binary.AppendVarint(nil, change))
	return err
}

// PublishedOn counts the entries that were published at the end of a day.
func (x *Index) PublishedOn(day Day) (count int, err error) {
	err = x.scan(dayKeys, false, func(rest, value []byte) (bool, error) {
		if Day(binary.BigEndian.Uint32(rest)) > day {
			return false, nil
		}
		change, _ := binary.Varint(value)
		count += int(change)
		return true, nil
	})
	return count, err
}

// AsOf visits, in code order, the entries that were published at an instant, until visit returns false.
func (x *Index) AsOf(instant time.Time, visit func(Published) bool) error {
	more := true
	var code, last []byte // the entry being read, and its last period that had begun by then
	flush := func() {
		if more && len(last) > 0 && binary.BigEndian.Uint32(last[8:]) != 0 {
			agency, rest, _ := bytes.Cut(last[12:], []byte{0})
			level, name, _ := bytes.Cut(rest, []byte{0})
			more = visit(Published{code, agency, level, name, binary.BigEndian.Uint32(last[8:])})
		}
	}
	err := x.scan(periodKeys, false, func(rest, value []byte) (bool, error) {
		if next := rest[:bytes.IndexByte(rest, 0)]; !bytes.Equal(next, code) {
			flush()
			code, last = append(code[:0], next...), last[:0]
		}
		if int64(binary.BigEndian.Uint64(value)) <= instant.UnixMilli() {
			last = append(last[:0], value...)
		}
		return more, nil
	})
	flush()
	return err
}
