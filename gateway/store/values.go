package store

import (
	"encoding/json"
	"time"
)

// JSON is for values of strings and numbers, which always encode.
func JSON(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

// Instant reads a stored time, in which 0 is never.
func Instant(milliseconds int64) time.Time {
	if milliseconds == 0 {
		return time.Time{}
	}
	return time.UnixMilli(milliseconds).UTC()
}
