package fabric

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/catalogchain/catalogchain/network/pki"
)

const (
	documentFormat = 1
	// An invitation to a channel of a hundred members is about 1 MB.
	maxDocumentSize = 16 << 20
)

// document frames every file of this package, so that one kind is never taken for another.
type document[T any] struct {
	Kind   string `json:"kind"`
	Format int    `json:"format"`
	Body   T      `json:"body"`
}

func writeDocument(path, kind string, body any) error {
	text, err := json.MarshalIndent(document[any]{kind, documentFormat, body}, "", "  ")
	if err != nil {
		return err
	}
	return pki.WriteFile(path, append(text, '\n'))
}

func readDocument[T any](path, kind string) (*T, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxDocumentSize+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxDocumentSize {
		return nil, fmt.Errorf("%s is no %s: it is larger than %d MB", path, kind, maxDocumentSize>>20)
	}
	var frame document[json.RawMessage]
	switch err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\uFEFF")), &frame); {
	case err != nil:
		return nil, fmt.Errorf("%s is no %s: %w", path, kind, err)
	case frame.Kind != kind:
		return nil, fmt.Errorf("%s is no %s: its kind is %q", path, kind, frame.Kind)
	case frame.Format > documentFormat:
		return nil, fmt.Errorf("%s has format %d, and this program reads up to %d: use a newer one", path, frame.Format, documentFormat)
	}
	body := new(T)
	if err := json.Unmarshal(frame.Body, body); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return body, nil
}
