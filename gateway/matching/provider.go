package matching

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"runtime"
	"slices"

	"github.com/cloudflare/circl/group"
	"github.com/cloudflare/circl/oprf"
	"golang.org/x/sync/errgroup"

	"github.com/catalogchain/catalogchain/proto/fault"
)

// Suite names the function in RFC 9497, which is used in its base mode.
const Suite = "ristretto255-SHA512"

var suite = oprf.SuiteRistretto255

// MaxElements is the most that one call evaluates.
const MaxElements = 1000

// ErrElement refuses what RFC 9497 tells each side to.
var ErrElement = fault.Define(fault.Invalid, "question.element",
	"this is not the Base64 of an element of ristretto255 other than its identity", "该值不是 ristretto255 群中非单位元元素的 Base64 编码")

// Tag is the start of the function's value for an Input.
type Tag [16]byte

func compareTags(a, b Tag) int { return bytes.Compare(a[:], b[:]) }

// Key is the provider's side of the function.
type Key struct{ server oprf.Server }

// NewKey makes the same key of the same 32 secret bytes.
func NewKey(seed []byte) (Key, error) {
	private, err := oprf.DeriveKey(suite, oprf.BaseMode, seed, nil)
	if err != nil {
		return Key{}, err
	}
	return Key{oprf.NewServer(suite, private)}, nil
}

// Evaluate answers blinded elements, in their order.
func (k Key) Evaluate(blinded []string) ([]string, error) {
	if len(blinded) == 0 {
		return nil, fault.ErrRequired.New().At("elements")
	} else if len(blinded) > MaxElements {
		return nil, fault.ErrTooMany.New(MaxElements).At("elements")
	}
	elements, err := decodeElements(blinded)
	if err != nil {
		return nil, err
	}
	evaluation, err := k.server.Evaluate(&oprf.EvaluationRequest{Elements: elements})
	if err != nil {
		return nil, err
	}
	return encodeElements(evaluation.Elements)
}

// tagging keeps half of the processors free for other work, however many sets are being made.
var tagging = make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/2))

// Set gives the tag of each different input, sorted, so that it shows neither their order nor which
// of them repeat. It reorders the inputs.
func (k Key) Set(ctx context.Context, inputs []Input) ([]Tag, error) {
	slices.SortFunc(inputs, func(a, b Input) int { return bytes.Compare(a[:], b[:]) })
	inputs = slices.Compact(inputs)
	tags := make([]Tag, len(inputs))
	var working errgroup.Group
	for start := 0; start < len(inputs) && ctx.Err() == nil; start += MaxElements {
		tagging <- struct{}{}
		working.Go(func() error {
			defer func() { <-tagging }()
			for i := start; i < min(start+MaxElements, len(inputs)); i++ {
				output, err := k.server.FullEvaluate(inputs[i][:])
				if err != nil {
					return err
				}
				tags[i] = Tag(output)
			}
			return nil
		})
	}
	if err := working.Wait(); err != nil {
		return nil, err
	}
	slices.SortFunc(tags, compareTags)
	return tags, ctx.Err()
}

func encodeElements(elements []group.Element) ([]string, error) {
	texts := make([]string, len(elements))
	for i, element := range elements {
		encoded, err := element.MarshalBinaryCompress()
		if err != nil {
			return nil, err
		}
		texts[i] = base64.StdEncoding.EncodeToString(encoded)
	}
	return texts, nil
}

func decodeElements(texts []string) ([]group.Element, error) {
	elements := make([]group.Element, len(texts))
	for i, text := range texts {
		encoded, err := base64.StdEncoding.DecodeString(text)
		if elements[i] = suite.Group().NewElement(); err != nil || elements[i].UnmarshalBinary(encoded) != nil || elements[i].IsIdentity() {
			return nil, ErrElement.New().At(fmt.Sprintf("elements[%d]", i))
		}
	}
	return elements, nil
}
