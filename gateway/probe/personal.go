package probe

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Suggestion says that a column seems to hold personal information, and why. It never quotes a value.
type Suggestion struct {
	Column   string     `json:"column"`
	Personal string     `json:"personal"`
	Grade    string     `json:"grade"`
	Holds    fault.Text `json:"holds"`
	Evidence string     `json:"evidence" enum:"name,comment,values"`
}

// kind is one kind of personal information, and how to recognise it.
type kind struct {
	personal string
	holds    fault.Text
	chinese  string // found anywhere in a name or comment
	latin    string // English and pinyin initials, found as whole words
	value    func(string) bool
	// telling marks a value so unlikely by chance that one in a text column is enough.
	telling bool
}

func sensitive(english, chinese string, k kind) kind {
	k.personal, k.holds = rules.PersonalSensitive, fault.Text{EN: english, ZH: chinese}
	return k
}

func ordinary(english, chinese string, k kind) kind {
	k.personal, k.holds = rules.PersonalOrdinary, fault.Text{EN: english, ZH: chinese}
	return k
}

// kinds has the sensitive ones first, because the first that fits is suggested.
var kinds = []kind{
	sensitive("identity document numbers", "身份证件号码", kind{
		chinese: "身份证 身份号码 证件号 护照号 社保卡号 社会保障号 军官证 驾驶证号 残疾人证号",
		latin:   "id_card idcard idcardno id_number sfz sfzh sfzhm sfzjhm gmsfhm zjhm passport citizen_id",
		value:   func(v string) bool { return rules.ErrCitizenID.Is(refusal(v)) }, telling: true,
	}),
	sensitive("financial accounts", "金融账户", kind{
		chinese: "银行卡 银行账号 银行帐号 信用卡号 公积金账号 个人账户 个人收入 征信记录",
		latin:   "bank_card bankcard bank_account credit_card yhkh yhzh", value: bankCard,
	}),
	sensitive("health information", "医疗健康信息", kind{
		chinese: "病历 病史 诊断 疾病名称 病种 残疾类别 残疾等级 健康状况 血型 过敏 体检结果 用药",
		latin:   "diagnosis medical_history medical_record blood_type disability jkzk",
	}),
	sensitive("biometrics", "生物识别信息", kind{
		chinese: "指纹 人脸 虹膜 声纹 掌纹 基因 证件照", latin: "fingerprint face_image face_photo voiceprint",
	}),
	sensitive("religion", "宗教信仰", kind{chinese: "宗教信仰", latin: "religion zjxy"}),
	sensitive("whereabouts", "行踪轨迹", kind{chinese: "行踪 活动轨迹 出行轨迹 住宿记录", latin: "whereabouts"}),
	sensitive("criminal records", "犯罪记录", kind{chinese: "犯罪记录 前科", latin: "criminal_record"}),
	sensitive("passwords", "口令", kind{chinese: "密码 口令", latin: "password passwd pwd"}),
	sensitive("children's details", "未成年人信息", kind{chinese: "儿童姓名 幼儿姓名 新生儿姓名 未成年人姓名", latin: "child_name"}),
	ordinary("telephone numbers", "电话号码", kind{
		chinese: "手机 电话 联系方式", latin: "mobile phone telephone cellphone tel sjh sjhm lxdh lxfs dhhm",
		value: func(v string) bool { return rules.ErrMobile.Is(refusal(v)) }, telling: true,
	}),
	ordinary("people's names", "姓名", kind{
		chinese: "姓名 曾用名 联系人 法定代表人 法人代表 负责人 监护人 户主",
		latin:   "xm xingming lxr fddbr real_name realname full_name first_name last_name person_name legal_person", value: personName,
	}),
	ordinary("e-mail addresses", "电子邮箱", kind{
		chinese: "邮箱 电子邮件", latin: "email e_mail dzyx", value: regexp.MustCompile(`^[\w.+-]+@[\w-]+(\.[\w-]+)+$`).MatchString,
	}),
	ordinary("home addresses", "住址", kind{
		chinese: "住址 户籍地 居住地 家庭地址 籍贯 出生地", latin: "home_address residence jtzz hjdz jzdz",
	}),
	ordinary("personal details", "个人基本资料", kind{
		chinese: "出生日期 出生年月 生日 年龄 性别 民族 婚姻状况 政治面貌 学历 车牌号 号牌号码",
		latin:   "birthday birth_date birthdate date_of_birth age gender sex csrq xb hyzk zzmm plate_no cphm",
	}),
}

// lookalikes hold a telling word and no personal information.
var lookalikes = regexp.MustCompile(`(身份)?证件?(类型|种类|类别)|(办公|单位|咨询|投诉|监督|服务|值班)电话|(发|产)生日|属性别|是否.*|转基因|商用密码`)

// refusal is the chain's own test for a citizen id or a mobile number within text.
func refusal(value string) error {
	if problem := rules.CheckText(printable(value)); problem != nil {
		return problem
	}
	return nil
}

// bankCard recognises a UnionPay number by its prefix and its Luhn check digit.
func bankCard(value string) bool {
	if len(value) < 16 || len(value) > 19 || !strings.HasPrefix(value, "62") || strings.Trim(value, "0123456789") != "" {
		return false
	}
	sum := 0
	for i := range len(value) {
		digit := int(value[len(value)-1-i]-'0') << (i % 2)
		sum += digit/10 + digit%10
	}
	return sum%10 == 0
}

const surnames = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高郑梁谢宋唐许韩邓冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任卢姚沈钟姜崔谭陆范汪廖石金韦贾夏付方邹熊白孟秦邱侯江尹薛闫段雷龙黎史陶贺毛郝顾龚邵万覃武钱戴严莫孔向常汤施"

func personName(value string) bool {
	name := []rune(value)
	return (len(name) == 2 || len(name) == 3) && strings.ContainsRune(surnames, name[0]) &&
		unicode.Is(unicode.Han, name[1]) && !strings.ContainsRune("省市区县镇乡村路街局级色类", name[len(name)-1])
}

var wordBreak = regexp.MustCompile(`([a-z])([A-Z])|[^A-Za-z]+`)

func (k kind) namedIn(text string) bool {
	text = lookalikes.ReplaceAllString(text, " ")
	words := "_" + strings.ToLower(wordBreak.ReplaceAllString(text, "${1}_$2")) + "_"
	return slices.ContainsFunc(strings.Fields(k.chinese), func(word string) bool { return strings.Contains(text, word) }) ||
		slices.ContainsFunc(strings.Fields(k.latin), func(word string) bool { return strings.Contains(words, "_"+word+"_") })
}

// tally is all that is kept of a column's sampled values.
type tally struct {
	values int
	hits   map[int]int // by position in kinds
}

func (t *tally) see(value string) {
	if value = strings.TrimSpace(value); value == "" {
		return
	}
	if t.values++; t.hits == nil {
		t.hits = map[int]int{}
	}
	for i, k := range kinds {
		if k.value != nil && k.value(value) {
			t.hits[i]++
		}
	}
}

// shows reports whether the values are of a kind. A serial number now and then looks like any.
func (t *tally) shows(i int, text bool) bool {
	return kinds[i].telling && text && t.hits[i] > 0 || t.hits[i] >= 3 && 3*t.hits[i] >= 2*t.values
}

// suggest returns nil for a column that shows no sign of personal information.
func suggest(name, comment string, text bool, sampled *tally) *Suggestion {
	for i, k := range kinds {
		s := &Suggestion{Column: name, Personal: k.personal, Grade: rules.LeastGrade(k.personal), Holds: k.holds}
		switch {
		case sampled.shows(i, text):
			s.Evidence = "values"
		case k.namedIn(comment):
			s.Evidence = "comment"
		case k.namedIn(name):
			s.Evidence = "name"
		default:
			continue
		}
		return s
	}
	return nil
}

// personalIn judges an item by its names alone.
func personalIn(item *ledgerpb.Item) string {
	if found := suggest(item.Field, item.Name, false, &tally{}); found != nil {
		return found.Personal
	}
	return ""
}

// printable drops what the chain would refuse as a character.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r == unicode.ReplacementChar || unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}
