package web

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Categories and code lists, which entries cite by name. A name may hold slashes, so it is a
// parameter of the address rather than part of its path.
func init() {
	get("/categories", listCategories)
	get("/categories/edit", editCategory)
	post("/categories/edit", saveCategory, editCategory)
	get("/codelists", listCodeLists)
	get("/codelists/list", showCodeList)
	get("/codelists/edit", editCodeList)
	post("/codelists/edit", saveCodeList, editCodeList)
	navigate(navItem{Section: sectionCatalog, Order: 80, Label: "categories.title", Icon: "folder", Path: "/categories", Roles: catalog.Keepers})
	navigate(navItem{Section: sectionCatalog, Order: 81, Label: "codelists.title", Icon: "list", Path: "/codelists", Roles: catalog.Keepers})
	colorTags("admin.retired", map[string]string{"false": "green"})
	areaFunctions["keeps"] = func(v *view) any {
		return func(node string) bool { return node == v.gw.NodeID && v.who.Is(catalog.Keepers...) }
	}
}

func (r *request) nameFilter() catalog.NameFilter {
	return catalog.NameFilter{Text: r.query("q"), Request: r.page()}
}

func listCategories(r *request) error {
	categories, err := r.gw.Catalog.Categories(r.ctx, r.who, r.nameFilter())
	if err != nil {
		return err
	}
	return r.render("references/categories", categories)
}

func editCategory(r *request) error {
	all, err := r.gw.Catalog.AllCategories()
	if err := cmp.Or(r.who.Require(catalog.Keepers...), err); err != nil {
		return err
	}
	var category catalog.Category
	if name := r.query("name"); name != "" {
		i := slices.IndexFunc(all, func(c catalog.Category) bool { return c.Name == name })
		if i < 0 {
			return fault.ErrNotFound.New(rules.CategoryNoun, name)
		}
		category = all[i]
	} else if parent := r.query("under"); parent != "" {
		category.Name = parent + "/"
	}
	if err := r.fill(category); err != nil {
		return err
	}
	return r.render("references/category", category)
}

func saveCategory(r *request) error {
	var category catalog.Category
	if err := r.decode(&category); err != nil {
		return err
	}
	if _, err := r.gw.Catalog.SaveCategory(r.ctx, r.who, category); err != nil {
		return err
	}
	return r.done("/categories", "admin.saved")
}

func listCodeLists(r *request) error {
	lists, err := r.gw.Catalog.CodeLists(r.ctx, r.who, r.nameFilter())
	if err != nil {
		return err
	}
	return r.render("references/codelists", lists)
}

func showCodeList(r *request) error {
	list, err := r.gw.Catalog.CodeList(r.ctx, r.who, r.query("name"))
	if err != nil {
		return err
	}
	values := slices.DeleteFunc(list.Values, func(v *ledgerpb.CodeValue) bool { return !strings.Contains(v.Code+"\t"+v.Label, r.query("q")) })
	return r.render("references/codelist", dict("List", list, "Values", page.Slice(values, r.page())))
}

func editCodeList(r *request) (err error) {
	var list catalog.CodeList
	if r.query("name") != "" {
		list, err = r.gw.Catalog.CodeList(r.ctx, r.who, r.query("name"))
	}
	if err := cmp.Or(r.who.Require(catalog.Keepers...), err); err != nil {
		return err
	}
	r.defaults.Set("lines", codeLines(list.Values))
	list.Values = nil
	if err := r.fill(list); err != nil {
		return err
	}
	return r.render("references/codelist_form", list)
}

func saveCodeList(r *request) (err error) {
	var list catalog.CodeList
	if err := r.decode(&list); err != nil {
		return err
	}
	field := "lines"
	list.Values = parseCodeLines(r.form.Get(field))
	if r.upload != nil {
		field = "file"
		if list.Values, err = catalog.ReadCodeValues(r.upload); err != nil {
			return err
		}
	}
	if list, err = r.gw.Catalog.SaveCodeList(r.ctx, r.who, list); err != nil {
		return placeValueProblems(err, field)
	}
	return r.done("/codelists/list?name="+url.QueryEscape(list.Name), "admin.saved")
}

// placeValueProblems moves the problems of single values to the field that they all came from.
func placeValueProblems(err error, field string) error {
	for _, problem := range fault.From(err).Problems() {
		var index int
		if _, err := fmt.Sscanf(problem.Field, "values[%d]", &index); err == nil {
			problem.Text = fault.Text{EN: fmt.Sprintf("value %d: %s", index+1, problem.Text.EN), ZH: fmt.Sprintf("第 %d 项：%s", index+1, problem.Text.ZH)}
		}
		if strings.HasPrefix(problem.Field, "values") {
			problem.Field = field
		}
	}
	return err
}

// codeLines writes each value on a line, with a tab before its label, as a spreadsheet would.
func codeLines(values []*ledgerpb.CodeValue) string {
	var text strings.Builder
	for _, value := range values {
		text.WriteString(value.Code + "\t" + strings.ReplaceAll(value.Label, "\n", " ") + "\n")
	}
	return text.String()
}

// parseCodeLines also takes a space after the code, since a tab cannot be typed in a form.
func parseCodeLines(text string) []*ledgerpb.CodeValue {
	var values []*ledgerpb.CodeValue
	for line := range strings.Lines(text) {
		code, label, tabbed := strings.Cut(line, "\t")
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		if at := strings.IndexFunc(line, unicode.IsSpace); !tabbed && at > 0 {
			code, label = line[:at], line[at:]
		}
		values = append(values, &ledgerpb.CodeValue{Code: strings.TrimSpace(code), Label: strings.TrimSpace(label)})
	}
	return values
}
