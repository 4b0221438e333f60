package importer_test

import (
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/catalogchain/catalogchain/gateway/importer"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/test-network/need"
)

var nationalRows = []string{
	"政务信息资源目录",
	"序号|信息资源名称*|信息资源代码|信息资源 提供方|信息项信息|||共享属性||更新周期\n（必填项）|备注",
	"||||名称|数据类型|长度|共享类型|共享条件||",
	"1|养老机构|307004001/000012|民政局|机构名称|字符串型C|200|无条件共享||每天|试点",
	"||||床位数|数值型 N|10,2|有条件共享|用于监管||",
	"2|婚姻登记|307004001/000013|民政局|登记日期|日期型||不予共享||月|",
	"3",
	"注：带*为必填",
}

func expectNational(d *desk) {
	d.t.Helper()
	d.has("养老机构", "cycle=daily sharing=unconditional sharing_conditions=用于监管 "+
		"{name:机构名称 type:string length:200 sharing:unconditional} {name:床位数 type:number length:10 scale:2 sharing:conditional} "+
		"[信息资源代码=307004001/000012] [备注=试点]")
	d.has("婚姻登记", "cycle=monthly sharing=none {name:登记日期 type:date} [信息资源代码=307004001/000013]")
}

func TestMergedTwoLevelHeader(t *testing.T) {
	d, book := newDesk(t), excelize.NewFile()
	fill(book, "Sheet1", 1, nationalRows...)
	for cells := range strings.FieldsSeq("A1:K1 A2:A3 B2:B3 C2:C3 D2:D3 E2:G2 H2:I2 J2:J3 K2:K3 A4:A5 B4:B5 C4:C5 D4:D5 J4:J5") {
		d.Must(book.MergeCell("Sheet1", cells[:2], cells[3:]))
	}
	d.imports(saved(book), "+2 ~0 =0 !0, Sheet1!A1 import.set_aside, Sheet1!A8 import.set_aside")
	expectNational(d)
}

func TestTwoLevelHeaderSavedAsCSV(t *testing.T) {
	d := newDesk(t)
	file := `"` + strings.ReplaceAll(strings.Join(nationalRows, "\"\r\n\""), "|", `","`) + `"`
	d.imports(file, "+2 ~0 =0 !0, A1 import.set_aside, A9 import.set_aside")
	expectNational(d)
}

func TestThreeLevelsLinkByName(t *testing.T) {
	d, book := newDesk(t), excelize.NewFile()
	fill(book, "Sheet1", 1, "数据目录名称|所属职责|所属系统|关联目录|数据项", "低保家庭|负责救助、福利工作|救助系统|低保发放|户主、人数", "低保发放||救助系统；旧系统")
	fill(book, "信息系统", 1, "系统名称|部署网络|所属职责", "救助系统|电子政务外网|负责救助、福利工作")
	fill(book, "三定", 1, "职责名称|职责依据", "负责救助、福利工作|社会救助暂行办法")
	fill(book, "填表说明", 1, "请如实填写")
	d.imports(saved(book), "+4 ~0 =0 !0, import.sheet_skipped, Sheet1!C3 import.value_kept")
	duty, system := d.entry("负责救助、福利工作"), d.entry("救助系统")
	if duty.Level != "duty" || system.Level != "system" {
		t.Errorf("levels %s, %s", duty.Level, system.Level)
	}
	d.has("救助系统", "network=extranet links="+duty.Code)
	d.has("低保家庭", "links="+duty.Code+", "+system.Code+" related="+d.entry("低保发放").Code+" {name:户主} {name:人数}")
	d.has("低保发放", "links="+system.Code+" [所属系统=救助系统；旧系统]")
}

func TestItemsOnTheirOwnSheet(t *testing.T) {
	d, book := newDesk(t), excelize.NewFile()
	fill(book, "Sheet1", 1, "Dataset name|Sharing", "shelters|conditional", "empty")
	fill(book, "Fields", 1, "Dataset name|Name|Type|Sharing|Nullable|Unit", "shelters|beds|NUMBER(10,2)|none|N|个", "|address|varchar(80)", "missing|x")
	d.imports(saved(book), "+2 ~0 =0 !1, Fields!A4 import.item_without_entry")
	d.has("shelters", "sharing=conditional {name:beds type:number length:10 scale:2 required:true sharing:none} {name:address type:string length:80} [bedsUnit=个]")
}

func TestMappingByHand(t *testing.T) {
	d := newDesk(t)
	const file = "叫什么,干什么,描述,内部\n殡仪馆,提供殡葬服务,旧的,机密\n"
	id := must(d.upload(file)).ID
	refused := func(code string, columns ...importer.ColumnChoice) {
		t.Helper()
		if _, err := d.Imports.Run(t.Context(), d.who, id, importer.Settings{Columns: columns}); err == nil || fault.From(err).Code != code {
			t.Errorf("got %v, want %s", err, code)
		}
	}
	refused("import.no_name_column")
	refused("not_found", importer.ColumnChoice{Column: "没有", Field: "name"})
	refused("input.choice", importer.ColumnChoice{Column: "A", Field: "nothing"})
	refused("import.mapped_twice", importer.ColumnChoice{Column: "A", Field: "name"}, importer.ColumnChoice{Column: "B", Field: "name"})

	d.settings.Columns = []importer.ColumnChoice{{Column: "叫什么", Field: "name"}, {Column: "B", Field: "abstract"}, {Column: "内部", Field: "ignore"}}
	d.imports(file, "+1 ~0 =0 !0")
	d.has("殡仪馆", "abstract=提供殡葬服务 [描述=旧的]")
}

func TestVendorTemplates(t *testing.T) {
	data := must(excelize.OpenFile(need.Corpus(t, "catalogs", "template_data_catalog_import.xlsx")))
	info := must(excelize.OpenFile(need.Corpus(t, "catalogs", "template_info_catalog.xlsx")))
	d := newDesk(t)
	d.imports(saved(info), "+0 ~0 =0 !0")

	fill(data, "数据资源目录导入", 4,
		"t_home|养老机构|某处|民政局||人|监管|备案|全市|2025/04/27|每月|一般数据2级|全市养老机构|法人|||有条件共享|用于监管|介质方式|不予开放||增量",
		"|孤儿档案||民政局|||||||其他|L3|档案||||不予共享|未成年人保护法|共享平台方式|不予开放")
	fill(data, "信息项导入", 3,
		"养老机构|机构名称|name|||字符型|200||有条件共享|不予开放|非敏感|非涉密|否|是", "孤儿档案|金额|amount|||高精度型|18||不予共享|不予开放||非涉密")
	d.imports(saved(data), "+2 ~0 =0 !0, 数据资源目录导入!A1 import.set_aside, 信息项导入!A1 import.set_aside, "+
		"数据资源目录导入!S5 import.value_kept, 数据资源目录导入!L5 import.value_kept")
	d.has("养老机构", "abstract=全市养老机构 category=基础信息资源/法人 cycle=monthly sharing=conditional sharing_conditions=用于监管 sharing_modes=file "+
		"opening=none grade=general-2 {name:机构名称 field:name type:string length:200 key:true sharing:conditional opening:none} "+
		"[挂接资源名称=t_home] [数据资源来源部门=某处] [所属业务对象=人] [应用场景分类=监管] [数据所属事项=备案] [空间范围=全市] [数据时间范围=2025/04/27] "+
		"[数据同步机制=增量] [机构名称敏感属性=非敏感] [机构名称是否时间戳=否]")
	d.has("孤儿档案", "abstract=档案 cycle=other sharing=none no_sharing_basis=未成年人保护法 opening=none "+
		"{name:金额 field:amount type:number length:18 sharing:none opening:none} [共享方式=共享平台方式] [数据分级=L3]")

	fill(info, "信息资源目录", 2, "社会组织|某局|民政局|登记处|||每日|法人；组织||登记信息||养老机构||||||无条件共享|||无条件开放")
	fill(info, "信息项", 2, "社会组织|名称|org_name|||字符型|100|||非涉密|否")
	d.imports(saved(info), "+1 ~0 =0 !0")
	d.has("社会组织", "abstract=登记信息 tags=法人, 组织 office=登记处 related="+d.entry("养老机构").Code+
		" cycle=daily sharing=unconditional opening=unconditional {name:名称 field:org_name type:string length:100} [信息资源来源部门=某局]")
}
