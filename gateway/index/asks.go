package index

import (
	"encoding/binary"

	"github.com/catalogchain/catalogchain/chaincode/rules"
)

// Ask is one time that an agency owed an answer: to an application, a demand or an objection. Times
// are Unix milliseconds.
type Ask struct {
	Agency string
	Since  int64
	Days   int   // working days allowed
	Ended  int64 // 0 while the answer is owed
	// Answered is false for an ask that ended otherwise, as by being withdrawn.
	Answered bool
}

// askIn gives the latest ask that a record shows, whose Since is 0 if there is none.
func askIn(item Item) Ask {
	var ask Ask
	var owed bool
	if g := item.GetGrant(); g != nil {
		ask, owed = Ask{g.Provider, g.AskedAt, rules.ReplyDays(g), 0, g.AnsweredAt != 0}, g.State == rules.GrantSigned
	} else if d := item.GetDemand(); d != nil {
		ask = Ask{d.Provider, d.AssignedAt, rules.DemandDays, 0, d.State == rules.DemandMet || d.State == rules.DemandDeclined}
		owed = d.State == rules.DemandAssigned || d.State == rules.DemandAccepted
	} else if o := item.GetObjection(); o != nil {
		ask = Ask{o.Provider, o.AskedAt, rules.AnswerDays, 0, o.AnsweredAt != 0}
		owed = !ask.Answered && o.State != rules.ObjectionWithdrawn && o.State != rules.ObjectionDismissed && o.State != rules.ObjectionConfirmed
	}
	if !owed {
		ask.Ended = item.Stamp.GetTime()
	}
	return ask
}

// addAsk keeps all the asks of a record, which itself shows only the last.
func (u *update) addAsk(item Item) error {
	ask, key := askIn(item), askKeys+item.Key
	if ask.Since == 0 {
		return nil
	}
	stored, err := u.figure(key)
	asks := decodeAsks(stored, nil)
	if last := len(asks) - 1; last >= 0 && asks[last].Ended == 0 {
		if asks[last].Ended = item.Stamp.GetTime(); asks[last].Since == ask.Since {
			asks = asks[:last]
		}
	} else if last >= 0 && asks[last].Since == ask.Since {
		return err
	}
	var value []byte
	for _, a := range append(asks, ask) {
		value = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(value, uint64(a.Since)), uint64(a.Ended))
		answered := byte(0)
		if a.Answered {
			answered = 1
		}
		value = append(append(value, byte(a.Days), answered, byte(len(a.Agency))), a.Agency...)
	}
	u.setFigure(key, value)
	u.askEdits++
	return err
}

func decodeAsks(b []byte, asks []Ask) []Ask {
	for len(b) > 0 {
		end := 19 + int(b[18])
		asks = append(asks, Ask{string(b[19:end]), int64(binary.BigEndian.Uint64(b)), int(b[16]), int64(binary.BigEndian.Uint64(b[8:])), b[17] == 1})
		b = b[end:]
	}
	return asks
}

// AskEdits is to Asks what CourseEdits is to Courses.
func (x *Index) AskEdits() uint64 { return x.askEdits.Load() }

// Asks visits every ask.
func (x *Index) Asks(visit func(Ask)) error {
	var asks []Ask
	return x.scan(askKeys, false, func(_, value []byte) (bool, error) {
		asks = decodeAsks(value, asks[:0])
		for _, ask := range asks {
			visit(ask)
		}
		return true, nil
	})
}
