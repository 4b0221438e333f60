package serving

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/lookup"
	"github.com/catalogchain/catalogchain/gateway/matching"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Limits on an intersection.
const (
	MaxSetRows  = 10_000_000
	sessionLife = 12 * time.Hour
	tagsOnPage  = 1 << 16
)

// Faults of an intersection.
var (
	ErrSession = fault.Define(fault.Conflict, "question.session",
		"this intersection has expired, or the grant or its data has been changed since it began; begin again",
		"本次求交已过期，或授权、数据在其开始后被更改，请重新开始")
	ErrSetSize = fault.Define(fault.Conflict, "question.set_size",
		"the grant covers more than %d rows; have it narrowed by a row filter", "该授权覆盖的数据超过 %d 行，请通过行范围条件缩小授权")
)

// session is what a caller holds, sealed, between the calls of one intersection.
type session struct {
	Batches lookup.Set `json:"b"`
	// Set names the rows and the view. The key follows from it, so every gateway of the node has the
	// same, and tags say nothing of later data or of another grant's.
	Set     string `json:"s"`
	Expires int64  `json:"e"`
}

func setName(sc *scope, data *lookup.Snapshot) string {
	return lake.Digest(fmt.Append(nil, sc.Digest, data.Batches, data.Manifests()))
}

func (s *Service) begin(ctx context.Context, c *call) error {
	if err := c.Parameters.only(""); err != nil {
		return err
	}
	sc, data, err := s.open(ctx, c)
	if err != nil {
		return err
	}
	token := s.seal(matching.Begin, c.Grant, session{data.Batches, setName(sc, data), time.Now().Add(sessionLife).UnixMilli()})
	return c.answerWith(data, matching.Session{Token: token, Suite: matching.Suite, Items: sc.Columns, Batch: data.Batches.Last(), SetAside: data.SetAside})
}

func (c *call) answerWith(data *lookup.Snapshot, answer any) error {
	encoded, err := json.Marshal(answer)
	c.batches, c.body = data.Batches, append(append(c.body, encoded...), '\n')
	return err
}

// intersection is a session that still holds.
type intersection struct {
	name  string
	scope *scope
	data  *lookup.Snapshot
	key   matching.Key
}

func (s *Service) resume(ctx context.Context, c *call) (*intersection, error) {
	var held session
	if err := s.unseal(matching.Begin, c, "session", &held); err != nil {
		return nil, err
	} else if time.Now().UnixMilli() > held.Expires {
		return nil, ErrSession.New()
	}
	sc, current, err := s.open(ctx, c)
	if err != nil {
		return nil, err
	}
	data, err := s.index.AsOf(ctx, current, held.Batches)
	if err != nil {
		return nil, err
	} else if data.Withdrawn || data.Epoch != current.Epoch || setName(sc, data) != held.Set {
		return nil, ErrSession.New()
	}
	// Sessions from before and after a rotation have different keys, and so must not share a set.
	secret := s.platform.Keys.DeriveAt(time.UnixMilli(held.Expires).Add(-sessionLife), "intersection "+held.Set)
	key, err := matching.NewKey(secret)
	return &intersection{lake.Digest(secret), sc, data, key}, err
}

func (s *Service) evaluate(ctx context.Context, c *call) error {
	if err := c.Parameters.only("elements", "session"); err != nil {
		return err
	}
	x, err := s.resume(ctx, c)
	if err != nil {
		return err
	}
	elements, err := x.key.Evaluate(c.Parameters["elements"])
	if err != nil {
		return err
	}
	c.rows = uint64(len(elements))
	return c.answerWith(x.data, matching.Evaluation{Elements: elements})
}

func (s *Service) fetchSet(ctx context.Context, c *call) error {
	if err := c.Parameters.only("", "session", "offset"); err != nil {
		return err
	}
	offset, err := strconv.Atoi(cmp.Or(c.Parameters.get("offset"), "0"))
	if err != nil || offset < 0 {
		return rules.ErrForm.New("[0-9]+").At("offset")
	}
	x, err := s.resume(ctx, c)
	if err != nil {
		return err
	}
	tags, err := s.sets.get(ctx, x.name, x.tags)
	if err != nil {
		return err
	}
	page, rest := matching.Page{Size: len(tags), Tags: []byte{}}, tags[min(offset, len(tags)):]
	for _, tag := range rest[:min(len(rest), tagsOnPage)] {
		page.Tags = append(page.Tags, tag[:]...)
	}
	return c.answerWith(x.data, page)
}

// tags makes the provider's set of what the grant shows.
func (x *intersection) tags(ctx context.Context) ([]matching.Tag, error) {
	var inputs []matching.Input
	var shown []lake.Value
	for change, err := range x.data.Changes(new(lookup.Snapshot), lookup.ID{}) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if shown = x.scope.show(shown[:0], change.New); matching.Blank(shown) {
			continue
		} else if len(inputs) == MaxSetRows {
			return nil, ErrSetSize.New(MaxSetRows)
		}
		inputs = append(inputs, matching.InputOf(x.scope.Columns, shown))
	}
	return x.key.Set(ctx, inputs)
}
