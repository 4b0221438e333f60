package probe

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func TestSuggestions(t *testing.T) {
	for _, c := range []struct{ name, comment, values, want string }{
		{"gmsfhm", "", "", "sensitive name"},
		{"ownerIdCard", "", "", "sensitive name"},
		{"c1", "公民身份号码", "", "sensitive comment"},
		{"c1", "备注", "无 已核验11010519491231002X 无", "sensitive values"},
		{"lxdh", "", "11010519491231002X", "sensitive values"},
		{"c1", "", "6222020200000000000 6212345678901265 6212345678901232 6212345678901240", "sensitive values"},
		{"c1", "", "王小一 李二 张三 其他", "personal values"},
		{"c1", "", "138-0000-0000", "personal values"},
		{"c1", "", "a@example.com b@example.com c@example.com", "personal values"},
		{"xb", "性别：1 男，2 女", "", "personal comment"},
		{"家庭住址", "", "", "personal name"},
		{"page", "企业名称", "", ""},
		{"hotel", "办公电话", "", ""},
		{"xmmc", "项目名称", "黄浦区 徐汇区 金山区", ""},
		{"zjlx", "身份证件类型", "", ""},
		{"flag", "是否核验身份证", "", ""},
		{"fsrq", "事故发生日期", "", ""},
		{"code", "", "110105194912310021 91310000MA1FL00000 310101002001", ""},
	} {
		var sampled tally
		for value := range strings.FieldsSeq(c.values) {
			sampled.see(value)
		}
		got := ""
		if s := suggest(c.name, c.comment, true, &sampled); s != nil {
			got = s.Personal + " " + s.Evidence
		}
		if got != c.want {
			t.Errorf("%s %s %s: got %q, want %q", c.name, c.comment, c.values, got, c.want)
		}
	}
}

func TestLabels(t *testing.T) {
	for comment, want := range map[string]string{
		"状态：1 在业，2 注销": "状态", "注册资本（万元）": "注册资本（万元）", "性别(1男 2女)": "性别", "类型（甲，乙）": "类型",
		" 名称\r\n全称": "名称", "手机 13800000000": "", "": "",
	} {
		if got := label(comment); got != want {
			t.Errorf("%q: got %q", comment, got)
		}
	}
}

func shapeOf(columns ...source.Column) shape {
	return shape{Table: source.Table{Columns: columns}, tallies: make([]tally, len(columns))}
}

func textColumn(name, comment string, length uint32) source.Column {
	return source.Column{Name: name, Comment: comment, Type: source.Type{Class: source.Text, Length: length}}
}

func TestDrift(t *testing.T) {
	items := []*ledgerpb.Item{
		{Name: "代码", Field: "CODE", Type: "string", Length: 18, Key: true},
		{Name: "名称", Type: "memo", Required: true},
		{Name: "地址", Field: "address", Type: "string", Length: 100},
		{Name: "状态", Field: "state", Type: "string"},
	}
	table := shapeOf(textColumn("mc", "名称", 9), textColumn("code", "", 18), textColumn("address", "", 200),
		textColumn("zt", "状态", 1), textColumn("JHPT_DELETE", "", 1)).Table
	var got []string
	for _, difference := range Drift(items, table) {
		got = append(got, difference.Field+" "+difference.Code)
	}
	want := "state drift.column_gone, mc drift.nullable, code drift.key_gone, address drift.type, zt drift.column_added"
	if strings.Join(got, ", ") != want {
		t.Errorf("got %v", got)
	}
}

// Whatever a table was and becomes, its draft is valid, shows no drift, and is stable.
func TestDraftsFitTheirTables(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	comments := []string{"", "名称", "名称：全称", "c1", "C2", "身份证号，如 11010519491231002X", "a\x00b", strings.Repeat("长", 1200)}
	classes := []source.Class{source.Text, source.LongText, source.Integer, source.Decimal, source.Date, source.Binary}
	for range 300 {
		content := &ledgerpb.Content{Name: "表"}
		for range 4 {
			var columns []source.Column
			for _, n := range r.Perm(8)[:1+r.IntN(6)] {
				columns = append(columns, source.Column{
					Name: fmt.Sprint("c", n), Comment: comments[r.IntN(len(comments))], Key: r.IntN(4) == 0, Required: r.IntN(2) == 0,
					Type: source.Type{Class: classes[r.IntN(len(classes))], Length: r.Uint32N(3)},
				})
			}
			s, before := shapeOf(columns...), content
			content, _ = describe(before, s, Defaults{})
			again, _ := describe(content, s, Defaults{})
			if err := rules.CheckDraft(rules.LevelData, content); err != nil || Drift(content.Items, s.Table) != nil || !proto.Equal(again, content) {
				t.Fatalf("%+v gives %v: %v, %v", columns, content, err, Drift(content.Items, s.Table).Err())
			}
			for _, old := range before.Items {
				at := slices.IndexFunc(content.Items, func(item *ledgerpb.Item) bool { return item.Field == old.Field })
				if at >= 0 && (content.Items[at].Name != old.Name || content.Items[at].Grade != old.Grade) {
					t.Fatalf("%v became %v", old, content.Items[at])
				}
			}
		}
	}
}

func TestTypesInASample(t *testing.T) {
	const file = "区划代码,序号,邮路,金额,成立日期,更新时间,在业,长号,空,备注\n" +
		"310101,1,01,5,2020-01-05,2020-01-05,是,1,,7\n310104,2,12,1.50,2020/2/29,2020-01-05 08:00:00,否,12345678901234567,,无\n"
	table, err := tabular.Read(strings.NewReader(file), int64(len(file)), tabular.Options{})
	if err != nil {
		t.Fatal(err)
	}
	s, err := readSample(table)
	content, _ := describe(&ledgerpb.Content{}, s, Defaults{})
	var types []string
	for _, item := range content.Items {
		types = append(types, item.Type)
	}
	if got := strings.Join(types, " "); got != "string integer string number date datetime boolean string string string" || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}
