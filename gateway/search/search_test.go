package search

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
)

var everyone = []string{"all"}

// indexOf numbers the documents from 0 and shows them to everyone.
func indexOf(docs ...Doc) *Index {
	for i := range docs {
		docs[i].ID, docs[i].Audience = fmt.Sprint(i), everyone
	}
	x := New()
	x.Apply(docs, nil)
	return x
}

func find(t testing.TB, x *Index, text string) string {
	t.Helper()
	result, err := x.Search(Query{Text: text, Audience: everyone, Limit: 100})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(result.IDs, " ")
}

func TestWhatAWordFinds(t *testing.T) {
	x := indexOf(Doc{
		Name: "上海市企业法人登记信息", Provider: "市市场监管局", Abstract: "含ＧＤＰ增长、Ωmega与𠮷祥物，按2023年口径",
		Items: []string{"统一社会信用代码", "注册资本"}, Keywords: []string{"307004001/000012", "REG_CAPITAL"},
	})
	hits := []string{
		"法人", "登记信息", "代码", "企", "监管", "𠮷", "𠮷祥", "法人 资本　口径", "gdp", "ＧｄＰ", "ωMEGA", "２０２３",
		"307004001/000012", "000012", "reg_capital", "faren", "FaRenDengJi", "frdj", "tyshxydm", "scjgj", "qi",
		"shangh", "shang'hai", "koujing", "gdpzengzhang", "2023nian", "",
	}
	for _, text := range hits {
		if find(t, x, text) != "0" {
			t.Errorf("%q finds nothing", text)
		}
	}
	misses := []string{
		"发人", "法登", "代码注册", "信息市", "信息统一", "法人 税务", "市场市", "𠮶", "fr登记", "farend j", "fare",
		"kj", "kou", "q", "%", "dmzc", "daimazhuce",
	}
	for _, text := range misses {
		if find(t, x, text) != "" {
			t.Errorf("%q is found", text)
		}
	}
}

func TestPolyphones(t *testing.T) {
	for name, spellings := range map[string]string{
		"行政": "xingzheng xz", "银行": "yinhang yh", "重庆": "chongqing cq", "重点": "zhongdian zd", "会计": "kuaiji kj",
		"社会": "shehui", "长宁": "changning cn", "增长": "zengzhang", "闵行": "minhang mh", "厦门": "xiamen xm",
		"大厦": "dasha", "调查": "diaocha dc", "调解": "tiaojie tj", "莘庄": "xinzhuang", "西藏": "xizang", "成都": "chengdu",
		"绿化": "lvhua lühua", "战略": "zhanlve zhanlue", "西安": "xian xi'an xa", "畜牧": "xumu", "供给": "gongji",
	} {
		x := indexOf(Doc{Name: name})
		for text := range strings.FieldsSeq(spellings) {
			if find(t, x, text) != "0" {
				t.Errorf("%s does not find %s", text, name)
			}
		}
	}
}

func TestRanking(t *testing.T) {
	x := indexOf(
		Doc{Name: "法人"},
		Doc{Name: "法人库"},
		Doc{Name: "法人登记信息", Order: 9},
		Doc{Name: "企业法人"},
		Doc{Name: "名录", Items: []string{"法人"}},
		Doc{Name: "名录", Items: []string{"法人姓名"}},
		Doc{Name: "名录", Provider: "法人库管理中心"},
		Doc{Name: "很长很长的名录", Abstract: "各类法人", Order: 2},
		Doc{Name: "名录", Abstract: "各类法人", Order: 1},
	)
	for text, want := range map[string]string{
		"法人": "0 1 2 3 4 5 6 7 8", "faren": "0 1 2 3 4 5 6 7 8", "fr": "0 1 2 3 4 5 6", "": "2 7 8 0 1 3 4 5 6",
	} {
		if got := find(t, x, text); got != want {
			t.Errorf("%q ranks %s, want %s", text, got, want)
		}
	}
	for sort, want := range map[Sort]string{ByOrder: "2 7 8 0", ByID: "0 1 2 3"} {
		if got, _ := x.Search(Query{Text: "法人", Audience: everyone, Sort: sort, Limit: 4}); strings.Join(got.IDs, " ") != want {
			t.Errorf("sort %d gives %v", sort, got.IDs)
		}
	}
}

func TestQueryLimits(t *testing.T) {
	x := indexOf(Doc{Name: strings.Repeat("数", MaxQueryLength)})
	if find(t, x, strings.Repeat("数", MaxQueryLength)) != "0" || find(t, x, strings.Repeat("shu ", MaxQueryWords)) != "0" {
		t.Error("a query at the limits finds nothing")
	}
	for _, text := range []string{strings.Repeat("数", MaxQueryLength+1), strings.Repeat("a ", MaxQueryWords+1)} {
		if _, err := x.Search(Query{Text: text}); !ErrQuery.Is(err) {
			t.Errorf("%d bytes: %v", len(text), err)
		}
	}
}

func TestHighlight(t *testing.T) {
	for _, c := range [][3]string{
		{"企业法人登记", "法人", "企业[法人]登记"},
		{"企业法人登记", "qiye dj", "[企业]法人[登记]"},
		{"企业法人登记", "业法 法人", "企[业法人]登记"},
		{"𠮷年ＧＤＰ𠮷", "gdp", "𠮷年[ＧＤＰ]𠮷"},
		{"a\xff𠮷b", "𠮷", "a\xff[𠮷]b"},
		{"法人", "发人", "法人"},
		{"", "法", ""},
	} {
		var got string
		for _, span := range NewHighlighter(c[1]).Spans(c[0]) {
			if span.Match {
				span.Text = "[" + span.Text + "]"
			}
			got += span.Text
		}
		if got != c[2] {
			t.Errorf("%q in %q: got %q", c[1], c[0], got)
		}
	}
}

func TestSimilar(t *testing.T) {
	items := []string{"企业名称", "统一社会信用代码", "注册资本", "ID"}
	x := indexOf(
		Doc{Name: "企业法人登记信息", Items: items},
		Doc{Name: "企业法人登记名录", Items: items[:3]},
		Doc{Name: "市场主体", Items: []string{"企业名称", "统一社会信用代码", "注册资本", "id", "id"}},
		Doc{Name: "公园信息", Items: []string{"ID", "注册资本金"}, Keywords: items},
	)
	x.Apply([]Doc{{ID: "draft", Name: "企业法人登记信息", Items: items, Audience: []string{"owner"}}}, nil)
	want := []Match{{"0", 1}, {"1", 0.786}, {"2", 0.5}}
	if got := x.Similar("企业法人登记信息", items, everyone, 10); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
	if got := x.Similar("企业法人登记信息", nil, []string{"owner"}, 1); !slices.Equal(got, []Match{{"draft", 1}}) {
		t.Errorf("by name alone: %v", got)
	}
	if got := x.Similar("", nil, everyone, 10); got != nil {
		t.Errorf("like nothing: %v", got)
	}
}

func TestReadersSeeWholeChanges(t *testing.T) {
	const size = 500
	generation := func(n int) (docs []Doc, ids []string) {
		for i := range size {
			docs = append(docs, Doc{ID: fmt.Sprint(n, "/", i), Name: "法人", Audience: everyone})
			ids = append(ids, fmt.Sprint(n-1, "/", i))
		}
		return docs, ids
	}
	x := New()
	x.Apply(generation(0))
	var writer sync.WaitGroup
	writer.Go(func() {
		for n := 1; n < 100; n++ {
			x.Apply(generation(n))
		}
	})
	for range 200 {
		if result, err := x.Search(Query{Text: "法人", Audience: everyone}); err != nil || result.Total != size {
			t.Errorf("total %d, %v", result.Total, err)
		}
	}
	writer.Wait()
}
