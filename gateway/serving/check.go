package serving

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/matching"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// questions gives the mode of each operation that returns no row. All others are the interface's.
var questions = map[string]string{
	Check:          rules.DeliverCheck,
	matching.Begin: rules.DeliverIntersection, matching.Fetch: rules.DeliverIntersection, matching.Evaluate: rules.DeliverIntersection,
}

// Ask is Call for one of the consumer's people, who may put questions but not call for rows.
func (s *Service) Ask(ctx context.Context, p access.Principal, grant, operation string, parameters Parameters) (Answer, error) {
	if err := p.Require(access.Cataloger, access.Approver); err != nil {
		return Answer{}, err
	}
	if found, err := s.grant(p, grant); err != nil || found.Consumer != p.Agency {
		return Answer{}, cmp.Or[error](err, rules.ErrOtherAgency.New())
	} else if questions[operation] == "" {
		return Answer{}, fault.ErrNotFound.New(operationNoun, clip(operation))
	}
	began, c := time.Now(), call{Request: Request{Grant: grant, Operation: operation, Address: access.Address(ctx), Parameters: parameters}, who: p}
	return s.finish(ctx, &c, s.serve(ctx, &c), began)
}

// check says whether a row in the grant's scope has these values for all of the grant's items. It does
// not say which of them differs, nor whether there is such a key, and it compares only what the grant shows.
func (s *Service) check(ctx context.Context, c *call) error {
	sc, data, err := s.open(ctx, c)
	if err != nil {
		return err
	} else if !sc.Columns.Keyed() { // a later version has another key, and every answer would be no
		return rules.ErrCheckKey.New()
	}
	claimed, err := sc.claim(c.Parameters)
	if err != nil {
		return err
	}
	values := make([]lake.Value, len(data.Columns))
	for i, column := range data.Columns {
		if at := sc.Columns.Index(column.Name); at >= 0 {
			values[i] = claimed[at]
		}
	}
	id := data.ID(values)
	if values, err = data.Get(values[:0], id); err != nil {
		return err
	}
	shown := sc.show(nil, values)
	match := len(shown) > 0 && matching.InputOf(sc.Columns, shown) == matching.InputOf(sc.Columns, claimed)
	c.rowID, c.rows = sc.rowID(id), 1
	c.body = strconv.AppendBool(append(c.body, `{"match":`...), match)
	c.end(data)
	return nil
}

// claim wants every item, so that one left out by mistake cannot pass as checked.
func (sc *scope) claim(p Parameters) ([]lake.Value, error) {
	var names, texts []string
	var missing fault.List
	for _, column := range sc.Columns {
		if names, texts = append(names, column.Name), append(texts, p.get(column.Name)); len(p[column.Name]) == 0 {
			missing.Add(fault.ErrRequired.New().At(column.Name))
		}
	}
	if err := cmp.Or(p.only("", names...), missing.Err()); err != nil {
		return nil, err
	}
	values, problem := matching.Parse(sc.Columns, texts)
	if problem != nil {
		return nil, problem
	}
	return values, nil
}
