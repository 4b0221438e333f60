partner.title: 平台对接
partner.about: 对接国家、长三角等链外平台。每个平台由一个部门代表，其目录和申请均记在该部门名下。
partner.none: 尚未对接任何平台。主管部门添加对接平台后，即可与其交换目录。
partner.add: 对接平台
partner.agency: 代表该平台的部门
partner.format: 目录格式
partner.url: 接口地址
partner.url_hint: 留空则以文件方式交换
partner.by_file: 文件交换
partner.token: 访问令牌
partner.token_hint: 留空则沿用同一地址的原有令牌
partner.every: 同步间隔（分钟）
partner.tag: 仅提供带此标签的目录
partner.app: 接口方式使用的应用
partner.send: 主动推送本方目录
partner.publish: 其目录免审发布
partner.ca: 信任的 CA 证书（PEM）
partner.fields: 字段位置
partner.fields_hint: 每行一项，如 name = base/title
partner.values: 取值对照
partner.values_hint: 如 sharing.conditional = 2
partner.defaults: 缺省值
partner.defaults_hint: 如 grade = general-2
partner.synced: 最近同步
partner.failed: 失败
partner.settings: 设置
partner.export: 导出本方目录
partner.since: 上次文档中的游标（留空导出全部）
partner.import: 导入对方目录
partner.sync: 立即同步
partner.entries: 对方目录
partner.applications: 转办申请
partner.nothing: 暂无记录。
partner.direction: 方向
partner.inbound: 对方发起
partner.outbound: 本方发起
partner.outside_id: 对方编号
partner.there: 对方状态
partner.withdrawn: 已撤回
partner.in_step: 已同步
partner.saved: 设置已保存。
partner.taken: 更新 {{.Changed}} 条，撤回 {{.Withdrawn}} 条，回传去重 {{.Returned}} 条，待处理 {{.Pending}} 条。
