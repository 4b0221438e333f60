# A made-up city. Its agencies have the usual names; its enterprises, places and figures are invented.

categories:
  - {name: 主题信息资源/市场监管, code: "201", description: 市场主体登记、许可与监管}
  - {name: 主题信息资源/民生服务, code: "202", description: 民政、就业与社会保障}
  - {name: 主题信息资源/卫生健康, code: "203", description: 医疗机构与公共卫生}
  - {name: 主题信息资源/生态环境, code: "204", description: 环境监测与污染防治}
  - {name: 主题信息资源/交通运输, code: "205", description: 公共交通与道路运输}

code_lists:
  - name: 登记状态
    description: 市场主体和社会组织的登记状态
    values:
      - {code: "1", label: 存续}
      - {code: "2", label: 吊销}
      - {code: "3", label: 注销}
      - {code: "4", label: 迁出}

# Each agency has a cataloger and an approver, whose usernames start with its key.
agencies:
  - {key: market, name: 市场监督管理局, short: 市场监管局}
  - {key: civil, name: 民政局, short: 民政局}
  - {key: labour, name: 人力资源和社会保障局, short: 人社局}
  - {key: health, name: 卫生健康委员会, short: 卫健委}
  - {key: environment, name: 生态环境局, short: 生态环境局}
  - {key: transport, name: 交通运输局, short: 交通运输局}

# A demand goes through as many of its steps as it says.
demands:
  - consumer: labour
    provider: health
    name: 工伤医疗诊断证明
    items: [诊断证明编号, 医疗机构名称, 诊断日期]
    basis: 《工伤保险条例》
    scenario: 工伤认定时在线核验诊断证明，免交纸质材料。
    steps: [sign, assign, accept]
  - consumer: transport
    provider: environment
    name: 机动车排放检验结果
    items: [号牌号码, 检验日期, 检验结论]
    basis: 《中华人民共和国大气污染防治法》
    scenario: 道路运输车辆年度审验时核对排放检验结果。
    steps: [sign]

barred:
  - {entry: 收养登记信息, basis: 《中华人民共和国民法典》婚姻家庭编关于保守收养秘密的规定}

# An application goes as far as its state. One with a download has been delivered once.
grants:
  - consumer: labour
    entry: 企业法人登记信息
    basis: 《中华人民共和国社会保险法》关于用人单位办理社会保险登记的规定
    scenario: 为新设企业同步办理社会保险登记，免交营业执照复印件。
    terms: {onward: true}
    state: active
    download: true
  - consumer: transport
    entry: 空气质量日报
    basis: 本市重污染天气应急预案
    scenario: 重污染天气期间调整公交运力和货车通行安排。
    state: active
  - consumer: environment
    entry: 企业法人登记信息
    items: [统一社会信用代码, 企业名称, 住所, 登记状态]
    basis: 《排污许可管理条例》
    scenario: 受理排污许可申请时核对申请单位的登记信息。
    terms: {filter: [{item: 登记状态, op: "=", values: ["1"]}], daily_rows: 100000}
    state: signed
  - consumer: civil
    entry: 医疗机构名录
    basis: 《社会救助暂行办法》
    scenario: 审核医疗救助申请时核对就诊机构。
    state: applied
  - consumer: transport
    entry: 社会组织登记信息
    basis: 交通运输行业管理职责
    scenario: 了解全市社会组织情况。
    state: refused
    reason: 使用场景不具体，请写明所办事项和所需的信息项。
  - consumer: civil
    entry: 企业法人登记信息
    mode: check
    items: [统一社会信用代码, 企业名称]
    basis: 《社会团体登记管理条例》
    scenario: 受理社会团体登记时，核验单位会员的名称与统一社会信用代码是否一致。
    state: active
  - consumer: civil
    entry: 企业法人登记信息
    mode: intersection
    items: [统一社会信用代码]
    basis: 《养老机构管理办法》
    scenario: 查明已备案的养老机构中哪些登记为企业，不向提供方披露备案名单。
    state: active

thematic:
  - agency: labour
    name: 参保扩面企业行业分布
    abstract: 按行业门类汇总在本市登记的企业数量和注册资本，用于确定社会保险扩面的重点行业。
    secrecy_assessed: true
    privacy_assessed: true
    sources:
      - entry: 企业法人登记信息
        where: [成立日期 >= 2000-01-01]
    items:
      - {from: 行业门类}
      - {name: 企业数, function: count}
      - {name: 注册资本合计, from: 注册资本, function: sum}
      - {name: 最近成立日期, from: 成立日期, function: max}
    benefit: {field: service, cases: 36, documents: 36, visits: 36, account: 新设企业同步完成社会保险登记，不再提交营业执照复印件。}
