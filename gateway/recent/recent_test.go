package recent

import "testing"

func TestTheLongestUnusedMakeRoom(t *testing.T) {
	const size = 1000
	c := New[rune, int](3 * (size + overhead))
	expect := func(when, want string) {
		t.Helper()
		held := ""
		for _, key := range "abcde" {
			if c.values.Contains(key) {
				held += string(key)
			}
		}
		if held != want || c.used != len(want)*(size+overhead) {
			t.Errorf("%s: it holds %q in %d bytes, want %q", when, held, c.used, want)
		}
	}
	for i, key := range "abcc" {
		c.Put(key, i, size)
	}
	expect("after a value is replaced", "abc")
	if value, found := c.Get('a'); !found || value != 0 {
		t.Errorf("got %d, %t", value, found)
	}
	c.Put('d', 4, size)
	expect("when full", "acd")
	c.Put('d', 5, 2*size)
	expect("after a value that is too large", "ac")
	c.Drop('a')
	expect("after a drop", "c")
	c.Clear()
	expect("when cleared", "")
}

func TestQuestionsThatDifferHaveDifferentKeys(t *testing.T) {
	seen := map[Question]bool{}
	for _, parts := range [][]any{{"a b"}, {"a", "b"}, {[]string{"a", "b"}}, {[]string{"a b"}}, {[]string{}}, {[]string(nil)}, {1}, {"1"}} {
		if seen[Ask(parts...)] {
			t.Errorf("%#v is taken for another", parts)
		}
		seen[Ask(parts...)] = true
	}
}
