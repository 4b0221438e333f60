package client

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
)

// Error is the server's refusal.
type Error struct {
	Status  int      `json:"-"`
	Code    string   `json:"code"`
	Message string   `json:"message"`
	Field   string   `json:"field,omitempty"`
	Details []*Error `json:"details,omitempty"`
}

// Error gives the message with its place and code, and each detail on a line of its own.
func (e *Error) Error() string {
	var text strings.Builder
	if e.Field != "" {
		text.WriteString(e.Field + ": ")
	}
	text.WriteString(e.Message)
	if e.Code != "" {
		text.WriteString(" [" + e.Code + "]")
	}
	for _, detail := range e.Details {
		text.WriteString("\n  " + detail.Error())
	}
	return text.String()
}

func (e *Error) temporary() bool {
	return e.Status == http.StatusTooManyRequests || e.Status == http.StatusServiceUnavailable
}

// HasCode reports whether err is a refusal with that code, or has a detail with it.
func HasCode(err error, code string) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && (e.Code == code || slices.ContainsFunc(e.Details, func(d *Error) bool { return d.Code == code }))
}

func readError(response *http.Response) *Error {
	defer func() { _ = response.Body.Close() }()
	var body struct {
		Error *Error `json:"error"`
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, 64<<20)).Decode(&body); err != nil || body.Error == nil {
		body.Error = &Error{Message: response.Request.URL.Host + " answered " + response.Status + ", and not as the API does; check CATALOGCHAIN_URL"}
	}
	body.Error.Status = response.StatusCode
	return body.Error
}
