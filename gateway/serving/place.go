package serving

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/catalogchain/catalogchain/gateway/lookup"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Why a cursor or a checkpoint is of no use.
var (
	ErrToken = fault.Define(fault.Invalid, "interface.token",
		"this is not a value that this operation gave under this grant", "该值不是本授权的此操作返回的")
	ErrStartOver = fault.Define(fault.Conflict, "interface.start_over",
		"the grant's terms or the entry's structure have changed since then, or rows were erased; drop what you hold, and read all rows again",
		"此后授权范围或目录结构已变更，或有数据被依法删除，请丢弃已有数据并重新全量读取")
)

// checkpoint stands beside the operations' names as a kind of token.
const checkpoint = "checkpoint"

// place is what a cursor or a checkpoint holds. The caller keeps it, sealed, so it works after a
// restart and on any gateway of the node.
type place struct {
	Batches lookup.Set `json:"b"`
	Since   lookup.Set `json:"s,omitempty"`
	From    []byte     `json:"f,omitempty"`
	// Terms stands for the view and the structure that the rows were read in.
	Terms string `json:"t"`
}

func tokenPurpose(kind, grant string) string { return "interface token 1 " + kind + " " + grant }

func (s *Service) seal(kind, grant string, value any) string {
	plain, _ := json.Marshal(value) // numbers and text always encode
	return base64.RawURLEncoding.EncodeToString(s.platform.Keys.Token(tokenPurpose(kind, grant), plain))
}

func (s *Service) unseal(kind string, c *call, parameter string, into any) error {
	sealed, err := base64.RawURLEncoding.DecodeString(c.Parameters.get(parameter))
	if err == nil {
		sealed, err = s.platform.Keys.OpenToken(tokenPurpose(kind, c.Grant), sealed)
	}
	if err != nil {
		return ErrToken.New().At(parameter)
	}
	return json.Unmarshal(sealed, into)
}

// start finds where a page begins.
func (s *Service) start(ctx context.Context, c *call, sc *scope, current *lookup.Snapshot) (place, error) {
	first := place{Batches: current.Batches, From: new(lookup.ID)[:], Terms: fmt.Sprint(current.Epoch, " ", sc.Digest[len(sc.Digest)-16:])}
	given := func(kind, parameter string) (p place, err error) {
		if err = s.unseal(kind, c, parameter, &p); err == nil && p.Terms != first.Terms {
			err = ErrStartOver.New().At(parameter)
		}
		return p, err
	}
	since := c.Parameters.get("since")
	number, notNumber := strconv.ParseUint(since, 10, 64)
	switch {
	case c.Parameters.get("cursor") != "":
		return given(c.Operation, "cursor")
	case c.Operation == Rows:
		return first, nil
	case since == "":
		return place{}, fault.ErrRequired.New().At("since")
	case notNumber == nil:
		var err error
		first.Since, err = s.index.At(ctx, current, number)
		if fault.ErrNotFound.Is(err) {
			err = fault.From(err).At("since")
		} else if err == nil && number > 0 {
			err = s.checkSince(c.permit, number)
		}
		return first, err
	}
	held, err := given(checkpoint, "since")
	first.Since = held.Batches
	return first, err
}
