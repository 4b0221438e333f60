package catalog

import (
	"context"
	"io"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// CodeList is the values that an item may take. Items cite it by name.
type CodeList struct {
	Name        string                `json:"name" required:"true"`
	Description string                `json:"description,omitempty"`
	Values      []*ledgerpb.CodeValue `json:"values,omitempty" doc:"Left out of lists"`
	Retired     bool                  `json:"retired,omitempty" doc:"Nothing more can be published with it"`
	Revision    uint64                `json:"revision,omitempty" doc:"Absent to create; else the revision that was edited"`
	Size        int                   `json:"size,omitempty" readOnly:"true"`
	Node        string                `json:"node,omitempty" readOnly:"true" doc:"The node that keeps it"`
}

func codeList(item index.Item) CodeList {
	l := item.GetCodeList()
	return CodeList{l.GetName(), l.GetDescription(), l.GetValues(), l.GetRetired(), item.GetRevision(), len(l.GetValues()), l.GetNode()}
}

// CodeLists pages the code lists by name, without their values.
func (s *Service) CodeLists(_ context.Context, _ access.Principal, f NameFilter) (page.Of[CodeList], error) {
	found := page.Gather[CodeList](f.Request)
	err := s.platform.Index.Each(ledgerpb.CodeListKey(""), func(item index.Item) error {
		if list := codeList(item); strings.Contains(list.Name, f.Text) {
			list.Values = nil
			found.Add(list)
		}
		return nil
	})
	return found.Of, err
}

// CodeList returns a code list with its values.
func (s *Service) CodeList(_ context.Context, _ access.Principal, name string) (CodeList, error) {
	item, err := s.platform.Find(ledgerpb.CodeListKey, rules.CodeListNoun, name)
	return codeList(item), err
}

// SaveCodeList creates a code list, or replaces one that this node keeps.
func (s *Service) SaveCodeList(ctx context.Context, p access.Principal, in CodeList) (CodeList, error) {
	if err := p.Require(Keepers...); err != nil {
		return CodeList{}, err
	}
	outcome, err := s.platform.Ledger.Do(ctx, p, in, func() (*ledgerpb.Command, error) {
		list := &ledgerpb.CodeList{Name: strings.TrimSpace(in.Name), Description: tidyText(in.Description), Retired: in.Retired}
		for _, value := range in.Values {
			list.Values = append(list.Values, &ledgerpb.CodeValue{Code: tidyText(value.GetCode()), Label: tidyText(value.GetLabel())})
		}
		save := &ledgerpb.SaveCodeList{Revision: in.Revision, CodeList: list}
		return &ledgerpb.Command{Body: &ledgerpb.Command_SaveCodeList{SaveCodeList: save}}, rules.CheckCodeList(list)
	})
	if err != nil {
		return CodeList{}, err
	}
	item, err := s.platform.Written(outcome)
	return codeList(item), err
}

// ReadCodeValues reads a code list's values from a CSV or spreadsheet with a code and a label column.
func ReadCodeValues(file io.Reader) ([]*ledgerpb.CodeValue, error) {
	rows, _, err := tabular.ReadList(file, rules.MaxCodeValues,
		tabular.ListColumn{Names: []string{"code", "代码", "编码", "代码值"}},
		tabular.ListColumn{Names: []string{"label", "name", "名称", "含义", "代码名称"}})
	values := make([]*ledgerpb.CodeValue, len(rows))
	for i, row := range rows {
		values[i] = &ledgerpb.CodeValue{Code: row.Get("code"), Label: row.Get("label")}
	}
	return values, err
}
