package importer

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Settings say how to read a file and what an import may create.
type Settings struct {
	Agency           string `json:"agency,omitempty" doc:"The provider of rows that name none; a cataloger's own by default"`
	CreateAgencies   bool   `json:"create_agencies,omitempty" doc:"Create the providers that do not exist; for reviewers"`
	CreateCategories bool   `json:"create_categories,omitempty" doc:"Create the categories that do not exist; for reviewers"`
	// Sheets and Columns overrule what the headers suggest.
	Sheets  []SheetChoice  `json:"sheets,omitempty" maxItems:"1024"`
	Columns []ColumnChoice `json:"columns,omitempty" maxItems:"2000"`
}

// SheetChoice says what a sheet holds.
type SheetChoice struct {
	Name  string `json:"name,omitempty" doc:"Absent for a text file"`
	Holds string `json:"holds" enum:"duty,system,data,items,skip"`
}

// ColumnChoice says what a column holds.
type ColumnChoice struct {
	Sheet  string `json:"sheet,omitempty" doc:"Absent for every sheet that has the column"`
	Column string `json:"column" required:"true" doc:"Its letter or its header"`
	Field  string `json:"field" doc:"A field's key, or extra, item.extra or ignore"`
}

// choose applies what the user has said about sheets and columns.
func (l Layout) choose(settings Settings) error {
	for i, choice := range settings.Sheets {
		at := slices.IndexFunc(l.Sheets, func(s *Sheet) bool { return s.Name == choice.Name })
		if at < 0 {
			return fault.ErrNotFound.New(fault.Text{EN: "the sheet", ZH: "工作表"}, choice.Name).At(fmt.Sprintf("sheets[%d].name", i))
		}
		if problem := Holdings.Check(choice.Holds); problem != nil {
			return problem.At(fmt.Sprintf("sheets[%d].holds", i))
		}
		if sheet := l.Sheets[at]; choice.Holds != "" && choice.Holds != sheet.Holds {
			sheet.mapColumns(choice.Holds == HoldsItems)
			sheet.Holds = choice.Holds
		}
	}
	for i, choice := range settings.Columns {
		if problem := Targets.Check(choice.Field); problem != nil {
			return problem.At(fmt.Sprintf("columns[%d].field", i))
		}
		found := false
		for _, sheet := range l.Sheets {
			if choice.Sheet == "" || choice.Sheet == sheet.Name {
				found = sheet.choose(choice, settings) || found
			}
		}
		if !found {
			return fault.ErrNotFound.New(fault.Text{EN: "the column", ZH: "列"}, choice.Column).At(fmt.Sprintf("columns[%d].column", i))
		}
	}
	return nil
}

func (s *Sheet) choose(choice ColumnChoice, settings Settings) bool {
	column := slices.IndexFunc(s.Columns, func(c Column) bool { return c.Letter == choice.Column })
	if key := tabular.Key(choice.Column); column < 0 && key != "" {
		column = slices.IndexFunc(s.Columns, func(c Column) bool { return tabular.Key(c.Name) == key || tabular.Key(c.kept) == key })
	}
	if column < 0 {
		return false
	}
	// A choice displaces a guess, but not another choice.
	if rival := s.find(choice.Field); rival >= 0 && fieldOf(choice.Field) != nil && !slices.ContainsFunc(settings.Columns, func(c ColumnChoice) bool {
		return c.Field == choice.Field && c.Sheet == s.Name && c.Column == s.Columns[rival].Letter
	}) {
		s.Columns[rival].Field = Extra
	}
	s.Columns[column].Field = cmp.Or(choice.Field, Extra)
	told := slices.ContainsFunc(settings.Sheets, func(c SheetChoice) bool { return c.Name == s.Name && c.Holds != "" })
	if choice.Field == fieldName && s.Holds == HoldsNothing && !told {
		s.Holds = rules.LevelData
	}
	return true
}

// check refuses a layout that cannot be read, and indexes one that can.
func (l Layout) check() error {
	var problems fault.List
	for _, s := range l.Sheets {
		if s.Holds != HoldsNothing {
			s.check(&problems)
		}
	}
	if !slices.ContainsFunc(l.Sheets, func(s *Sheet) bool { return rules.Levels.Rank(s.Holds) >= 0 }) {
		problems.Add(errNoEntries.New())
	}
	return problems.Err()
}

func (s *Sheet) check(problems *fault.List) {
	s.columnOf = map[string]int{}
	for column, c := range s.Columns {
		f := fieldOf(c.Field)
		if f == nil {
			continue
		}
		if other, twice := s.columnOf[c.Field]; twice && s.Columns[other].Name == c.Name {
			problems.Add(errRepeatedHeader.New(s.Columns[other].Letter, c.Letter, c.Name).At(s.source.Place(s.HeaderLine, column)))
		} else if twice {
			problems.Add(errMappedTwice.New(s.Columns[other].Letter, c.Letter, f.label).At(s.source.Place(s.HeaderLine, column)))
		}
		s.columnOf[c.Field] = column
	}
	for _, f := range fields {
		if column := s.column(f.key); column >= 0 && f.at != nil {
			s.mapped = append(s.mapped, mapped{f, column})
		}
	}
	if s.column(fieldName) < 0 && (s.Holds != HoldsItems || s.column(fieldCode) < 0) {
		problems.Add(errSheetName.New(s.Name, fieldOf(fieldName).label))
	}
	if s.column(fieldItemName) < 0 && (s.Holds == HoldsItems || slices.ContainsFunc(s.mapped, mapped.isItem)) {
		problems.Add(errSheetName.New(s.Name, fieldOf(fieldItemName).label))
	}
}
