package catalog

import (
	"context"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Keepers may change categories and code lists.
var Keepers = []access.Role{access.Reviewer, access.SysAdmin, access.Worker}

// Category classifies entries on every node. Entries cite it by name, so it is retired, never renamed.
type Category struct {
	Name        string `json:"name" required:"true" doc:"Levels are separated by /"`
	Code        string `json:"code,omitempty"`
	Description string `json:"description,omitempty"`
	Retired     bool   `json:"retired,omitempty" doc:"Nothing more can be published under it"`
	Revision    uint64 `json:"revision,omitempty" doc:"Absent to create; else the revision that was edited"`
	Node        string `json:"node,omitempty" readOnly:"true" doc:"The node that keeps it"`
}

func category(item index.Item) Category {
	c := item.GetCategory()
	return Category{c.GetName(), c.GetCode(), c.GetDescription(), c.GetRetired(), item.GetRevision(), c.GetNode()}
}

// NameFilter narrows a list of categories or code lists.
type NameFilter struct {
	Text string `query:"q" doc:"Part of a name"`
	page.Request
}

// AllCategories returns every category by name, retired ones too.
func (s *Service) AllCategories() ([]Category, error) {
	all := []Category{}
	err := s.platform.Index.Each(ledgerpb.CategoryKey(""), func(item index.Item) error {
		all = append(all, category(item))
		return nil
	})
	return all, err
}

// Categories pages the categories by name.
func (s *Service) Categories(_ context.Context, _ access.Principal, f NameFilter) (page.Of[Category], error) {
	all, err := s.AllCategories()
	found := page.Gather[Category](f.Request)
	for _, c := range all {
		if strings.Contains(c.Name, f.Text) {
			found.Add(c)
		}
	}
	return found.Of, err
}

// SaveCategory creates a category, or changes one that this node keeps.
func (s *Service) SaveCategory(ctx context.Context, p access.Principal, in Category) (Category, error) {
	saved, err := s.SaveCategories(ctx, p, []Category{in})
	if err != nil {
		return Category{}, err
	}
	return saved[0], nil
}

// SaveCategories saves several categories together, after checking the form of them all.
func (s *Service) SaveCategories(ctx context.Context, p access.Principal, all []Category) ([]Category, error) {
	if err := p.Require(Keepers...); err != nil {
		return nil, err
	}
	writes := make([]*ledger.Write, len(all))
	for i, in := range all {
		writes[i] = s.platform.Ledger.Prepare(ledger.Part(ctx, "category "+in.Name), p, in, func() (*ledgerpb.Command, error) {
			c := &ledgerpb.Category{Name: strings.TrimSpace(in.Name), Code: in.Code, Description: tidyText(in.Description), Retired: in.Retired}
			save := &ledgerpb.SaveCategory{Revision: in.Revision, Category: c}
			return &ledgerpb.Command{Body: &ledgerpb.Command_SaveCategory{SaveCategory: save}}, rules.CheckCategory(c)
		})
		if writes[i].Err != nil {
			return nil, writes[i].Err
		}
	}
	s.platform.Ledger.Commit(ctx, writes...)
	saved := make([]Category, len(all))
	for i, w := range writes {
		if w.Err != nil {
			return nil, w.Err
		}
		item, err := s.platform.Written(w.Outcome)
		if err != nil {
			return nil, err
		}
		saved[i] = category(item)
	}
	return saved, nil
}

// SeedCategories gives a chain without any the customary three classes and the five basic topics.
func (s *Service) SeedCategories(ctx context.Context) error {
	if all, err := s.AllCategories(); err != nil || len(all) > 0 {
		return err
	}
	_, err := s.SaveCategories(ctx, access.Node, []Category{
		{Name: "基础信息资源", Code: "1"},
		{Name: "基础信息资源/人口", Code: "101"},
		{Name: "基础信息资源/法人", Code: "102"},
		{Name: "基础信息资源/自然资源和空间地理", Code: "103"},
		{Name: "基础信息资源/社会信用", Code: "104"},
		{Name: "基础信息资源/电子证照", Code: "105"},
		{Name: "主题信息资源", Code: "2"},
		{Name: "部门信息资源", Code: "3"},
	})
	return err
}
