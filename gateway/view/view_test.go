package view

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/proto/fault"
)

var (
	text   = lake.Column{Name: "甲", Type: lake.Text}
	amount = lake.Column{Name: "甲", Type: lake.Decimal, Precision: 38, Scale: 2}
	day    = lake.Column{Name: "甲", Type: lake.Date}
)

func compile(t *testing.T, columns lake.Columns, spec Spec, secret string) *View {
	t.Helper()
	v, err := Compile(columns, spec, []byte(secret))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// A changed digest would make every consumer start over after an upgrade.
func TestAViewsDigestIsAsReleased(t *testing.T) {
	v := compile(t, lake.Columns{text}, Spec{Items: []string{"甲"}}, "s")
	if v.Digest != "hmac-sha256:df8ee88ecf5112b8f0c0cb3ba08eff4fe72fd9695faa152e673228ac75ad74f0" {
		t.Error(v.Digest)
	}
}

func TestMasks(t *testing.T) {
	for _, c := range []struct {
		column         lake.Column
		mask, in, want string
	}{
		{text, "hide", "", stars}, {text, "name", "欧阳修", "欧**"}, {text, "name", "张三", "张**"}, {text, "name", "张", "**"},
		{text, "id", "11010519491231002X", "110***********002X"}, {text, "id", "12345678", stars},
		{text, "phone", " 13812345678 ", "138****5678"}, {text, "phone", "", ""},
		{text, "email", "zhang@example.cn", "z***@example.cn"}, {text, "email", "ab@example.cn; cd@example.cn", stars},
		{text, "address", "上海市浦东新区世纪大道100号", "上海市浦东新区" + stars}, {text, "address", "阳光小区3号", stars},
		{text, "address", "江苏省盐城市东台市某路1号", "江苏省盐城市" + stars}, {text, "address", "某路1号", stars},
		{text, "keep:1,1", "甲乙丙", "甲*丙"}, {text, "keep:1,1", "甲乙", stars}, {text, "keep:0,2", "a\xffbcde", stars},
		{day, "year", "1980/3/7", "1980"}, {day, "month", "1980-03-07", "1980-03"}, {day, "month", "0000-00-00", stars},
		{amount, "round:100", "1299.99", "1200"}, {amount, "round:100", "-0.01", "-100"},
	} {
		v := compile(t, lake.Columns{c.column}, Spec{Items: []string{"甲"}, Masks: map[string]string{"甲": c.mask}}, "s")
		if got := v.Show(nil, lake.Texts(c.in))[0].Text; got != c.want {
			t.Errorf("%s of %q is %q, want %q", c.mask, c.in, got, c.want)
		}
	}
}

func TestPseudonymsAndKeysAreStableWithinOneSecretOnly(t *testing.T) {
	columns := lake.Columns{{Name: "号", Type: lake.Integer, Key: true}}
	seen := map[string]bool{}
	for _, method := range []string{"hash", "sm3"} {
		for _, secret := range []string{"a" + method, "b" + method} {
			v := compile(t, columns, Spec{Items: []string{"号"}, Masks: map[string]string{"号": method}, Identify: true}, secret)
			first, again, other := v.Show(nil, lake.Texts("7")), v.Show(nil, lake.Texts("007")), v.Show(nil, lake.Texts("8"))
			if !slices.Equal(first, again) || v.Columns[0].Key || !v.Columns[1].Key || !v.Hidden() {
				t.Errorf("%v and %v under %+v", first, again, v.Columns)
			}
			if gone := v.ShowKey(nil, lake.Texts("7")); !gone[0].Null || gone[1] != first[1] {
				t.Errorf("the deletion is %v", gone)
			}
			for _, value := range append(first, other...) {
				seen[value.Text] = true
			}
		}
	}
	if len(seen) != 16 {
		t.Errorf("%d distinct values, want 16", len(seen))
	}
}

func TestFilter(t *testing.T) {
	for _, c := range []struct {
		column    lake.Column
		condition string
		in, out   []string
	}{
		{text, "甲 starts 310104，310105", []string{"310104001", " 310105"}, []string{"310106", "", "31010"}},
		{text, `甲 != a,"b,c"`, []string{"b"}, []string{"a", "b,c", ""}},
		{text, "甲 empty", []string{"", " "}, []string{"0"}},
		{text, "甲 filled", []string{"0"}, []string{""}},
		{amount, "甲=7", []string{"007", "7.00"}, []string{"70", "七"}},
		{day, "甲 >= 2024/1/5", []string{"2024-01-05", "2024/10/1"}, []string{"2024-01-04", "0000-00-00", ""}},
	} {
		condition, err := ParseCondition(c.condition)
		if again, _ := ParseCondition(condition.String()); err != nil || !reflect.DeepEqual(again, condition) {
			t.Fatalf("%s: %+v, then %+v: %v", c.condition, condition, again, err)
		}
		v := compile(t, lake.Columns{c.column}, Spec{Filter: []Condition{condition}}, "s")
		for _, value := range slices.Concat(c.in, c.out) {
			if got := v.Keep(lake.Texts(value)); got != slices.Contains(c.in, value) {
				t.Errorf("%s keeps %q: %v", c.condition, value, got)
			}
		}
	}
}

func TestNumbersCompareAsNumbers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	number := func() string { return fmt.Sprintf("%d.%d", (random.Int64()-1<<62)>>random.IntN(64), random.IntN(100)) }
	for range 2000 {
		a, b := number(), number()
		x, _ := new(big.Rat).SetString(a)
		y, _ := new(big.Rat).SetString(b)
		for op, want := range map[string]bool{"<": x.Cmp(y) < 0, ">=": x.Cmp(y) >= 0} {
			if compile(t, lake.Columns{amount}, Spec{Filter: []Condition{{"甲", op, []string{b}}}}, "s").Keep(lake.Texts(a)) != want {
				t.Fatalf("%s %s %s is not %v", a, op, b, want)
			}
		}
	}
}

func TestBadSpecsAreRefused(t *testing.T) {
	items := []string{"甲"}
	for want, spec := range map[*fault.Definition]Spec{
		ErrItem:         {Items: items, Masks: map[string]string{"乙": "hide"}},
		ErrMask:         {Items: items, Masks: map[string]string{"甲": "keep:1"}},
		ErrMaskType:     {Items: items, Masks: map[string]string{"甲": "round:10"}},
		ErrValue:        {Filter: []Condition{{"甲", "=", []string{"昨天"}}}},
		ErrValues:       {Filter: []Condition{{"甲", "<", nil}}},
		fault.ErrChoice: {Filter: []Condition{{"甲", "like", nil}}},
	} {
		if _, err := Compile(lake.Columns{day}, spec, nil); !want.Is(err) {
			t.Errorf("%+v: %v, want %s", spec, err, want.Code)
		}
	}
}
