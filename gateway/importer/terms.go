package importer

import (
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// terms are a vocabulary and the words that sheets use for its values.
type terms struct {
	rules.Vocabulary
	values map[string]string
	// local is set where every city has a scheme of its own, so that an unknown word is no mistake.
	local bool
}

// newTerms takes further words as "value word word", one text for each value.
func newTerms(vocabulary rules.Vocabulary, local bool, words ...string) *terms {
	t := &terms{vocabulary, map[string]string{}, local}
	for _, term := range vocabulary {
		for _, word := range []string{term.Value, term.Label.EN, term.Label.ZH} {
			t.values[word], t.values[tabular.Key(word)] = term.Value, term.Value
		}
	}
	for _, line := range words {
		all := strings.Fields(line)
		for _, word := range all[1:] {
			t.values[tabular.Key(word)] = all[0]
		}
	}
	return t
}

func (t *terms) parse(text string) (string, *fault.Error) {
	value, known := t.values[text]
	if !known {
		value, known = t.values[strings.TrimRight(tabular.Key(text), "。.")]
	}
	if !known {
		choices := fault.Text{EN: strings.Join(t.labels("en"), "; "), ZH: strings.Join(t.labels("zh"), "、")}
		return "", fault.ErrChoice.New(tabular.Excerpt(text), choices)
	}
	return value, nil
}

func (t *terms) labels(language string) []string {
	labels := make([]string, len(t.Vocabulary))
	for i, term := range t.Vocabulary {
		labels[i] = term.Label.In(language)
	}
	return labels
}

const (
	yes = "true"
	no  = "false"
)

var (
	booleans = rules.Vocabulary{{Value: yes, Label: fault.Text{EN: "Yes", ZH: "是"}}, {Value: no, Label: fault.Text{EN: "No", ZH: "否"}}}

	yesNo       = newTerms(booleans, false, "true y 1 √ ✓ 已完成 已评估 通过 pk", "false n 0 × 未完成 未评估")
	secretTerms = newTerms(booleans, false, "true y 1 涉密 秘密 机密 绝密 工作秘密", "false n 0 非涉密 不涉密 非密 公开")
	levelTerms  = newTerms(rules.Levels, false, "duty 职责", "system 系统 信息系统", "data 数据 数据资源 数据资源目录 信息资源 信息资源目录")

	sharingTerms = newTerms(rules.Sharing, false,
		"unconditional 无条件 普遍共享 完全共享 无条件共享类", "conditional 有条件 条件共享 受限共享 授权共享 按需共享 有条件共享类", "none 不共享 非共享 不予共享类 否")
	// A bare 是 says that data is open, but not whether on conditions, so it takes the stricter reading.
	openingTerms = newTerms(rules.Opening, false,
		"unconditional 无条件 普遍开放 完全开放 无条件开放类", "conditional 有条件 依申请开放 受限开放 申请开放 有条件开放类 是 可开放 可对社会开放",
		"none 不予开放 不开放 不可开放 不可对社会开放 非开放类 不予开放类 否")
	cycleTerms = newTerms(rules.Cycles, false,
		"realtime 实时更新 即时 准实时", "daily 每天 日 天 按日 按天 每日更新", "weekly 周 按周 每星期 每周更新", "monthly 月 按月 月度 每月更新",
		"quarterly 每季 季 季度 按季 按季度", "half-yearly 半年 半年度 按半年", "yearly 年 年度 按年 每年更新 annual annually",
		"other 其它 不定期 按需 按需更新 适时 不更新 静态数据 一次性 自定义 每小时")
	// Only sheets that grade general data in four levels are read. A bare "3级" or "L3" may count either way.
	gradeTerms = newTerms(rules.Grades, true,
		"general-1 一般1级 一般数据一级", "general-2 一般2级 一般数据二级", "general-3 一般3级 一般数据三级", "general-4 一般4级 一般数据四级",
		"important 重要", "core 核心")
	personalTerms = newTerms(rules.Personal, false, "personal 是 一般个人信息", "sensitive 个人敏感信息 敏感")
	checkTerms    = newTerms(rules.Checks, false, "citizen_id 身份证号 身份证", "credit_code 信用代码", "division 行政区划", "phone 电话 手机号")

	formatTerms = newTerms(rules.Formats, true,
		"database 库表 数据库表 数据库类 数据表 oracle mysql sqlserver postgresql dm 达梦 kingbasees",
		"spreadsheet 表格 excel xls xlsx csv et", "document 文件 文档 pdf doc docx ofd wps txt xml html",
		"image 图片 图像 jpg png gif bmp", "media 音频 视频 音视频 mp4", "interface 接口 api 数据接口 服务", "queue 消息 kafka", "other 其它 自描述格式")
	modeTerms = newTerms(rules.SharingModes, true,
		"file 文件交换 文件下载 下载 邮件 邮件方式 介质 介质方式", "table 库表交换 数据库 数据库交换 前置库 前置交换",
		"interface 接口 api 数据接口 接口调用 接口服务", "queue 消息 kafka", "sandbox 沙箱 数据沙箱 授权方式",
		"check 数据核验 信息核验 核验接口", "intersection 求交 隐私集合求交 psi")
	networkTerms = newTerms(rules.Networks, true, "extranet 电子政务外网 政务云", "intranet 电子政务内网", "private 专网 部门专网 行业专网", "internet 公网")
	typeTerms    = newTerms(rules.ItemTypes, false,
		"string c 字符串型 字符串 字符型 字符型c 字符 文本 文本型 时间型 time char varchar varchar2 nvarchar nvarchar2 nchar character charactervarying",
		"number n 数值型 数值 数字型 数字 小数型 高精度型 numeric", "integer i 整型 整数型 整数 长整型 int bigint smallint tinyint long",
		"currency y 货币型 货币 金额 money", "date d 日期型 日期", "datetime t 日期时间型 日期时间 时间戳 时间戳型 timestamp",
		"boolean l 逻辑型 布尔型 布尔 bool", "float f 浮点型 浮点 real", "double b 双精度型 双精度 doubleprecision", "memo m 备注型",
		"general g 通用型 其他 其它", "text 大文本 clob mediumtext", "binary 二进制型 blob longblob bytea varbinary")
)

// isNothing knows the words that fill a cell which does not apply.
func isNothing(text string) bool {
	switch text {
	case "", "-", "--", "—", "——", "/", "／", "\\", "无", "暂无", "不涉及", "N/A", "n/a", "NULL", "null":
		return true
	}
	return false
}

const listSeparators = ";；,，、|\n"

// splitList reads a cell of several values, without repeats.
func splitList(text string) []string {
	var list []string
	seen := map[string]bool{}
	for part := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune(listSeparators, c) }) {
		if part = strings.TrimSpace(part); part != "" && !seen[part] {
			list, seen[part] = append(list, part), true
		}
	}
	return list
}

func joinList(list []string) string { return strings.Join(list, "；") }
