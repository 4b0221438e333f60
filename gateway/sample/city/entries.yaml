# Entries are loaded in order, each as far as its state (published, unless it says otherwise).
# "above" names the duties and systems that an entry links to. Content has the API's field names.

- agency: market
  level: duty
  content:
    name: 市场主体登记注册
    abstract: 办理各类企业、农民专业合作社和个体工商户的设立、变更与注销登记。
    office: 登记注册处
    legal_basis: 《中华人民共和国市场主体登记管理条例》
- agency: market
  level: system
  above: [市场主体登记注册]
  content:
    name: 市场主体登记业务系统
    abstract: 受理、审核登记申请，签发营业执照，保存登记档案。
    office: 信息中心
    network: extranet
- agency: civil
  level: duty
  content:
    name: 社会组织登记管理
    abstract: 办理社会团体、基金会和社会服务机构的登记与年度检查。
    office: 社会组织管理处
    legal_basis: 《社会团体登记管理条例》《基金会管理条例》
- agency: civil
  level: system
  above: [社会组织登记管理]
  content:
    name: 社会组织管理信息系统
    abstract: 办理社会组织的登记、年检和评估。
    office: 信息中心
    network: extranet
- agency: health
  level: duty
  content:
    name: 医疗机构执业登记
    abstract: 办理医疗机构的执业登记和校验，监督其执业活动。
    office: 医政处
    legal_basis: 《医疗机构管理条例》
- agency: environment
  level: duty
  content:
    name: 生态环境监测
    abstract: 组织环境质量监测和污染源监测，发布环境质量信息。
    office: 监测处
    legal_basis: 《中华人民共和国环境保护法》
- agency: environment
  level: system
  above: [生态环境监测]
  content:
    name: 环境自动监测平台
    abstract: 汇集空气和地表水自动监测站的数据，审核后生成日报。
    office: 环境监测中心
    network: private

- agency: market
  above: [市场主体登记注册, 市场主体登记业务系统]
  mode: merge
  uploads: [enterprises.csv, enterprises_changes.csv]
  new_abstract: 在本市登记的企业法人的基本信息，含已注销和迁出的企业，每日随登记业务更新。
  content:
    <<: &table {format: database, sharing_modes: [file], secrecy_assessed: true, privacy_assessed: true}
    name: 企业法人登记信息
    sharing_modes: [file, table, interface, queue, check, intersection]
    abstract: 在本市登记的企业法人的基本信息。
    category: 主题信息资源/市场监管
    tags: [法人, 营业执照]
    office: 登记注册处
    cycle: daily
    sharing: conditional
    sharing_conditions: 限于依法履行审批、监管和服务职责时使用，不得转交第三方。
    opening: conditional
    opening_conditions: 实名申请，说明用途。
    grade: general-2
    items:
      - &credit {name: 统一社会信用代码, field: credit_code, type: string, length: 18, key: true, required: true, grade: general-1}
      - {name: 企业名称, field: name, type: string, length: 200, required: true, grade: general-1}
      - {name: 行业门类, field: industry, type: string, length: 50, grade: general-1}
      - {name: 注册资本, field: capital, type: number, length: 18, scale: 2, grade: general-2, description: 单位为万元}
      - {name: 成立日期, field: founded_on, type: date, grade: general-1}
      - {name: 住所, field: address, type: string, length: 300, grade: general-2}
      - &status {name: 登记状态, field: status, type: string, length: 1, code_list: 登记状态, grade: general-1}
- agency: market
  state: submitted
  above: [市场主体登记注册, 市场主体登记业务系统]
  content:
    <<: [*table, &open {sharing: unconditional, opening: unconditional, grade: general-1}]
    name: 经营异常名录
    abstract: 因未按期公示年报、通过住所无法联系等原因列入经营异常名录的企业。
    category: 主题信息资源/市场监管
    tags: [法人, 信用]
    office: 信用监管处
    cycle: daily
    items:
      - *credit
      - {name: 列入原因, field: cause, type: string, length: 200, required: true, grade: general-1}
      - {name: 列入日期, field: listed_on, type: date, key: true, required: true, grade: general-1}
      - {name: 移出日期, field: removed_on, type: date, grade: general-1}
- agency: market
  state: draft
  content:
    name: 食品经营许可信息
    abstract: 食品销售和餐饮服务经营者的许可证信息。
    category: 主题信息资源/市场监管
    office: 食品经营处
    items:
      - {name: 许可证编号, field: licence_no, type: string, length: 16, key: true}
      - {name: 经营者名称, field: name, type: string, length: 200}
      - {name: 有效期至, field: valid_until, type: date}

- agency: civil
  above: [社会组织登记管理, 社会组织管理信息系统]
  mode: replace
  uploads: [organizations.zip]
  content:
    <<: *table
    name: 社会组织登记信息
    abstract: 在本市登记的社会团体、基金会和社会服务机构。
    category: 主题信息资源/民生服务
    tags: [法人, 社会组织]
    office: 社会组织管理处
    cycle: weekly
    sharing: conditional
    sharing_conditions: 申请时写明所办事项。
    opening: unconditional
    grade: general-1
    items:
      - *credit
      - {name: 组织名称, field: name, type: string, length: 200, required: true, grade: general-1}
      - {name: 组织类型, field: kind, type: string, length: 20, grade: general-1}
      - {name: 成立日期, field: founded_on, type: date, grade: general-1}
      - *status
- agency: civil
  state: signed
  content:
    <<: *table
    name: 最低生活保障对象信息
    abstract: 正在享受最低生活保障的人员及其保障金额。
    category: 主题信息资源/民生服务
    tags: [人口, 社会救助]
    office: 社会救助处
    cycle: monthly
    sharing: conditional
    sharing_conditions: 限于核对教育、住房、医疗等专项救助的资格。
    opening: none
    grade: general-4
    items:
      - &citizen {name: 公民身份号码, field: citizen_id, type: string, length: 18, key: true, required: true, grade: general-4, personal: sensitive}
      - &person {name: 姓名, field: name, type: string, length: 50, required: true, grade: general-2, personal: personal}
      - {name: 月保障金额, field: amount, type: currency, length: 10, scale: 2, grade: general-4, personal: sensitive}
      - {name: 起始日期, field: since, type: date, grade: general-2}
- agency: civil
  content:
    <<: *table
    name: 收养登记信息
    abstract: 本市办理的收养登记。
    category: 主题信息资源/民生服务
    office: 儿童福利处
    cycle: monthly
    sharing: none
    sharing_modes: []
    no_sharing_reason: 涉及当事人要求保守的收养秘密。
    no_sharing_basis: 《中华人民共和国民法典》婚姻家庭编关于保守收养秘密的规定
    opening: none
    grade: general-4
    items:
      - {name: 登记证字号, field: certificate_no, type: string, length: 30, key: true, required: true, grade: general-4, personal: sensitive}
      - {name: 登记日期, field: registered_on, type: date, grade: general-2}

- agency: labour
  state: returned
  reason: 共享条件过于笼统，请写明可以使用的事项。
  content:
    <<: *table
    name: 就业登记信息
    abstract: 用人单位招用人员时办理的就业登记。
    category: 主题信息资源/民生服务
    tags: [人口, 就业]
    office: 就业促进处
    cycle: daily
    sharing: conditional
    sharing_conditions: 按需提供。
    opening: none
    grade: general-4
    items:
      - *citizen
      - *person
      - {name: 用人单位统一社会信用代码, field: employer, type: string, length: 18, grade: general-2}
      - {name: 就业起始日期, field: since, type: date, grade: general-2}
- agency: labour
  content:
    <<: [*table, *open]
    name: 职业技能培训机构名录
    abstract: 取得办学许可的民办职业技能培训机构及其培训项目。
    category: 主题信息资源/民生服务
    tags: [就业, 培训]
    office: 职业能力建设处
    format: spreadsheet
    cycle: quarterly
    items:
      - {name: 办学许可证号, field: licence_no, type: string, length: 20, key: true, required: true, grade: general-1}
      - {name: 机构名称, field: name, type: string, length: 200, required: true, grade: general-1}
      - {name: 培训项目, field: courses, type: text, grade: general-1}

- agency: health
  above: [医疗机构执业登记]
  mode: replace
  uploads: [hospitals.csv, hospitals_partial.csv]
  mistake: 误将单个区的名录作为全量上传
  content:
    <<: [*table, *open]
    name: 医疗机构名录
    abstract: 取得执业许可证的医院和社区卫生服务中心。
    category: 主题信息资源/卫生健康
    tags: [医院]
    office: 医政处
    format: spreadsheet
    cycle: monthly
    items:
      - {name: 登记号, field: registration_no, type: string, length: 22, key: true, required: true, grade: general-1}
      - {name: 机构名称, field: name, type: string, length: 200, required: true, grade: general-1}
      - {name: 机构级别, field: level, type: string, length: 10, grade: general-1}
      - {name: 核定床位数, field: beds, type: integer, grade: general-1}
      - {name: 所在区, field: district, type: string, length: 20, grade: general-1}

- agency: environment
  above: [生态环境监测, 环境自动监测平台]
  mode: append
  uploads: [air_first_week.csv, air_second_week.csv]
  content:
    <<: [*table, *open]
    name: 空气质量日报
    abstract: 各空气自动监测站每日的污染物平均浓度。
    category: 主题信息资源/生态环境
    tags: [空气质量, 监测]
    office: 环境监测中心
    cycle: daily
    items:
      - {name: 站点, field: station, type: string, length: 50, key: true, required: true, grade: general-1}
      - {name: 日期, field: day, type: date, key: true, required: true, grade: general-1}
      - {name: 细颗粒物, field: pm25, type: integer, grade: general-1, description: 微克每立方米}
      - {name: 二氧化氮, field: no2, type: integer, grade: general-1, description: 微克每立方米}
      - {name: 一氧化碳, field: co, type: number, length: 4, scale: 1, grade: general-1, description: 毫克每立方米}

- agency: transport
  content:
    <<: [*table, *open]
    name: 公交线路信息
    abstract: 常规公交线路的起讫站和首末班时间。
    category: 主题信息资源/交通运输
    tags: [公交]
    office: 客运管理处
    cycle: monthly
    items:
      - {name: 线路名称, field: line, type: string, length: 30, key: true, required: true, grade: general-1}
      - {name: 起点站, field: origin, type: string, length: 50, grade: general-1}
      - {name: 终点站, field: terminus, type: string, length: 50, grade: general-1}
      - {name: 首末班时间, field: hours, type: string, length: 11, grade: general-1}
- agency: transport
  state: offline
  reason: 公共自行车已停止运营，数据不再更新。
  content:
    <<: [*table, *open]
    name: 公共自行车网点信息
    abstract: 有桩公共自行车网点的位置和车位数。
    category: 主题信息资源/交通运输
    office: 客运管理处
    cycle: yearly
    items:
      - {name: 网点编号, field: station_no, type: string, length: 8, key: true, required: true, grade: general-1}
      - {name: 网点名称, field: name, type: string, length: 100, grade: general-1}
      - {name: 车位数, field: docks, type: integer, grade: general-1}
