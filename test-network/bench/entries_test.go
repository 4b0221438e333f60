package bench

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// The words of generated entries. Earlier ones are drawn far more often, as in real catalogs.
var (
	districts = strings.Fields("上海市 浦东新区 黄浦区 徐汇区 长宁区 静安区 普陀区 虹口区 杨浦区 闵行区 宝山区 嘉定区 金山区 松江区 青浦区 奉贤区 崇明区")
	offices   = strings.Fields("市场监督管理局 民政局 教育局 卫生健康委员会 人力资源和社会保障局 生态环境局 交通委员会 规划和自然资源局 水务局 税务局 文化和旅游局 应急管理局")
	subjects  = strings.Fields(`企业 个体工商户 社会组织 建设工程 医疗机构 学校 从业人员 食品经营 特种设备 道路运输 养老机构 房屋 土地 药品 排污单位
		危险化学品 公共场所 出租汽车 执业医师 教师 残疾人 低保家庭 退役军人 高新技术企业 农民专业合作社 律师事务所 旅行社 文物保护单位 河道 林地 古树名木
		停车场 加油站 电梯 锅炉 计量器具 商标 专利 进出口货物 港口 船舶 航道 公交线路 轨道交通 桥梁 隧道 供水管网 燃气设施 垃圾分类 地下空间 人防工程
		幼儿园 培训机构 体育场馆 图书馆 博物馆 宾馆 农贸市场 畜禽养殖场 渔船 种子 农药 粮食储备 气象站 地震台 殡葬设施 婚姻 慈善组织 志愿者 公积金 医保定点药店`)
	matters = strings.Fields(`登记 许可 备案 行政处罚 监督检查 年度报告 变更 注销 信用评价 资质认定 统计 监测 审批 补贴发放 投诉举报 抽检 验收 招标投标
		名录 规划 预警 缴费 培训考核 风险评估 应急处置 巡查 表彰奖励 失信惩戒 普查 档案`)
	kinds  = strings.Fields("信息 数据 记录 明细 清单 情况 结果 台账 汇总表 基本信息")
	traits = strings.Fields(`名称 编号 类型 状态 日期 地址 所属区划 机关 有效期 金额 数量 等级 依据 结果 文号 范围 面积 期限 来源 备注 经度 纬度 规模 方式 原因
		批次 年度 类别代码 受理时间 办结时间`)
	// rare supplies the proper names that few entries share.
	rare = []rune("安宝昌达丰港海华嘉江金锦康兰林隆茂南宁平浦桥青泉荣瑞山申盛顺泰塘通湾威祥新兴阳怡永裕园泽洲珠竹梧桐枫泾漕闸岚澄淀泖沪滨曹陆殷虞")
)

// skewed picks a member, the first ones most often.
func skewed[T any](r *rand.Rand, from []T) T {
	u := r.Float64()
	return from[int(u*u*float64(len(from)))]
}

// agencyName returns a distinct name for each number below 204.
func agencyName(i int) string { return districts[i/len(offices)] + offices[i%len(offices)] }

// entryContent returns the same complete data entry of about 1 KB for the same number. Each has a
// sensitive item, and no two have the same name.
func entryContent(i int) *ledgerpb.Content {
	r := rand.New(rand.NewPCG(uint64(i), 1240))
	subject, matter := skewed(r, subjects), skewed(r, matters)
	place := string([]rune{rare[r.IntN(len(rare))], rare[r.IntN(len(rare))]})
	c := &ledgerpb.Content{
		Name: fmt.Sprintf("%s%s片区%s%s%s（第%d号）", skewed(r, districts), place, subject, matter, skewed(r, kinds), i+1),
		Abstract: fmt.Sprintf("记录%d年以来%s的%s%s，来源于%s%s系统，可用于%s和%s。",
			2005+r.IntN(20), subject, matter, skewed(r, kinds), skewed(r, subjects), skewed(r, matters), skewed(r, matters), skewed(r, matters)),
		Category: skewed(r, []string{"部门信息资源", "主题信息资源", "基础信息资源/法人", "基础信息资源/人口", "基础信息资源/社会信用"}),
		Tags:     []string{subject}, Office: matter + "处", Format: "database", Cycle: skewed(r, rules.Cycles).Value,
		Sharing: rules.ShareOnCondition, SharingConditions: "用于履行法定职责", SharingModes: []string{rules.DeliverFile},
		Opening: rules.OpenNever, Grade: rules.GradeGeneral4, SecrecyAssessed: true, PrivacyAssessed: true,
		Items: []*ledgerpb.Item{
			{Name: "统一社会信用代码", Field: "credit_code", Type: "string", Length: 18, Key: true, Required: true, Grade: rules.GradeGeneral1},
			{Name: "负责人证件号码", Field: "id_number", Type: "string", Length: 18, Grade: rules.GradeGeneral4, Personal: rules.PersonalSensitive},
		},
	}
	for n, at := range r.Perm(len(traits))[:8+r.IntN(5)] {
		c.Items = append(c.Items, &ledgerpb.Item{
			Name: []string{subject, matter}[n%2] + traits[at], Field: fmt.Sprint("column_", at), Type: "string", Length: 100, Grade: rules.GradeGeneral1,
		})
	}
	return c
}
