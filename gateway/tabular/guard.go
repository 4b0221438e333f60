package tabular

import "strings"

// isFormula reports whether a spreadsheet that opens a CSV file would run the value. Apostrophes in
// front do not count, so that guarding a value that looks guarded can be undone too.
func isFormula(value string) bool {
	value = strings.TrimLeft(value, "'")
	if len(value) < 2 || !strings.Contains("=+-@\t\r", value[:1]) {
		return false
	}
	// Signed numbers and rows of dashes call nothing.
	return value[0] != '-' && value[0] != '+' || strings.Trim(value[1:], "0123456789.-") != ""
}

// unguard undoes what writers do to keep a spreadsheet from interpreting a value: an apostrophe
// before a formula, and ="007" around digits.
func unguard(value string) string {
	if value[0] == '\'' && isFormula(value) {
		return value[1:]
	}
	if inner, ok := strings.CutPrefix(value, `="`); ok && inner != "" && strings.IndexByte(inner, '"') == len(inner)-1 {
		return inner[:len(inner)-1]
	}
	return value
}
