package rules

import (
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// MaxCodeValues is the most values in one code list: enough for every township in the country.
const MaxCodeValues = 50_000

// CheckCategory refuses a category that is not well formed.
func CheckCategory(category *ledgerpb.Category) error {
	var c checker
	c.needText("name", category.GetName())
	c.text("name", category.GetName(), MaxName)
	if name := category.GetName(); name != "" && slices.Contains(strings.Split(name, "/"), "") {
		c.add("name", ErrForm.New("基础信息资源/法人"))
	}
	c.text("code", category.GetCode(), MaxTag)
	c.text("description", category.GetDescription(), MaxDescription)
	return c.err()
}

// CheckCodeList refuses a code list that is not well formed.
func CheckCodeList(list *ledgerpb.CodeList) error {
	var c checker
	c.needText("name", list.GetName())
	c.text("name", list.GetName(), MaxName)
	c.text("description", list.GetDescription(), MaxDescription)
	c.need("values", len(list.GetValues()) > 0)
	each(&c, "values", list.GetValues(), MaxCodeValues, (*ledgerpb.CodeValue).GetCode, func(value *ledgerpb.CodeValue) {
		c.needText("code", value.GetCode())
		c.text("code", value.GetCode(), MaxTag)
		c.text("label", value.GetLabel(), MaxName)
	})
	return c.err()
}

// keeps guards a category or a code list. All nodes use it; the one that made it changes it.
func (t *transaction) keeps(key, keeper string, revision uint64) error {
	if err := t.as(reviewer, sysadmin, worker); err != nil {
		return err
	}
	if keeper != "" && keeper != t.Node {
		return ErrOtherNode.New()
	}
	return t.current(key, revision)
}

func (t *transaction) saveCategory(c *ledgerpb.SaveCategory) (*stored, error) {
	if err := CheckCategory(c.Category); err != nil {
		return nil, err
	}
	key := ledgerpb.CategoryKey(c.Category.Name)
	if c.Revision == 0 && t.get(key) != nil {
		return nil, ErrExists.New(CategoryNoun, c.Category.Name).At("name")
	}
	if err := t.keeps(key, t.get(key).GetCategory().GetNode(), c.Revision); err != nil {
		return nil, err
	}
	c.Category.Node = t.Node
	return t.put(key, saveAction(c.Revision), &ledgerpb.Record{Body: &ledgerpb.Record_Category{Category: c.Category}}), nil
}

func (t *transaction) saveCodeList(c *ledgerpb.SaveCodeList) (*stored, error) {
	if err := CheckCodeList(c.CodeList); err != nil {
		return nil, err
	}
	key := ledgerpb.CodeListKey(c.CodeList.Name)
	if c.Revision == 0 && t.get(key) != nil {
		return nil, ErrExists.New(CodeListNoun, c.CodeList.Name).At("name")
	}
	if err := t.keeps(key, t.get(key).GetCodeList().GetNode(), c.Revision); err != nil {
		return nil, err
	}
	c.CodeList.Node = t.Node
	return t.put(key, saveAction(c.Revision), &ledgerpb.Record{Body: &ledgerpb.Record_CodeList{CodeList: c.CodeList}}), nil
}
