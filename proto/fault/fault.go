// Package fault is the one error shape that crosses the ledger, the API and the console.
//
// A fault has a stable code for programs, a message in English and in Chinese for people, and
// the place in the input that caused it. Any other error is internal and is never shown to users.
package fault

import (
	"errors"
	"fmt"
	"strings"
)

// Kind tells a caller how to react. Its value is the HTTP status that the API answers with.
type Kind int

// The kinds of fault.
const (
	Malformed       Kind = 400 // the request cannot be read at all
	Unauthenticated Kind = 401
	Forbidden       Kind = 403
	NotFound        Kind = 404
	Conflict        Kind = 409 // the request is sound, but not in the present state
	TooLarge        Kind = 413
	Invalid         Kind = 422
	Overloaded      Kind = 429 // nothing happened; try again later
	Internal        Kind = 500
	Unavailable     Kind = 503 // repeat with the same idempotency key
)

// Text is one message in both of the product's languages.
type Text struct {
	EN string `json:"en"`
	ZH string `json:"zh"`
}

// In picks the message for a language tag such as "zh-CN".
func (t Text) In(language string) string {
	if strings.HasPrefix(language, "zh") {
		return t.ZH
	}
	return t.EN
}

// Error is one occurrence of a fault. Its JSON form is for storage; the API sends one language.
type Error struct {
	Kind Kind   `json:"kind"`
	Code string `json:"code"`
	Text Text   `json:"text"`
	// Field is the place: a JSON path such as "items[2].name", or a cell such as "Sheet1!C7".
	Field string `json:"field,omitempty"`
	// Details lists every problem when one input has several.
	Details []*Error `json:"details,omitempty"`

	cause error
}

// Error gives the English message with its place and details.
func (e *Error) Error() string {
	message := e.In("en")
	if e.cause != nil {
		message += ": " + e.cause.Error()
	}
	return message
}

// In gives the message with its place and details on one line.
func (e *Error) In(language string) string {
	message := e.Text.In(language)
	if e.Field != "" {
		message = e.Field + ": " + message
	}
	if len(e.Details) == 0 {
		return message
	}
	details := make([]string, len(e.Details))
	for i, d := range e.Details {
		details[i] = d.In(language)
	}
	return fmt.Sprintf("%s (%s)", message, strings.Join(details, "; "))
}

// Unwrap returns the cause given to Because.
func (e *Error) Unwrap() error { return e.cause }

// At names the place of the fault.
func (e *Error) At(field string) *Error {
	e.Field = field
	return e
}

// Because keeps a cause for logs and errors.Is. Users never see it.
func (e *Error) Because(cause error) *Error {
	e.cause = cause
	return e
}

// Problems returns the details, or the fault itself when it has none.
func (e *Error) Problems() []*Error {
	if len(e.Details) > 0 {
		return e.Details
	}
	return []*Error{e}
}

// From returns the fault inside err, or an internal fault that keeps err as its private cause.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return ErrInternal.New().Because(err)
}

// List gathers the problems of one input, so that they are all reported at once.
type List []*Error

// Add appends a problem.
func (l *List) Add(e *Error) { *l = append(*l, e) }

// Err returns nil, the only problem, or one fault that holds them all.
func (l List) Err() error {
	switch len(l) {
	case 0:
		return nil
	case 1:
		return l[0]
	}
	e := ErrSeveral.New(len(l))
	e.Details = l
	return e
}
