package tabular

import "testing"

func TestOnlyPlainDecimalsAreWrittenAsNumbers(t *testing.T) {
	for want, cells := range map[bool][]string{
		true:  {"0", "-0.5", "66.66", "123456789012345", "1.0000000000000000001"},
		false: {"", "-", "--1", "+1", "007", "1.", ".5", "1.2.3", "1e5", "１", "1234567890123456", "1\n"},
	} {
		for _, cell := range cells {
			if isPlainNumber(cell) != want {
				t.Errorf("%q: want %t", cell, want)
			}
		}
	}
}
