package importer

import (
	"cmp"
	"context"
	"io"
	"strconv"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/agencies"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// TemplateName is what the template is saved as.
const TemplateName = "catalog-template.xlsx"

// sheetOrder puts first the sheets that most people fill.
var sheetOrder = []string{rules.LevelData, HoldsItems, rules.LevelSystem, rules.LevelDuty}

var (
	listHint = fault.Text{EN: "Separate several with a semicolon.", ZH: "多个值用分号分隔。"}
	linkHint = fault.Text{EN: "Names of this agency's entries, or codes. Separate several with a semicolon.", ZH: "填本部门目录的名称或链上编码，多个用分号分隔。"}
	offChain = fault.Text{EN: "Kept off chain.", ZH: "不上链，仅在本节点保存。"}

	hints = map[string]fault.Text{
		fieldCode:   {EN: "Leave empty for a new entry.", ZH: "新目录请留空。"},
		fieldName:   {EN: "Required. Items find their entry by this name.", ZH: "必填。信息项按此名称对应到目录。"},
		fieldAgency: {EN: "A cataloger may leave this empty.", ZH: "经办人可留空，默认为本部门。"},
		fieldDuties: linkHint, fieldSystems: linkHint, fieldRelated: linkHint,
		"tags": listHint, "sharing_modes": listHint,
		"private.contact": offChain, "private.phone": offChain, "private.email": offChain,
		"item.sharing": {EN: "Empty means as the entry.", ZH: "留空表示与目录相同。"},
		"item.opening": {EN: "Empty means as the entry.", ZH: "留空表示与目录相同。"},
	}
)

// fieldsOf lists the columns of the sheet that holds a level or the items.
func fieldsOf(holds string) (list []*field) {
	for _, f := range fields {
		wanted := strings.Contains(f.levels, strconv.Itoa(rules.Levels.Rank(holds)+1)) && !f.isItem()
		if holds == HoldsItems {
			wanted = f.levels != "" && (f.isItem() || namesEntry(f.key))
		}
		if wanted {
			list = append(list, f)
		}
	}
	return list
}

// style is the language and the drop-down lists of a written workbook.
type style struct {
	language string
	choices  map[string][]string
}

func (s *Service) style(p access.Principal, language string) (style, error) {
	choices := map[string][]string{}
	all, err := s.agencies.All()
	for _, a := range all {
		if a.Own && a.State == agencies.Active && (!p.Role.InAgency() || a.ID == p.Agency) {
			choices[fieldAgency] = append(choices[fieldAgency], a.Name)
		}
	}
	categories, categoryErr := s.catalog.AllCategories()
	for _, c := range categories {
		if !c.Retired {
			choices[fieldCategory] = append(choices[fieldCategory], c.Name)
		}
	}
	return style{cmp.Or(language, "zh"), choices}, cmp.Or(err, categoryErr)
}

func (s style) columns(list []*field) []tabular.Column {
	columns := make([]tabular.Column, len(list))
	for i, f := range list {
		columns[i] = tabular.Column{Name: f.label.In(s.language), Hint: hints[f.key].In(s.language), Choices: s.choices[f.key]}
		if f.terms != nil {
			columns[i].Choices = f.terms.labels(s.language)
		}
		if f.key == fieldName || f.key == "abstract" {
			columns[i].Width = 40
		}
	}
	return columns
}

func (s style) sheetName(holds string) string { return Holdings.Label(holds).In(s.language) }

// Template writes an empty workbook with a sheet for each level and one for items. Its drop-down
// lists hold the vocabularies, and the agencies and categories as they are now.
func (s *Service) Template(_ context.Context, p access.Principal, language string, to io.Writer) error {
	look, err := s.style(p, language)
	if err != nil {
		return err
	}
	book := tabular.NewWorkbook(to)
	for _, holds := range sheetOrder {
		if err := book.AddSheet(look.sheetName(holds), look.columns(fieldsOf(holds))); err != nil {
			return err
		}
	}
	return book.Close()
}
