package rules

import (
	"slices"

	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// LeastGrade is the lowest grade for an item that holds this kind of personal information.
func LeastGrade(personal string) string {
	switch personal {
	case PersonalSensitive:
		return GradeGeneral4
	case PersonalOrdinary:
		return GradeGeneral2
	}
	return GradeGeneral1
}

// HigherGrade is the higher of two grades, either of which may be empty.
func HigherGrade(a, b string) string {
	if Grades.Rank(b) > Grades.Rank(a) {
		return b
	}
	return a
}

// HighestGrade is the highest grade among the items, or empty if none is graded.
func HighestGrade(items []*ledgerpb.Item) string {
	highest := ""
	for _, item := range items {
		highest = HigherGrade(highest, item.Grade)
	}
	return highest
}

// Sensitive reports whether an entry's data must be stored encrypted. Whatever is ungraded is.
func Sensitive(content *ledgerpb.Content) bool {
	low := func(grade string) bool { return grade == GradeGeneral1 || grade == GradeGeneral2 }
	return !low(content.Grade) || slices.ContainsFunc(content.Items, func(item *ledgerpb.Item) bool {
		return !low(item.Grade) || item.Personal != ""
	})
}

// Shareable names the items that a grant may include.
func Shareable(content *ledgerpb.Content) []string {
	var names []string
	for _, item := range content.GetItems() {
		if content.Sharing != ShareNever && item.Sharing != ShareNever {
			names = append(names, item.Name)
		}
	}
	return names
}

// SameStructure reports whether rows collected for one version also fit the other.
func SameStructure(a, b *ledgerpb.Content) bool {
	return slices.EqualFunc(a.GetItems(), b.GetItems(), func(x, y *ledgerpb.Item) bool {
		return x.Name == y.Name && x.Field == y.Field && x.Type == y.Type && x.Length == y.Length &&
			x.Scale == y.Scale && x.Key == y.Key && x.Required == y.Required
	})
}
