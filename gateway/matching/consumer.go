package matching

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/cloudflare/circl/oprf"

	"github.com/catalogchain/catalogchain/gateway/lake"
)

// The operations of an intersection, in their order.
const (
	Begin    = "intersection"
	Fetch    = "set"
	Evaluate = "evaluate"
)

// Session is the answer to Begin. It stands for the provider's data at one moment, and for one key.
type Session struct {
	Token    string       `json:"session"`
	Suite    string       `json:"suite"`
	Items    lake.Columns `json:"items"`
	Batch    uint64       `json:"batch"`
	SetAside uint64       `json:"set_aside"`
}

// Page is the answer to Fetch: some of the provider's tags, one after another.
type Page struct {
	Size int    `json:"size"` // of the whole set
	Tags []byte `json:"tags"`
}

// Evaluation is the answer to Evaluate.
type Evaluation struct {
	Elements []string `json:"elements"`
}

// Ask calls one operation of a grant, and decodes its answer.
type Ask func(ctx context.Context, operation string, parameters map[string]any, answer any) error

// Open begins an intersection.
func Open(ctx context.Context, ask Ask) (s Session, err error) {
	if err = ask(ctx, Begin, map[string]any{}, &s); err == nil && s.Suite != Suite {
		err = fmt.Errorf("the node uses the suite %q, and this version of catalogchain knows only %s", s.Suite, Suite)
	}
	return s, err
}

// Intersect says of each input whether the provider has it, and gives the size of the provider's set.
// The inputs, which should differ, leave only blinded, and each counts against the grant's quota.
func (s Session) Intersect(ctx context.Context, ask Ask, inputs []Input) (shared []bool, size int, err error) {
	theirs, err := s.fetch(ctx, ask) // first, since it costs no quota
	if err != nil {
		return nil, 0, err
	}
	for some := range slices.Chunk(inputs, MaxElements) {
		tags, err := s.tags(ctx, ask, some)
		if err != nil {
			return nil, 0, err
		}
		for _, tag := range tags {
			_, found := slices.BinarySearchFunc(theirs, tag, compareTags)
			shared = append(shared, found)
		}
	}
	return shared, len(theirs), nil
}

func (s Session) fetch(ctx context.Context, ask Ask) (tags []Tag, err error) {
	for {
		var page Page
		if err := ask(ctx, Fetch, map[string]any{"session": s.Token, "offset": strconv.Itoa(len(tags))}, &page); err != nil {
			return nil, err
		}
		before := len(tags)
		for rest := page.Tags; len(rest) >= len(Tag{}); rest = rest[len(Tag{}):] {
			tags = append(tags, Tag(rest))
		}
		if len(tags) == page.Size && slices.IsSortedFunc(tags, compareTags) {
			return tags, nil
		} else if len(tags) == before || len(tags) >= page.Size {
			return nil, fmt.Errorf("the node's set is not %d tags in order", page.Size)
		}
	}
}

func (s Session) tags(ctx context.Context, ask Ask, inputs []Input) ([]Tag, error) {
	plain := make([][]byte, len(inputs))
	for i := range inputs {
		plain[i] = inputs[i][:]
	}
	client := oprf.NewClient(suite)
	blinds, request, err := client.Blind(plain)
	if err != nil {
		return nil, err
	}
	blinded, err := encodeElements(request.Elements)
	if err != nil {
		return nil, err
	}
	var answer Evaluation
	if err := ask(ctx, Evaluate, map[string]any{"session": s.Token, "elements": blinded}, &answer); err != nil {
		return nil, err
	}
	evaluated, err := decodeElements(answer.Elements)
	if err != nil {
		return nil, err
	}
	outputs, err := client.Finalize(blinds, &oprf.Evaluation{Elements: evaluated})
	tags := make([]Tag, len(outputs))
	for i, output := range outputs {
		tags[i] = Tag(output)
	}
	return tags, err
}
