package catalog

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
)

// Impact is what taking an entry offline, or publishing its proposed version, would touch.
type Impact struct {
	Structural   bool           `json:"structural" doc:"The proposed version has another structure, so open tasks end with it"`
	NeedsOffline bool           `json:"needs_offline" doc:"The entry must go offline first (DB31/T 1240, 6.2.2 f)"`
	Tasks        []TouchedTask  `json:"tasks"`
	Grants       []TouchedGrant `json:"grants"`
}

// TouchedTask is a task that can still collect.
type TouchedTask struct {
	ID        string `json:"id"`
	Source    string `json:"source"`
	Mode      string `json:"mode"`
	LastBatch uint64 `json:"last_batch"`
}

// TouchedGrant is a grant in force, or an application for one.
type TouchedGrant struct {
	ID           string   `json:"id"`
	State        string   `json:"state"`
	Consumer     string   `json:"consumer"`
	ConsumerName string   `json:"consumer_name"`
	LostItems    []string `json:"lost_items,omitempty" doc:"Its items that the proposed version does not share"`
}

// Impact lists an entry's open tasks and grants for its owner, reviewers and auditors.
func (s *Service) Impact(_ context.Context, p access.Principal, code string) (Impact, error) {
	item, err := s.Find(p, code)
	if err != nil {
		return Impact{}, err
	}
	reader, entry := s.platform.Index.Reader(), item.GetEntry()
	if !s.Insider(p, entry) {
		return Impact{}, rules.ErrOtherAgency.New()
	}
	proposed := reader.Content(entry.Code, rules.Proposed(entry))
	impact := Impact{Tasks: []TouchedTask{}, Grants: []TouchedGrant{}}
	impact.Structural = entry.Live != nil && !rules.SameStructure(reader.Content(entry.Code, entry.Live), proposed)
	impact.NeedsOffline = impact.Structural && rules.StructureInUse(entry, reader.Record)

	tasksErr := s.platform.Index.Since(index.TasksOf(entry.Code), 0, func(item index.Item) error {
		if task := item.GetTask(); !task.Closed && task.Epoch == entry.Epoch {
			impact.Tasks = append(impact.Tasks, TouchedTask{task.Id, task.Source, task.Mode, task.LastBatch})
		}
		return nil
	})
	shareable, now := rules.Shareable(proposed), time.Now().UnixMilli()
	grantsErr := s.platform.Index.Since(index.GrantsOf(entry.Code), 0, func(item index.Item) error {
		if grant := item.GetGrant(); rules.GrantOpen(grant, now) {
			lost := slices.DeleteFunc(grant.Items, func(name string) bool { return slices.Contains(shareable, name) })
			impact.Grants = append(impact.Grants, TouchedGrant{grant.Id, grant.State, grant.Consumer, reader.AgencyName(grant.Consumer), lost})
		}
		return nil
	})
	return impact, cmp.Or(tasksErr, grantsErr, reader.Err)
}
