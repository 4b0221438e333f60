package rules

import (
	"encoding/json"
	"strings"

	"github.com/catalogchain/catalogchain/proto/fault"
)

// refusedMark starts the list of refusals within an error message. Fabric carries nothing but that
// message from a failed proposal back to the client.
const refusedMark = "refused: "

// Refusal is why one command of a transaction was not carried out.
type Refusal struct {
	Command int          `json:"command"` // its position in the transaction
	Fault   *fault.Error `json:"fault"`
}

// Refusals lists every refused command of a transaction.
type Refusals []Refusal

func (r Refusals) Error() string {
	encoded, _ := json.Marshal(r) // numbers and strings always encode
	return refusedMark + string(encoded)
}

// ParseRefusals finds the refusals in a peer's error message, or returns nil.
func ParseRefusals(message string) Refusals {
	_, list, _ := strings.Cut(message, refusedMark+"[")
	var refusals Refusals
	if json.NewDecoder(strings.NewReader("["+list)).Decode(&refusals) != nil {
		return nil //nolint:nilerr // the message is about something else
	}
	return refusals
}
